"""Small ratings for the tests."""

from pathlib import Path

import numpy as np
import pandas as pd

import recengine as rec

FILES = Path(__file__).parent / "files"


def from_rows(rows):
    """Ratings from (user, item, rating) rows, or from a frame of them."""
    frame = pd.DataFrame(rows)
    return rec.Ratings.from_columns(*(frame[name] for name in frame))


def random_frame(seed, users=14, items=11, density=0.55, values=(1, 2, 3, 4, 5)):
    """Shuffled rows. With `values=None` the ratings are continuous, so that little is tied."""
    random = np.random.default_rng(seed)
    user, item = np.nonzero(random.random((users, items)) < density)
    ratings = (
        random.uniform(1, 5, len(user)) if values is None else random.choice(values, len(user))
    )
    frame = pd.DataFrame(
        {"user": [f"u{n}" for n in user], "item": [f"i{n}" for n in item], "rating": ratings * 1.0}
    )
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


def random_ratings(seed, **shape):
    return from_rows(random_frame(seed, **shape))


def all_pairs(ratings):
    """Every user with every item, as two lists."""
    users, items = ratings.user_ids.text.to_pylist(), ratings.item_ids.text.to_pylist()
    return [user for user in users for _ in items], items * len(users)
