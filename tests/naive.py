"""The definitions, written as plainly as possible and sharing no code with the engine.

A table is a dict from (user, item) to rating.
"""

from math import sqrt
from statistics import fmean, mode, pstdev


def table_of(frame):
    return {(row.user, row.item): row.rating for row in frame.itertuples()}


def rows_of(table, side):
    rows = {}
    for (user, item), value in table.items():
        row, column = (user, item) if side == "user" else (item, user)
        rows.setdefault(row, {})[column] = value
    return rows


def means(table, side):
    return {name: fmean(row.values()) for name, row in rows_of(table, side).items()}


def baseline(table, user_reg, item_reg, sweeps=10):
    """A function from (user, item) to the bias model's prediction."""
    mean, users, items = fmean(table.values()), rows_of(table, "user"), rows_of(table, "item")
    of_user, of_item = dict.fromkeys(users, 0), {}
    for _ in range(sweeps):
        for item, row in items.items():
            of_item[item] = sum(r - mean - of_user[u] for u, r in row.items()) / (
                len(row) + item_reg
            )
        for user, row in users.items():
            of_user[user] = sum(r - mean - of_item[i] for i, r in row.items()) / (
                len(row) + user_reg
            )
    return lambda user, item: mean + of_user.get(user, 0) + of_item.get(item, 0)


def cosine(x, y):
    dot = sum(x[key] * y[key] for key in x if key in y)
    norms = sqrt(sum(v * v for v in x.values()) * sum(v * v for v in y.values()))
    return dot / norms if norms > 1e-12 and abs(dot) > 1e-12 else 0


def similarities(table, side, measure, shrinkage=0, expected=None):
    """(a, b) -> (similarity, overlap). `expected` is the result of `baseline`."""
    if measure == "pearson-overall":
        own = means(table, side)
        table = {pair: value - own[pair[side == "item"]] for pair, value in table.items()}
    if measure.endswith("adjusted-cosine"):
        user_means = means(table, "user")
        table = {pair: value - user_means[pair[0]] for pair, value in table.items()}
    if measure == "pearson-baseline":
        table = {pair: value - expected(*pair) for pair, value in table.items()}
    rows = rows_of(table, side)
    return {(a, b): _similarity(rows[a], rows[b], measure, shrinkage) for a in rows for b in rows}


def _similarity(x, y, measure, shrinkage):
    shared = x.keys() & y.keys()
    n = len(shared)
    if n == 0 or (n == 1 and measure in ("pearson", "pearson-baseline")):
        return 0, n
    if measure == "msd":
        value = 1 / (1 + fmean((x[key] - y[key]) ** 2 for key in shared))
    elif measure == "jaccard":
        value = n / len(x.keys() | y.keys())
    elif measure.startswith(("pearson", "shared")):
        centres = [fmean(z[key] for key in shared) if measure == "pearson" else 0 for z in (x, y)]
        value = cosine(
            *({key: z[key] - c for key in shared} for z, c in zip((x, y), centres, strict=True))
        )
    else:
        value = cosine(x, y)
    return value * ((n - 1) / (n - 1 + shrinkage) if shrinkage else 1), n


def best_first(grid, row, others):
    others = [other for other in others if other != row]
    return sorted(others, key=lambda o: (-round(grid[row, o][0], 9), -grid[row, o][1], o))


def knn(
    table, side, *, k, similarity, centering, shrinkage, damping, min_overlap, negative, **regs
):
    """A function from a known (user, item) to the unclipped prediction."""
    expected = baseline(table, **regs)
    grid = similarities(table, side, similarity, shrinkage, expected)
    rows, row_means, item_means = rows_of(table, side), means(table, side), means(table, "item")

    def centre(row, column):
        pair = (row, column) if side == "user" else (column, row)
        return {"none": 0, "baseline": expected(*pair)}.get(centering, row_means[row])

    def spread(row):
        own = pstdev(rows[row].values()) or pstdev(table.values())
        return own if centering == "zscore" else 1

    def predict(user, item):
        row, column = (user, item) if side == "user" else (item, user)
        raters = [o for o in rows if column in rows[o] and grid[row, o][1] >= min_overlap]
        chosen = best_first(grid, row, [o for o in raters if negative or grid[row, o][0] > 0])[:k]
        weight = sum(abs(grid[row, o][0]) for o in chosen)
        total = sum(
            grid[row, o][0] * (rows[o][column] - centre(o, column)) / spread(o) for o in chosen
        )
        if centering == "none":
            lean = item_means[item]
            return (total + damping * lean) / (weight + damping) if weight else lean
        return centre(row, column) + (spread(row) * total / (weight + damping) if weight else 0)

    return predict


def nearest_of_all(table, k, vote):
    """`knn-mean` or `knn-vote` with pool="all"."""
    grid, rows = similarities(table, "user", "adjusted-cosine"), rows_of(table, "user")

    def predict(user, item):
        given = [rows[o][item] for o in best_first(grid, user, rows)[:k] if item in rows[o]]
        if not given:
            return means(table, "item")[item]
        return mode(sorted(given)) if vote else fmean(given)

    return predict
