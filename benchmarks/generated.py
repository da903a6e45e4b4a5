"""Long-tailed ratings that cost a method about what real ones of the same size do."""

import numpy as np
import pandas as pd

SHAPES = {
    "100k": (100_000, 943, 1_682),
    "1m": (1_000_000, 6_040, 3_706),
    "10m": (10_000_000, 70_000, 10_700),
    "32m": (32_000_000, 200_000, 84_000),
    "sparse": (1_500_000, 500_000, 50_000),
    "dense": (1_000_000, 20_000, 100),
    "wide": (1_000_000, 1_000, 300_000),
}
"""Ratings, users and items. The first four are about those of MovieLens's editions."""

_FACTORS = 8
_DENSEST = 0.5


def generate(ratings: int, users: int, items: int, seed: int = 0) -> pd.DataFrame:
    """Distinct pairs with log-normal weights, rated 1 to 5 by biases, factors and noise."""
    if ratings > _DENSEST * users * items:
        raise ValueError(f"Long-tailed ratings fill at most {_DENSEST:.0%} of users x items.")
    random = np.random.default_rng(seed)
    activity, popularity = random.lognormal(0, 1.05, users), random.lognormal(0, 1.5, items)
    popularity = np.minimum(popularity, np.quantile(popularity, 0.99))
    pairs = np.empty(0, np.int64)
    while len(pairs) < ratings:
        user = random.choice(users, ratings, p=activity / activity.sum())
        item = random.choice(items, ratings, p=popularity / popularity.sum())
        pairs = pd.unique(np.concatenate([pairs, user * items + item]))
    user, item = np.divmod(pairs[:ratings], items)
    value = 3.6 + random.normal(0, 0.42, users)[user] + random.normal(0, 0.5, items)[item]
    for _ in range(_FACTORS):
        value += 0.16 * random.normal(size=users)[user] * random.normal(size=items)[item]
    value += random.normal(0, 0.78, ratings)
    return pd.DataFrame({"user": user + 1, "item": item + 1, "rating": value.round().clip(1, 5)})


def with_times(rows: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Each user is active for about a month, somewhere in ten years."""
    random, users = np.random.default_rng(seed), rows["user"].to_numpy()
    starts = random.uniform(1.3e9, 1.6e9, users.max() + 1)
    return rows.assign(timestamp=(starts[users] + random.exponential(3e6, len(rows))).round())
