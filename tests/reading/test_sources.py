"""Several files as one, and tables and arrays of other libraries."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse

import recengine as rec
from recengine.reading.options import AmbiguousInputError
from tests.reading.helpers import BY_NAME, GRID, ROWS, expected, file, lines, pairs, read, titles

FRAME = pd.DataFrame(ROWS)[["name", "film", "r"]].set_axis(["user", "item", "rating"], axis=1)


def saved(folder, **contents):
    for name, text in contents.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return [folder / f"{name}.csv" for name in contents]


def test_each_of_several_files_has_its_own_form(tmp_path):
    first = [row for row in ROWS if row.name in GRID.index[:4]]
    second = [row for row in ROWS if row.name in GRID.index[4:7]]
    files = saved(
        tmp_path,
        a=lines("user,item,rating", "{name},{film},{r}", first),
        b=lines("Stars;Film;Name\n;Up;Zoe", "{r};{film};{name}", second),
        c=GRID[7:].to_csv(),
    )
    ratings = rec.load(files)
    assert pairs(ratings) == BY_NAME
    assert ratings.digest == rec.load(files[::-1]).digest
    assert (ratings.report.name, ratings.report.names) == ("a.csv", ["a.csv", "b.csv", "c.csv"])
    assert ratings.report.warnings() == ["Left out 1 row: no rating (line 2 of b.csv)."]
    assert ratings.report.changed_rows().to_numpy().tolist() == [
        ["b.csv", 2, "Left out", "no rating"]
    ]
    assert not rec.load(files, skip_rows="2:2").report.warnings()[0].count("no rating")


def test_a_later_file_may_rate_a_pair_again():
    parts = [f"user,item,rating,time\na,x,{r},{t}\nb,y,2,1" for r, t in ((5, 9), (1, 8))]
    assert pairs(rec.load([file(part) for part in parts])) == {("a", "x"): 5, ("b", "y"): 2}


def test_rows_without_names_are_numbered_on_through_the_files():
    halves = [file(half.to_csv(index=False)) for half in (GRID[:5], GRID[5:])]
    assert rec.load(halves).digest == read(GRID.to_csv(index=False)).digest


def test_one_of_the_files_may_hold_the_titles():
    films = lines("movieId,title", "{i},{film}", {row.i: row for row in ROWS}.values())
    ratings = rec.load([file(films), file(lines("userId,movieId,rating", "{u},{i},{r}"))])
    assert pairs(ratings) == expected("{u}", "{i}")
    assert titles(ratings) == {str(row.i): row.film for row in ROWS}


def test_what_is_wrong_with_one_of_several_files_names_it(tmp_path):
    rated, bare, dates = saved(
        tmp_path,
        rated=FRAME.to_csv(),
        bare=FRAME[["user", "item"]].to_csv(),
        dates="user,item,rating,date\na,x,1,01/02/2024",
    )
    with pytest.raises(rec.DataError, match=r'"bare.csv" has counts or bare pairs'):
        rec.load([rated, bare])
    with pytest.raises(AmbiguousInputError, match=r"^dates.csv: Does the day"):
        rec.load([rated, dates])
    with pytest.raises(rec.DataError, match="list of files is empty"):
        rec.load([])


def test_arrow_and_polars():
    assert pairs(rec.load(pa.Table.from_pandas(FRAME))) == BY_NAME
    polars = pytest.importorskip("polars")
    frame = polars.from_pandas(FRAME)
    assert pairs(rec.load(frame)) == BY_NAME
    assert pairs(rec.load(frame.cast({"item": polars.Categorical}))) == BY_NAME
    assert pairs(rec.load([frame[:9], FRAME[9:]])) == BY_NAME


def test_arrays_are_numbered_from_zero():
    dense = GRID.to_numpy(float, na_value=np.nan)
    right = {(str(u), str(i)): dense[u, i] for u, i in np.argwhere(dense > 0)}
    assert pairs(rec.load(dense)) == pairs(rec.load(np.nan_to_num(dense), unrated=0)) == right
    for kind in (scipy.sparse.csr_array, scipy.sparse.coo_matrix):
        assert pairs(rec.load(kind(np.nan_to_num(dense)))) == right
    assert pairs(rec.load(scipy.sparse.csr_array(dense > 0))) == dict.fromkeys(right, 1)
    triples = np.array([(row.u, row.i, row.r) for row in ROWS])
    assert pairs(rec.load(triples)) == expected("{u}", "{i}")
    assert pairs(rec.load(FRAME.to_records(index=False))) == BY_NAME
    with pytest.raises(rec.DataError, match="two dimensions"):
        rec.load(np.ones(5))
