"""Seeded tables of many kinds, each with the ratings in it, or None if it has none."""

import csv
import io

from tests.reading.helpers import FILMS, PEOPLE

SHAPES = [(4, 4, 0.8), (9, 6, 0.7), (14, 7, 0.9), (60, 40, 0.15), (200, 120, 0.015)]
USER_HEADS = ["user", "userId", "Name", "Customer ID", "Pupil", "Who are you?", "mtumiaji"]
ITEM_HEADS = ["item", "movieId", "Film", "Product", "Title", "Which book did you read?", "filamu"]
RATING_HEADS = ["rating", "Score", "Punkte", "How would you rate it?", "value", "alama"]
TITLES = [*FILMS, "Heat", "Up", "The Game", "Scary Movie", "1917"]


def _user(n, style):
    name = f"{PEOPLE[n % len(PEOPLE)]} {'Roy' + 'aeiou'[n // 11 % 5] * (1 + n // 55)}"
    return [name, str(n + 1), str(12_000 + 7 * n), f"c{n:03}x"][style]


def _item(n, style):
    title = TITLES[n % len(TITLES)] + f" {n // len(TITLES) + 1}" * (n >= len(TITLES))
    return [title, str(n + 1), str(500 + 13 * n), f"P-{n}"][style]


def _facts(random):
    """Columns that may stand beside ratings, each a function of the row, the user and the item."""
    return {
        "Timestamp": lambda n, u, i: 1_600_000_000 + 977 * n,
        "Date": lambda n, u, i: f"2024-03-{n % 28 + 1:02}",
        "Comment": lambda n, u, i: random.choice(["", "", "Loved it", "ok", f"Seen {n} times"]),
        "Age": lambda n, u, i: 18 + u * 7 % 40,
        "Class": lambda n, u, i: f"7{'abc'[u % 3]}",
        "Country": lambda n, u, i: ["Peru", "Chad", "Laos"][u % 3],
        "Price": lambda n, u, i: f"{i % 9 + 1}.99",
        "Genre": lambda n, u, i: ["Drama", "War", "Comedy"][i % 3],
        "order_id": lambda n, u, i: 70_000 + n,
        "Shop": lambda n, u, i: ["north", "south"][n % 2],
    }


def _ratings(random):
    users, items, density = random.choice(SHAPES)
    top = random.choice([5, 5, 5, 10, 100])
    cells = [(u, i) for u in range(users) for i in range(items) if random.random() < density]
    return {pair: random.randint(1 + top // 4 * (top > 10), top) for pair in cells}


def long_table(random):
    rated, styles = _ratings(random), (random.randrange(4), random.randrange(4))
    has_header, has_ratings = random.random() < 0.75, random.random() < 0.8
    heads = [random.choice(each) for each in (USER_HEADS, ITEM_HEADS, RATING_HEADS)]
    facts = _facts(random)
    extra = random.sample(list(facts) if has_header else ["Timestamp", "Date"], 2)
    extra = extra[: random.choice([0, 0, 1, 1 + has_header])]
    pairs = random.sample(list(rated), len(rated)) if random.random() < 0.5 else list(rated)
    rows = [[*heads[: 2 + has_ratings], *extra]] * has_header
    right = {}
    for n, (u, i) in enumerate(pairs):
        row = [_user(u, styles[0]), _item(i, styles[1]), rated[u, i]]
        right[row[0], row[1]] = row[2] if has_ratings else 1
        rows.append([*row[: 2 + has_ratings], *(facts[name](n, u, i) for name in extra)])
    order = list(range(len(rows[0])))
    if has_header and not {"mtumiaji", "filamu", "alama"} & set(heads):
        random.shuffle(order)
    rows = [[row[place] for place in order] for row in rows]
    if has_header and random.random() < 0.15:
        rows = [[n - 1 if n else random.choice(["", "id"]), *row] for n, row in enumerate(rows)]
    return rows, right


def wide_table(random):
    rated, facts = _ratings(random), _facts(random)
    users, items = (sorted({pair[side] for pair in rated}) for side in (0, 1))
    items = items[: random.choice([2, 3, 4, 99, 99, 99])]
    if random.random() < 0.2:
        rated = {
            (u, i): rated.get((u, i), random.choice([*rated.values()]))
            for u in users
            for i in items
        }
    styles = random.choice([0, 0, 1, 2, 3]), random.choice([0, 0, 0, 2, 3])
    before = random.choice([[], [], ["Date"]])
    after = random.sample(["Comment", "Age", "Class", "Country"], random.choice([0, 0, 1, 2]))
    corner = random.choice([*USER_HEADS, *[""] * (not before)])
    rows = [[*before, corner, *(_item(i, styles[1]) for i in items), *after]]
    for u in users:
        own = [_user(u, styles[0]), *(rated.get((u, i), "") for i in items)]
        rows.append(
            [*(facts[n](u, u, 0) for n in before), *own, *(facts[n](u, u, 0) for n in after)]
        )
    named = (
        ((_user(u, styles[0]), _item(i, styles[1])), r) for (u, i), r in rated.items() if i in items
    )
    right = dict(named)
    if not before and not after and corner and styles[1] != 2 and random.random() < 0.4:
        rows[0][0] = random.choice(ITEM_HEADS[:5])
        rows = [*zip(*rows, strict=True)]
    return rows, right


def plain_list(random):
    """A row for each person or thing, with facts about it."""
    facts, is_of_people, style = _facts(random), random.random() < 0.6, random.randrange(4)
    facts |= {
        "Email": lambda n, u, i: f"k{n}@example.org",
        "Project": lambda n, u, i: f"Volcano {n}",
        "Height": lambda n, u, i: 150 + n * 7 % 40,
        "Job": lambda n, u, i: f"job {n % 9}",
    }
    head = random.choice((USER_HEADS if is_of_people else ITEM_HEADS)[:5])
    names, name_of = (
        random.sample(list(facts), random.randint(1, 4)),
        _user if is_of_people else _item,
    )
    rows = [
        [name_of(n, style), *(facts[name](n, n, n) for name in names)]
        for n in range(random.choice([12, 30, 200]))
    ]
    return [[head, *names], *rows], None


def any_table(random):
    rows, right = random.choice([long_table, long_table, wide_table, wide_table, plain_list])(
        random
    )
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue(), right
