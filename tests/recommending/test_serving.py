import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2
import pandas as pd
import pytest
from starlette.testclient import TestClient

import recengine as rec
from recengine.methods.registry import DEFAULT_RANKER
from recengine.recommending.serving.api import application
from recengine.recommending.serving.guard import check_access
from recengine.recommending.serving.watching import Watched
from tests.evaluation.helpers import run
from tests.methods.test_model_file import MINE, shop

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def model():
    return rec.method(DEFAULT_RANKER).fit(shop("implicit"))


@pytest.fixture
def file(model, tmp_path):
    model.save(path := tmp_path / "shop.model")
    return path


def client_of(watched, token=None):
    return TestClient(application(watched, token), "http://127.0.0.1:8000")


@pytest.fixture
def client(file):
    return client_of(Watched(file))


def listed(answer):
    assert answer.status_code == 200, answer.text
    return [(each["item"], each["score"]) for each in answer.json()["items"]]


def rows(table, score="score"):
    return list(zip(table["item"], table[score], strict=True))


@pytest.mark.parametrize(
    ("asked", "options"),
    [
        ({}, {}),
        ({"n": 2, "exclude_seen": False}, None),
        ({"genres": ["Red"], "min_ratings": 2}, None),
        ({"among": ["i1", "i2", "i12"], "exclude": ["i2"], "exclude_seen": False}, None),
        ({"where": ["in_stock=true", "price<9"]}, {"where": {"in_stock": True, "price": "<9"}}),
    ],
)
@pytest.mark.parametrize("user", ["u1", "nobody"])
def test_a_users_list_is_pythons(client, model, user, asked, options):
    expected = rows(model.recommend(user, **(asked if options is None else options)))
    assert listed(answer := client.get("/recommend", params={"user": user, **asked})) == expected
    assert answer.json()["known_user"] == (user == "u1")
    assert listed(client.post("/recommend", json={"user": user, **asked})) == [
        (item, pytest.approx(score)) for item, score in expected
    ]


def test_events_since_the_fit_join_the_users_own(client, model):
    known = model.ratings.events().query("user == 'u1'")
    later = pd.DataFrame({"user": "u1", "item": ["i2", "i7"], "rating": [1, 3], "timestamp": 1.1e9})
    history = [
        {"item": "i2", "timestamp": 1.1e9},
        {"item": "gone"},
        {"item": "i7", "rating": 3, "timestamp": 1.1e9},
    ]
    answer = client.post("/recommend", json={"user": "u1", "history": history, "reasons": True})
    whole = rec.load(pd.concat([known, later]), feedback="implicit")
    assert listed(answer) == rows(model.recommend("u1", history=whole))
    assert answer.json()["skipped"] == ["gone"]
    assert all(each["reason"] and each["title"] for each in answer.json()["items"])


def test_a_basket_of_ratings_is_a_newcomer(tmp_path):
    (model := rec.method("item-knn").fit(shop())).save(file := tmp_path / "a.model")
    client, history = client_of(Watched(file)), [{"item": i, "rating": r} for i, r in MINE.items()]
    assert listed(client.post("/recommend", json={"history": history})) == rows(
        model.recommend(MINE)
    )
    for event, words in (
        ({"item": "i0"}, "needs a rating"),
        ({"item": "i0", "rating": 6}, "from 1 to 5"),
    ):
        assert words in client.post("/recommend", json={"history": [event]}).json()["error"]


def test_similar_items_and_a_prediction(client, model):
    near = rec.more_like(model.ratings, "i1", 3, genres="Red")
    assert listed(client.get("/similar?item=i1&n=3&genres=Red")) == rows(near, "similarity")
    why = client.get("/predict", params={"user": "u1", "item": "Thing 3"}).json()
    total = sum(term["contribution"] for term in why["terms"])
    assert why["prediction"] == pytest.approx(total) == pytest.approx(model.score("u1", "i3")[0])
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/recommend", "/similar", "/predict", "/health"}
    asked = {each["name"]: each["required"] for each in paths["/recommend"]["get"]["parameters"]}
    assert (asked["user"], asked["among"]) == (True, False)


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/recommend", None, 422, '"user": Field required'),
        ("/recommend?user=u1&n=1001", None, 422, "less than or equal to 1000"),
        ("/recommend?user=u1&genre=Red", None, 422, '"genre": Extra'),
        ("/recommend?user=u1&where=colour=red", None, 400, 'no attribute "colour"'),
        ("/recommend?user=u1&where=price", None, 400, "NAME=VALUE"),
        ("/recommend?user=u1&n=51&reasons=true", None, 400, "at most 50"),
        ("/predict?user=u1&item=none", None, 404, 'no item "none"'),
        ("/similar?item=", None, 404, "no item"),
        ("/other", None, 404, "Not Found"),
        ("/health", "{}", 405, "Not Allowed"),
        ("/recommend", "{", 422, "The body"),
        ("/recommend", "[" * 100_000, 400, "parsing the body"),
        ("/recommend", '{"history": [{"item": "i1", "rating": NaN}]}', 422, "finite"),
        ("/recommend", '{"history": [{"item": "i1", "rating": -1}]}', 400, "0 or more"),
        ("/recommend", '{"history": [{"item": "\\ud800"}]}', 422, "history.0.item"),
        ("/recommend", json.dumps({"history": [{"item": 1}] * 1001}), 422, "at most 1000"),
        ("/recommend", " " * 1_000_001, 413, "at most 1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_sentence(client, path, body, status, words):
    headers = {"content-type": "application/json"}
    answer = client.request("POST" if body else "GET", path, content=body, headers=headers)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert words in answer.json()["error"]


def test_only_this_computer_or_the_tokens_holder_is_answered(client, file):
    assert client.get("/health", headers={"host": "shop.example:8000"}).status_code == 403
    guarded = client_of(Watched(file), TOKEN)
    for given, status in (("", 401), ("Bearer wrong", 401), (f"Bearer {TOKEN}", 200)):
        assert guarded.get("/openapi.json", headers={"authorization": given}).status_code == status
    with pytest.raises(rec.OptionError, match="set a token"):
        check_access("0.0.0.0", None)
    assert "at least 16" in run("serve", file, "--token", "short")[0]


def test_a_damaged_or_missing_file_keeps_the_model_in_use(file):
    client, whole = client_of(watched := Watched(file)), file.read_bytes()
    before = listed(client.get("/recommend?user=u1"))
    for spoil, words in (
        (partial(file.write_bytes, whole[:-99]), "damaged"),
        (file.unlink, "gone"),
    ):
        spoil()
        watched.refresh()
        assert words in client.get("/health").json()["problem"]
        assert listed(client.get("/recommend?user=u1")) == before
    file.write_bytes(whole)
    watched.refresh()
    assert client.get("/health").json()["problem"] is None


def test_the_server_moves_to_a_new_file_without_dropping_a_request(file, model):
    command = [sys.executable, "-m", "recengine", "serve", file, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            popular = rec.method("popular").fit(model.ratings)
            old, new = (rows(each.recommend("u1")) for each in (model, popular))
            with (
                httpx2.Client(base_url=address, timeout=60, trust_env=False) as client,
                ThreadPoolExecutor() as pool,
            ):
                seen = [listed(client.get("/recommend?user=u1"))]
                pool.submit(popular.save, file)
                while seen[-1] != new and len(seen) < 20_000:
                    seen.append(listed(client.get("/recommend?user=u1")))
            assert seen == [old] * (len(seen) - 1) + [new] != [new]
        finally:
            server.kill()
