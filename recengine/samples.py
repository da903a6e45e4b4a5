"""The data sets that come with the project."""

from typing import NamedTuple

from recengine.locations import PROJECT
from recengine.parameters import unknown_name
from recengine.ratings import Ratings
from recengine.reading.loader import load


class Sample(NamedTuple):
    title: str
    about: str
    ratings_file: str
    items_file: str | None = None


SAMPLES = {
    "movielens": Sample(
        "MovieLens sample",
        "Real film ratings from GroupLens (Harper and Konstan 2015), for research use only.",
        "movielens-ratings.parquet",
        "movielens-items.parquet",
    ),
    "textbook": Sample(
        "Textbook example",
        "Three users and four items: small enough to check every number by hand.",
        "user_items_matrix.txt",
    ),
}


def sample(name: str = "movielens") -> Ratings:
    """A bundled data set: "movielens" or "textbook"."""
    if name not in SAMPLES:
        raise unknown_name("sample", name, SAMPLES)
    chosen, folder = SAMPLES[name], PROJECT / "data"
    items = folder / chosen.items_file if chosen.items_file else None
    return load(folder / chosen.ratings_file, items=items)
