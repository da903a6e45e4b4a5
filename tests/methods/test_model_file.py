"""A saved model opens with the same answers, and a file that is not whole is refused."""

import io
import json
import pickle
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from tests.dataset.test_events import random_log
from tests.evaluation.helpers import quick, run
from tests.methods.test_own_methods import Quantile, item_means

STORED = Path(__file__).parents[1] / "stored"
MINE = {"i0": 5, "i3": 2, "i4": 4}


def shop(feedback="explicit"):
    """Events with repeats and times, and a catalogue with an item that nobody has."""
    items = pd.DataFrame(
        {
            "item": [f"i{n}" for n in range(13)],
            "title": [f"Thing {n} ({1990 + n})" for n in range(13)],
            "genres": ["Red|Big", "Blue", "Red"] * 4 + ["Blue"],
            "price": np.arange(13) * 1.5,
            "in_stock": [True, False, True] * 4 + [True],
            "added": "2020-01-02",
        }
    )
    return rec.load(random_log(0, 70), items=items, feedback=feedback, scale=(1, 5))


def answers(model):
    """Lists, a newcomer's, scores with a time, and an explanation."""
    return [
        model.recommend([*model.ratings.users, "nobody"], 4),
        model.recommend(MINE, 4, exclude_seen=False, where={"in_stock": True}),
        pd.DataFrame(
            model.score("u1", ["i0", "i5", "i12", "none"], timestamps=1.002e9), columns=["score"]
        ),
        model.explain("u2", "Thing 7").terms,
    ]


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(data, change, compression=zipfile.ZIP_STORED, checksums=False):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    if checksums:
        manifest["checksums"] = {name: zlib.crc32(each) for name, each in members.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, contents in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, contents)
    return file


@pytest.fixture(scope="module")
def data():
    return saved(rec.method("als:factors=2").fit(shop()))


