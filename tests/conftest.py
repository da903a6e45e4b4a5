import pytest

import recengine as rec


@pytest.fixture(scope="session")
def textbook():
    return rec.sample("textbook")


@pytest.fixture(scope="session")
def movielens():
    return rec.sample("movielens")
