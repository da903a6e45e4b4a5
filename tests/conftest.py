import pytest

import recengine as rec
from recengine.methods.plugins import PLUGINS
from recengine.methods.registry import METHODS


@pytest.fixture(scope="session")
def textbook():
    return rec.sample("textbook")


@pytest.fixture(scope="session")
def movielens():
    return rec.sample("movielens")


@pytest.fixture(autouse=True)
def _forget_plugins():
    """They stay registered for the whole process, where another test would meet them."""
    yield
    while PLUGINS:
        del METHODS[PLUGINS.popitem()[0]]
