"""The data sets that come with the project."""

from typing import NamedTuple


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
    "aggarwal": Sample(
        "Aggarwal's table",
        "Table 2.1 of Aggarwal, Recommender Systems (2016). "
        "The kNN methods' preset aggarwal repeats the book's numbers.",
        "aggarwal.csv",
    ),
    "jannach": Sample(
        "Jannach's table",
        "Table 2.1 of Jannach et al., Recommender Systems: An Introduction (2010). "
        "The kNN methods' preset jannach repeats the book's numbers.",
        "jannach.csv",
    ),
}
