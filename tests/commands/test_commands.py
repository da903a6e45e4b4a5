import json
import subprocess
import sys

import pytest

from recengine.cli import main
from tests.tables import FILES

TEXTBOOK = FILES / "user_items_matrix.txt"


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command; returns its exit status (or message), standard output and standard error."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["recengine", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run_command


def test_predict_prints_the_worked_value_and_its_terms(run):
    status, output, _ = run("predict", TEXTBOOK, "User3", "ItemC", "--method", "weighted-average")
    assert status == 0
    assert "predicts 2.732051" in output
    assert "User2 0.866025 3 2.000000 0.633975 1.267949" in " ".join(output.split())


def test_predict_as_json_adds_up(run):
    result = json.loads(run("predict", TEXTBOOK, "User1", "ItemC", "--hide", "--json")[1])
    assert sum(term["contribution"] for term in result["terms"]) == pytest.approx(
        result["unclipped"]
    )
    assert (result["method"], result["actual"]) == ("item-knn", 4)


def test_similar_lists_neighbours(run):
    _, output, _ = run("similar", TEXTBOOK, "--user", "User3", "--measure", "pearson", "--json")
    assert json.loads(output)[1] == {"neighbour": "User1", "similarity": 0.5, "overlap": 3}


def test_similar_says_why_there_is_nobody(run, tmp_path):
    (file := tmp_path / "strangers.csv").write_text("user,item,rating\na,x,1\nb,y,2\n")
    status, output, errors = run("similar", file, "--user", "a")
    assert (status, output) == (0, "")
    assert "nobody else has rated" in errors


def test_names_are_printed_as_typed(run):
    _, output, _ = run("similar", FILES / "literal-names.csv", "--item", "007")
    assert all(name in output for name in ["[link](x)", "<b>Bold</b>", "M*A*S*H", "NA"])


def test_methods_describes_parameters(run):
    assert "pearson-baseline" in run("methods")[1]
    assert "pool=raters (one of raters, all)" in run("methods", "knn-mean")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", TEXTBOOK, "User9", "ItemC"], "Near matches"),
        (["predict", TEXTBOOK, "User3", "ItemC", "--method", "knn"], "no method"),
        (["predict", TEXTBOOK, "User3", "ItemC", "--method", "similarity-sum"], "only ranks"),
        (["predict", "absent.csv", "User3", "ItemC"], "absent.csv"),
        (["similar", TEXTBOOK], "--user or --item"),
    ],
)
def test_bad_input_ends_with_one_line(run, arguments, message):
    status, output, _ = run(*arguments)
    assert message in status
    assert "\n" not in status
    assert not output


def imported_by(code):
    probe = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", probe], text=True).split())


def test_help_does_not_wait_for_the_engine():
    assert not imported_by("import recengine.cli") & {"pandas", "numba", "pyarrow", "streamlit"}


def test_the_engine_never_imports_streamlit():
    assert "streamlit" not in imported_by("from recengine import *; assert callable(similarity)")
