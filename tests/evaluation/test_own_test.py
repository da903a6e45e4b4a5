import numpy as np
import pytest

import recengine as rec
from tests.evaluation.helpers import dated_frame
from tests.tables import from_rows

FRAME = dated_frame(0).drop(columns="timestamp")
TRAIN, TEST = FRAME[FRAME.index % 4 > 0], FRAME[FRAME.index % 4 == 0]


def judged(train, test, **options):
    train, test = (rec.load(each, feedback="explicit", **options) for each in (train, test))
    return rec.compare(train, ["bias"], test=test)


@pytest.mark.parametrize(("in_training", "in_test"), [(1, 2), (2, 1), (1, 20), (20, 1), (1, 0.2)])
def test_another_scale_is_refused(in_training, in_test):
    train = TRAIN.assign(rating=TRAIN["rating"] * in_training)
    if in_training > 1:  # most ratings of real data are in the upper half
        train["rating"] = train["rating"].mask(train.index % 3 > 0, 4 * in_training)
    with pytest.raises(rec.DataError, match="another scale"):
        judged(train, TEST.assign(rating=TEST["rating"] * in_test))


@pytest.mark.parametrize("seed", range(40))
def test_a_few_ratings_on_the_same_scale_are_never_refused(seed):
    random = np.random.default_rng(seed)
    frame = FRAME.sample(random.integers(8, 60), random_state=seed).sort_values("user")
    frame["rating"] = random.choice(5, len(frame), p=[0.03, 0.07, 0.2, 0.4, 0.3]) + 1
    frame["item"], frame["user"] = "x", range(len(frame))
    cut = random.integers(2, len(frame) - 1)
    [(_, test)] = rec.split(from_rows(frame[:cut]), test=from_rows(frame[cut:]))
    assert len(test) == len(frame) - cut


def test_new_half_stars_and_a_scale_that_is_set_are_the_same_scale():
    assert judged(TRAIN, TEST.assign(rating=TEST["rating"] - 0.5)).metrics
    assert judged(TRAIN, TEST.assign(rating=TEST["rating"] * 2), scale=(1, 10)).metrics


def test_a_scale_that_is_set_does_not_trim_another_to_fit():
    with pytest.raises(rec.DataError, match="outside the scale of 1 to 5, so they seem"):
        judged(TRAIN, TEST.assign(rating=TEST["rating"] * 2), scale=(1, 5))
    typo = TEST["rating"].mask(TEST.index == 0, 44)
    assert judged(TRAIN, TEST.assign(rating=typo), scale=(1, 5)).metrics


def test_nothing_in_common_is_refused_and_one_side_in_common_is_said():
    strangers, novelties = ({side: "new " + TEST[side]} for side in ("user", "item"))
    with pytest.raises(rec.DataError, match="share no user and no item"):
        judged(TRAIN, TEST.assign(**strangers, **novelties))
    assert "None has a training rating" in judged(TRAIN, TEST.assign(**strangers)).verdict
    assert (
        "100% of the test pairs have an item"
        in judged(TRAIN, TEST.assign(**novelties))._repr_html_()
    )


def test_counts_are_no_test_of_ratings():
    with pytest.raises(rec.DataError, match="read as counts"):
        rec.compare(rec.load(TRAIN), ["bias"], test=rec.load(TEST[["user", "item"]]))
