import json
import pickle

import numpy as np
import pytest

import recengine as rec
from recengine.methods.plugins import PLUGINS
from tests.evaluation.helpers import run

PLUGIN = """
import numpy as np
import recengine as rec
from os.path import relpath

def threes(train, pairs):
    return np.full(len(pairs), 3.0)

def _helper(a, b): ...

class Fixed(rec.Method):
    def __init__(self, value=2):
        self.value = value
    def learn(self, ratings): ...
    def score_pairs(self, queries, items):
        return np.full(len(items), self.value)
"""


@pytest.fixture
def plugin(tmp_path):
    (file := tmp_path / "mine.py").write_text(PLUGIN)
    return file


def test_a_files_methods_go_by_name(plugin):
    words = "evaluate", "sample:textbook", "--plugin", plugin, "--json", "--methods"
    status, output = run(*words, "threes", "fixed", "fixed:value=3")
    threes, twos, again = (row["rmse"] for row in json.loads(output)["results"])
    assert (status, set(PLUGINS)) == (0, {"threes", "fixed"})
    assert (
        threes == again == pytest.approx(np.sqrt(np.mean((rec.sample("textbook").values - 3) ** 2)))
    )
    assert twos != threes
    assert pickle.loads(pickle.dumps(rec.method("threes"))).label == "threes"
    assert "threes" in run("methods", "--plugin", plugin)[1]
    assert (
        "predicts 3.0"
        in run(
            "predict", "sample:textbook", "User3", "ItemC", "--plugin", plugin, "--method", "threes"
        )[1]
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1", "has no Method class"),
        ("\n1 / 0", "failed on line 2. ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("def bias(train, pairs): ...", 'There is a method "bias" already'),
    ],
)
def test_a_file_that_cannot_be_used_is_one_sentence(plugin, code, message):
    plugin.write_text(code)
    assert message in run("methods", "--plugin", plugin)[0]


def test_a_parameter_that_a_class_does_not_take_is_refused(plugin):
    assert (
        "valu"
        in run("evaluate", "sample:textbook", "--plugin", plugin, "--methods", "fixed:valu=3")[0]
    )
