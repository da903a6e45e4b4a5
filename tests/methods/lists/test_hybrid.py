import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.special

import recengine as rec
from recengine.dataset.query import Queries
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.hybrid import validation
from recengine.methods.lists.hybrid.histories import Clock, Histories, View
from recengine.methods.lists.hybrid.regression import Choices, fit_softmax
from recengine.methods.lists.hybrid.sequences import Sequences, Window
from recengine.methods.lists.hybrid.tables import LinkTable, product
from tests.tables import from_rows, random_frame, random_ratings

DAY = 86_400


def dense(table, width):
    rows, columns, values = table.entries(np.arange(table.height, dtype=np.int32))
    cells = np.zeros((table.height, width))
    cells[rows, columns] = values
    return cells


def walks(users=300, items=40, length=5, tied=False):
    """Everybody goes up the items by one, from a random start."""
    starts = np.random.default_rng(0).integers(0, items, users)
    user, step = np.divmod(np.arange(users * length), length)
    times = 1e9 + DAY * (user % 7 + step * (not tied))
    item = [f"i{n:02}" for n in (starts[user] + step) % items]
    return pd.DataFrame({"user": user, "item": item, "timestamp": times})


def history(*items):
    return from_rows([("new", item, 1, 2e9 + DAY * day) for day, item in enumerate(items)])


def shop():
    """Each customer has one staple, among things that are bought once."""
    random, rows = np.random.default_rng(1), []
    for user in range(120):
        for week, once in enumerate(random.permutation(40)[:6]):
            time = 1e9 + 7 * DAY * week
            rows += [(user, f"staple{user % 10}", time), (user, f"thing{once}", time)]
    return rec.load(pd.DataFrame(rows, columns=["user", "item", "timestamp"]))


def library():
    """Each reader keeps to one author. Nobody has read the book of number 9."""
    books = pd.DataFrame(
        [(f"b{a}{n}", f"Author {a}") for a in "abcdefgh" for n in range(10)],
        columns=["item", "author"],
    )
    random = np.random.default_rng(2)
    rows = [
        (user, f"b{'abcdefgh'[user % 8]}{n}", random.choice([3, 4, 5]))
        for user in range(48)
        for n in random.permutation(9)[:4]
    ]
    return rec.load(pd.DataFrame(rows, columns=["user", "item", "rating"]), items=books)


@pytest.mark.parametrize("window", [Window(0.4, 2, 1, 0), Window(0.9, 20, 0, 1, 0.5)])
def test_a_table_counts_pairs_by_their_distance(window):
    frame = random_frame(0, items=9).assign(timestamp=lambda rows: rows.index)
    pairs = np.zeros((9, 9))
    for _, own in frame.groupby("user"):
        items = [int(item[1:]) for item in own["item"]]
        for first, second in zip(*np.triu_indices(len(items), 1), strict=True):
            if second - first <= window.reach:
                pairs[items[first], items[second]] += window.decay ** (second - first - 1)
    pairs = pairs if window.forwards else pairs.T
    expected = (
        pairs / np.sqrt(pairs.sum(1) + 1)[:, None] / (pairs.sum(0) + 1) ** window.column_power
    )
    events = Sequences.of(from_rows(frame))
    np.testing.assert_allclose(dense(events.table(window, 9), 9), expected, rtol=1e-6)
    fourth = np.sort(expected, axis=1)[:, [-4]]
    cut = dense(events.table(window, 3), 9)
    np.testing.assert_allclose(cut, expected * (expected > fourth), rtol=1e-6)


def test_a_product_of_tables_is_numpys():
    matrix = random_ratings(1, users=12, items=12, values=None).by_user.to_scipy()
    table, expected = LinkTable.from_scipy(matrix), (matrix @ matrix).toarray()
    np.testing.assert_allclose(dense(product(table, table, 12, 12), 12), expected, rtol=1e-6)
    np.fill_diagonal(expected, 0)
    found = dense(product(table, table, 12, 12, diagonal=False), 12)
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_events_of_one_moment_share_their_steps():
    ratings = from_rows([("u", "a", 4, 1), ("u", "b", 4, 2), ("u", "c", 4, 2), ("u", "d", 4, 3)])
    query = Queries.of_users(ratings, np.zeros(1, np.int32))
    weights = Histories.of(query, Strength.of(ratings), Clock(3.0, 4.0), False).weights
    assert weights[View.RECENT] == pytest.approx([0.343, 0.595, 0.595, 1])
    assert weights[View.HAD_LATELY] == pytest.approx([0.25, 0.5, 0.5, 1])


def test_the_regression_finds_scipys_optimum():
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 6, 3)).astype(np.float32)
    best = (features @ [1.0, -1.0, 0.5] + random.gumbel(size=(400, 6))).argmax(1)
    chosen = np.eye(6, dtype=np.float32)[best]
    choices = Choices(features, chosen, np.zeros_like(chosen))
    found = fit_softmax([choices], np.zeros(3), np.zeros(3), 1e-6)
    expected = scipy.optimize.minimize(
        lambda w: -(chosen * scipy.special.log_softmax(features @ w, axis=1)).sum(),
        np.zeros(3),
        bounds=[(0, None)] * 3,
    )
    assert found == pytest.approx(expected.x, abs=0.02)


