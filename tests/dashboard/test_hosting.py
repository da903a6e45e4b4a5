"""A real server with a host's settings. The visitors speak its protocol, and need no browser."""

from urllib.parse import parse_qs

import pyarrow as pa
import pytest
import requests

import recengine as rec
from benchmarks.visitor import visiting
from tests.browser.driver import AS_A_HOST, serve
from tests.evaluation.cluster import Cluster, until
from tests.tables import FILES, random_frame

CLEAN = (FILES / "clean.csv").read_bytes()


def said(visitor):
    parts = [each.body for kind in ("heading", "markdown", "alert") for each in visitor.all(kind)]
    return " ".join(parts).replace("\\", "").replace("\u2060", "")


def token(visitor):
    return parse_qs(visitor.link)["data"][0]


def many(count, seed=0):
    rows = (f"u{n % 997},i{n // 997},{(n * n + seed) % 5 + 1}\n" for n in range(count))
    return ("user,item,rating\n" + "".join(rows)).encode()


def test_all_that_a_visitor_brought_goes_on_a_quiet_server_and_none_of_it_is_logged(tmp_path):
    census, log = tmp_path / "census", tmp_path / "log"
    census.touch()
    command = "tests.dashboard.hurried", census, *AS_A_HOST[1:]
    with (
        log.open("w") as file,
        serve(command, file, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="3") as address,
    ):
        with visiting(address) as visitor:
            visitor.open(data="textbook")
            visitor.upload("mine.csv", CLEAN)
            link = token(visitor)
            visitor.upload("failed.csv", b"private words")
            assert "as before" in said(visitor)
            visitor.open("evaluate", data=link, split="own", methods="bias", tab="Take it away")
            visitor.upload("test.csv", CLEAN[: CLEAN.index(b"\n", 200)] + b"\nann,film,private\n")
            assert "private" in said(visitor)
            while not {"mine.csv", "failed.csv", "test.csv"} <= set(census.read_text().split()):
                visitor.open("evaluate", data=link, split="own", methods="bias", tab="Take it away")
        until(lambda: census.read_text() == ".")
        with visiting(address) as visitor:
            visitor.open("predict", data=link)
            assert "This link has expired" in said(visitor)
    assert "private" not in log.read_text()


def test_a_hosts_limits_refuse_clearly_and_a_full_server_pushes_nobody_out():
    limits = {
        "RECENGINE_MEMORY_MB": "50",
        "RECENGINE_MAX_RATINGS": "250000",
        "RECENGINE_MAX_FIT_SECONDS": "1",
        "STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "4",
    }
    with serve(AS_A_HOST, **limits) as address:
        with visiting(address) as first:
            first.open(data="textbook")
            with pytest.raises(requests.HTTPError, match="413"):
                first.upload("large.csv", bytes(5 * 2**20))
            first.upload("long.csv", many(260_000))
            assert "the limit is 250,000 rows" in said(first)
            first.upload("first.csv", many(200_000))
            first.open("predict", data=(link := token(first)), methods="", method="svd:epochs=1000")
            assert "this server allows 1 s a fit" in said(first)
        for seed in range(1, 6):
            with visiting(address) as later:
                later.open(data="textbook")
                later.upload("later.csv", many(200_000, seed))
                if "The server is full" in said(later):
                    break
        assert "The server is full" in said(later)
        with visiting(address) as first:
            first.open(data=link)
            assert first.all("metric")[0].body == "200,000"


def test_evaluate_gives_the_same_figures_on_a_cluster_and_says_when_it_is_gone(tmp_path):
    frame, methods = random_frame(3, users=40, items=30), ["global-mean", "bias"]
    expected = rec.compare(rec.load(frame), methods).table["rmse"]
    with (
        Cluster(tmp_path) as cluster,
        serve(AS_A_HOST, RECENGINE_SCHEDULER=cluster.staff(1).address) as address,
        visiting(address) as visitor,
    ):
        visitor.open(data="textbook")
        visitor.upload("club.csv", frame.to_csv(index=False).encode())
        visitor.open("evaluate", data=(link := token(visitor)), methods=methods)
        shown = pa.ipc.open_stream(visitor.all("dataframe")[0].arrow_data.data).read_pandas()
        assert sorted(shown["RMSE"]) == sorted(f"{each:.4f}" for each in expected)
        done = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(done.values()) >= len(methods)
        cluster.scheduler.kill()
        visitor.open("evaluate", data=link, methods="user-mean")
        assert "No Dask scheduler answers" in said(visitor)
        assert cluster.address not in said(visitor)
