import pytest

import recengine as rec


def test_parameters_follow_the_name_or_are_keywords():
    written = rec.method(" item-knn: k=20, min-overlap=2,negative=true ")
    assert (
        written.parameters == rec.method("item-knn", k=20, min_overlap=2, negative=True).parameters
    )
    assert written.label == "item-knn:k=20,min_overlap=2,negative=true"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("itemknn", 'Did you mean "item-knn"'),
        ("item-knn:K2=3", 'no item-knn parameter "K2"'),
        ("weighted-average:k=3", "takes none"),
        ("item-knn:k=0", 'k of item-knn must be a whole number from 1 to 1,000,000, not "0"'),
        ("item-knn:k=2.5", "whole number"),
        ("item-knn:damping=nan", "a number from 0"),
        ("item-knn:similarity=cos", "one of pearson, cosine"),
        ("item-knn:20", "name=value"),
        ("item-knn:k=1,k=2", "twice"),
    ],
)
def test_a_bad_method_says_what_is_allowed(spec, message):
    with pytest.raises(rec.OptionError, match=message):
        rec.method(spec)


def test_pairs_of_unequal_length_are_refused(textbook):
    with pytest.raises(rec.DataError, match="2 users and 3 items"):
        rec.method("bias").fit(textbook).predict(["a", "b"], ["x", "y", "z"])


def test_fit_takes_only_ratings(textbook):
    with pytest.raises(rec.DataError, match="use load"):
        rec.method("bias").fit(textbook.to_frame())