def test_it_learns_which_way_the_items_follow_each_other():
    model = rec.method("hybrid").fit(rec.load(walks()))
    assert model.recommend("new", 1, history=history("i05", "i06"))["item"][0] == "i07"
    assert model.recommend("new", 1, history=history("i05", "i20"))["item"][0] == "i21"
    assert model.recommend("new", 1, history=history("i20", "i05"))["item"][0] == "i06"
    last = walks().query("user == 0")["item"].iloc[-1]
    assert rec.explain_list(model, 0, 1)["reason"][0].startswith(
        f"Often follows {last}, which they had last"
    )
    signals = model.signals()
    assert list(signals) == ["signal", "about", "share"]
    assert signals["share"].sum() == pytest.approx(1)
    assert signals["share"].is_monotonic_decreasing
    shares = signals.set_index("signal")["share"]
    assert shares["Comes right after (last item)"] > 2 * shares["Comes right before (last item)"]


def test_ties_in_time_do_not_take_an_order_from_the_ids():
    events = Sequences.of(rec.load(walks(tied=True)))
    table = dense(events.table(Window(0.4, 4, 1, 0), 40), 40)
    assert np.trace(table, 1) == pytest.approx(np.trace(table, -1), rel=0.05)


@pytest.mark.parametrize("make", [lambda: rec.load(walks(length=20)), shop])
def test_the_mix_is_asked_only_about_what_its_tables_and_histories_lack(make):
    ratings = make()
    earlier, asked = validation.ask(ratings, order=True)
    known, answered = earlier.log(), 0
    for queries, answers in asked:
        for place, user in enumerate(queries.rows):
            latest = queries.take([place]).in_order().times.max()
            assert known.times[known.users == user].max() <= latest
            whole = Queries.of_users(ratings, np.array([user], np.int32)).in_order()
            assert set(answers.row(place)[0]) <= set(whole.items[whole.times > latest])
            answered += len(answers.row(place)[0])
    assert answered >= len(ratings.users)


def test_it_lists_the_staple_again_and_says_how_often_it_was_bought():
    model = rec.method("hybrid").fit(shop())
    lists = model.recommend(range(120), 1, exclude_seen=False)
    assert list(lists["item"]) == [f"staple{user % 10}" for user in range(120)]
    reason = rec.explain_list(model, 3, 1, exclude_seen=False)["reason"][0]
    assert reason == "Chosen 6 times, last less than a day ago"


def test_an_unrated_item_is_listed_and_explained_by_its_attributes():
    model = rec.method("hybrid").fit(library())
    listed = rec.explain_list(model, 0, 6).set_index("item")
    assert listed["reason"]["ba9"].startswith("Same author as ba")
    terms = model.explain(0, "ba9").terms.set_index("term")["contribution"]
    assert terms.idxmax() == "author: Author a"


@pytest.mark.parametrize("make", [shop, library, lambda: rec.load(walks())])
def test_terms_add_up_for_seen_and_unseen_items(make):
    model = rec.method("hybrid").fit(make())
    for row in model.recommend(["1", "2"], 15, exclude_seen=False).itertuples():
        assert model.explain(row.user, row.item).unclipped == pytest.approx(row.score, abs=1e-9)


def test_without_order_times_play_no_part():
    timed, plain = rec.load(walks()), rec.load(walks()[["user", "item"]])
    first = rec.method("hybrid", order=False).fit(timed).recommend(range(20))
    pd.testing.assert_frame_equal(first, rec.method("hybrid").fit(plain).recommend(range(20)))


def test_memory_follows_the_events_and_not_the_items_squared():
    random = np.random.default_rng(0)
    items = np.concatenate([np.arange(20_000), random.integers(0, 300, 4_000)])
    rows = {"user": random.integers(0, 300, len(items)), "item": items, "rating": 1.0}
    ratings = from_rows(pd.DataFrame(rows).assign(timestamp=random.permutation(len(items))))
    rec.method("hybrid").fit(shop())  # compiles
    tracemalloc.start()
    rec.method("hybrid").fit(ratings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6  # a dense table of items x items would take 1,600 MB


def test_a_table_that_teaches_nothing_still_has_signals():
    rows = [
        ("a", "x", 1, 1),
        ("a", "y", 5, 2),
        ("a", "x", 5, 3),
        ("b", "x", 1, 4),
        ("b", "z", 1, 5),
    ]
    for ratings in (from_rows(rows), from_rows(rows[:1]), from_rows([row[:3] for row in rows])):
        assert rec.method("hybrid").fit(ratings).signals()["share"].sum() == pytest.approx(1)
