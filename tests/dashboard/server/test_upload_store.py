import pytest

from dashboard.server.datasets import Dataset
from dashboard.server.store import ServerFull, Store, size_of
from dashboard.server.upload_store import UploadStore
from tests.tables import random_ratings

VERSIONS = (1, "ana"), (2, "who holds her link")


def data(seed, **more):
    return Dataset("mine.csv", random_ratings(seed, users=100, items=100), **more)


class Server:
    """With room for two data sets."""

    def __init__(self):
        self.store, self.now = Store(5 * size_of(data(0))), 0
        self.shelf = UploadStore(self.store, minutes=10, clock=lambda: self.now)


def test_data_goes_at_the_stated_time_after_its_last_use():
    server = Server()
    token = server.shelf.put(data(1), "ana")
    server.now = 599
    assert server.shelf.get(token).ratings.digest == data(1).ratings.digest
    server.now = 1_198
    assert server.shelf.get(token, using=False)
    server.now = 1_200
    assert server.shelf.get(token) is None
    server.shelf.sweep()
    assert server.store.used == 0


def test_the_token_tells_nothing_of_the_data_or_its_maker():
    shelf = Server().shelf
    first, second = shelf.put(data(1), "ana"), shelf.put(data(1), "ana")
    assert first != second
    assert len(first) >= 22
    assert shelf.get(first[:-1]) is shelf.get("ana") is shelf.get("") is None


def test_a_newcomer_is_told_that_the_server_is_full_and_pushes_out_nobody():
    shelf = Server().shelf
    tokens = [shelf.put(data(1), "ana"), shelf.put(data(2), "bo")]
    with pytest.raises(ServerFull, match="The server is full"):
        shelf.put(data(3), "cy")
    assert all(map(shelf.get, tokens))


@pytest.mark.parametrize("opened_since", [False, True])
def test_replaced_data_makes_way_unless_someone_has_opened_it_since(opened_since):
    shelf = Server().shelf
    old = shelf.put(data(1), "ana")
    shelf.put(data(2), "ana", replacing=old)
    assert shelf.get(old, using=opened_since)
    if opened_since:
        with pytest.raises(ServerFull):
            shelf.put(data(3), "cy")
    else:
        assert shelf.get(shelf.put(data(3), "cy"))
    assert bool(shelf.get(old)) == opened_since


def test_who_follows_a_link_and_then_uploads_does_not_replace_the_senders_data():
    shelf = Server().shelf
    sent = shelf.put(data(1), "ana")
    shelf.put(data(2), "bo", replacing=sent)
    with pytest.raises(ServerFull):
        shelf.put(data(3), "cy")
    shelf.forget("bo")
    assert shelf.get(sent)


def test_forgetting_takes_every_version_and_all_results():
    server = Server()
    tokens = [server.shelf.put(data(seed, origin="file-id"), who) for seed, who in VERSIONS]
    server.store["model", (data(1).ratings.digest, "bias")] = "fitted"
    server.shelf.forget("ana")
    assert not any(map(server.shelf.get, tokens))
    assert server.store.used == 0


def test_the_holder_of_a_link_forgets_only_the_version_that_they_made():
    shelf = Server().shelf
    sent, edited = (shelf.put(data(seed, origin="file-id"), who) for seed, who in VERSIONS)
    shelf.forget("who holds her link")
    assert shelf.get(sent)
    assert not shelf.get(edited)


def test_a_belonging_goes_on_time_with_its_results_although_a_tab_refers_to_it():
    server, told = Server(), []
    kept = server.shelf.belonging("ana", "test file")
    kept.things["file"], kept.when_gone = b"rows", lambda: told.append("gone")
    kept.mentions.add(("upload", "file-id"))
    server.store["outcome", ("upload", "file-id")] = "figures"
    assert not server.shelf.belonging("bo", "test file").things
    server.now = 599
    server.shelf.sweep()
    assert kept.things
    server.now = 601
    server.shelf.sweep()
    assert (kept.things, told, server.store.used) == ({}, ["gone"], 0)