@pytest.mark.parametrize("feedback", ["explicit", "implicit"])
@pytest.mark.parametrize("name", [*rec.method_names(), "item-knn:k=2,centering=zscore"])
def test_every_method_opens_with_the_same_answers(name, feedback):
    model = quick(name).fit(shop(feedback))
    opened = rec.load_model(io.BytesIO(saved(model)))
    assert (opened.label, opened.ratings.digest) == (model.label, model.ratings.digest)
    for ours, theirs in zip(answers(opened), answers(model), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_it_names_its_origin_and_holds_nothing_of_the_report(tmp_path):
    (file := tmp_path / "secret-name.csv").write_text(
        "user,item,rating,note\na,x,1,hush\nb,x,2,\nb,y,,\n"
    )
    model = rec.method("item-mean:damping=2").fit(ratings := rec.load(file))
    model.save(tmp_path / "a.model")
    manifest = json.loads(zipfile.ZipFile(tmp_path / "a.model").read("manifest.json"))
    assert (manifest["method"], manifest["settings"]) == ("item-mean", {"damping": 2})
    assert (manifest["digest"], manifest["release"]) == (ratings.digest, rec.__version__)
    assert not re.search(b"secret|hush", (tmp_path / "a.model").read_bytes())
    assert rec.load_model(tmp_path / "a.model").ratings.report is None


def test_only_a_fitted_built_in_method_is_saved(textbook, tmp_path):
    for model in (Quantile(), rec.method(item_means)):
        with pytest.raises(rec.OptionError, match="only the built-in methods"):
            model.fit(textbook).save(tmp_path / "a.model")
    with pytest.raises(rec.InputError, match="not fitted"):
        rec.method("bias").save(tmp_path / "a.model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(4))
def test_no_damage_goes_unnoticed(data, seed):
    random, expected = np.random.default_rng(seed), answers(rec.load_model(io.BytesIO(data)))[2]
    with pytest.raises(rec.DataError, match="damaged"):
        rec.load_model(io.BytesIO(data[: random.integers(len(data))]))
    for place in random.integers(len(data), size=40):
        changed = data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :]
        with suppress(rec.DataError):  # some bytes of a zip mean nothing
            assert answers(rec.load_model(io.BytesIO(changed)))[2].equals(expected)


def test_a_newer_file_says_so(data):
    with pytest.raises(rec.DataError, match="from a newer recengine"):
        rec.load_model(rewritten(data, lambda manifest, _: manifest.update(version=2)))


def test_a_small_file_that_unpacks_to_a_large_one_is_refused(data):
    padded = rewritten(
        data, lambda _, members: members.update(x=bytes(10**8)), zipfile.ZIP_DEFLATED
    )
    with pytest.raises(rec.DataError, match="too large"):
        rec.load_model(padded)


def test_nothing_in_a_file_is_run(data, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.save(pickled := io.BytesIO(), np.array([Trap()]), allow_pickle=True)
    changes = [
        lambda _, members: members.update({"arrays/0.npy": pickled.getvalue()}),
        lambda _, m: m.update({"state.json": m["state.json"].replace(b'"Ids"', b'"Path"')}),
    ]
    for file in [
        io.BytesIO(pickle.dumps(Trap())),
        *(rewritten(data, c, checksums=True) for c in changes),
    ]:
        with pytest.raises(rec.DataError, match="damaged"):
            rec.load_model(file)
    assert not list(tmp_path.iterdir())


def test_an_index_outside_its_table_is_refused(textbook):
    matrix = textbook.by_user._replace(indices=textbook.item_codes + 1)
    model = rec.method("global-mean").fit(textbook)
    model.ratings = replace(textbook, by_user=matrix)
    with pytest.raises(rec.DataError, match="do not fit together"):
        rec.load_model(io.BytesIO(saved(model)))


def test_the_commands_take_it_in_place_of_the_ratings(tmp_path):
    file = tmp_path / "saved"
    assert run("fit", "sample:textbook", "--method", "user-knn:k=1", "--output", file)[0] == 0
    for command, *words in (("predict", "User3", "ItemC"), ("recommend", "--user", "User3")):
        anew = run(command, "sample:textbook", *words, "--method", "user-knn:k=1")
        assert run(command, file, *words) == anew
        assert "takes no --method" in run(command, file, *words, "--method", "bias")[0]
    assert "only predict, recommend and serve" in run("evaluate", file)[0]


def test_a_link_to_no_item_is_refused():
    model = rec.method("hybrid").fit(shop())
    routes = model._evidence.routes
    tables = routes.tables._replace(indices=routes.tables.indices + 1_000)
    model._evidence.routes = routes._replace(tables=tables)
    with pytest.raises(rec.DataError, match="do not fit together"):
        rec.load_model(io.BytesIO(saved(model)))


@pytest.mark.parametrize("name", ["bayes", "blend", "hybrid", "ease", "content"])
def test_what_only_larger_data_gives_a_model_is_saved_too(movielens, name):
    counts = movielens.counts("item")[movielens.item_codes]
    model = quick(name).fit(movielens.subset((counts >= 120) & (movielens.item_codes % 7 > 0)))
    opened = rec.load_model(io.BytesIO(saved(model)))
    pd.testing.assert_frame_equal(opened.recommend([15, 23]), model.recommend([15, 23]))


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("models-*/*.model")), ids=lambda file: file.stem
)
def test_stored_files_keep_their_answers(file):
    """They are never written again: a later format adds a folder of its own."""
    expected = json.loads(file.with_name("answers.json").read_text("utf-8"))[file.stem]
    for table, columns in zip(answers(rec.load_model(file)), expected, strict=True):
        for name, values in columns.items():
            assert list(table[name]) == pytest.approx(values, abs=1e-5)


def test_every_method_has_a_stored_file():
    assert {file.stem for file in STORED.glob("models-*/*.model")} >= set(rec.method_names())
