import pandas as pd
import pytest

import recengine as rec
from recengine.methods.plugins import PLUGINS
from recengine.methods.registry import METHODS
from recengine.runtime.locations import PROJECT


@pytest.fixture(scope="session")
def textbook():
    return rec.sample("textbook")


@pytest.fixture(scope="session")
def movielens():
    return rec.sample("movielens")


@pytest.fixture(scope="session")
def known_films(tmp_path_factory, movielens):
    """A folder with the sample's best-known films, to be quick. Half of them have ratings."""
    folder, rows = tmp_path_factory.mktemp("films"), movielens.to_frame()
    counts = rows.groupby("item")["user"].transform("size")
    rows[counts >= 60].to_csv(folder / "ratings.csv", index=False)
    films = pd.read_parquet(PROJECT / "data" / "movielens-items.parquet")
    listed = films.iloc[:, 0].astype(str).isin(rows["item"][counts >= 38])
    films[listed].to_csv(folder / "movies.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def _forget_plugins():
    """They stay registered for the whole process, where another test would meet them."""
    yield
    while PLUGINS:
        del METHODS[PLUGINS.popitem()[0]]
