"""Invented ratings, and ways to write and read them."""

import io
import zipfile
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.reading.options import AmbiguousInputError

PEOPLE = ["Ana", "Björn", "Chloé", "Dev", "Émile", "Farah", "Gus", "Hana", "Ivo", "José", "Kim"]
FILMS = ["Amber Coast", "Blue Hour", "Café Nord", "Dust & Rain", "Echo Park", "Fjord", "Glass Año"]


class Row(NamedTuple):
    n: int
    u: int
    i: int
    r: int
    name: str
    film: str
    time: int
    date: datetime
    hours: float


def _rows():
    random = np.random.default_rng(1)
    for n, (u, i) in enumerate(np.argwhere(random.random((len(PEOPLE), len(FILMS))) < 0.75)):
        time = 1_600_041_600 + 86_400 * int(random.integers(900))
        rating, date = int(random.integers(1, 6)), datetime.fromtimestamp(time, UTC)
        hours = 4**rating / 2 + 0.25
        yield Row(n, int(u) + 1, 37 * int(i) + 101, rating, PEOPLE[u], FILMS[i], time, date, hours)


ROWS = list(_rows())
GRID = pd.DataFrame(ROWS).pivot(index="name", columns="film", values="r").astype("Int64")
BY_NAME = {(row.name, row.film): row.r for row in ROWS}


def lines(header, template, rows=ROWS):
    return "\n".join([*filter(None, [header]), *(template.format(**r._asdict()) for r in rows), ""])


def expected(user, item, rating="{r}"):
    cells = ([part.format(**row._asdict()) for part in (user, item, rating)] for row in ROWS)
    return {(user, item): float(rating) for user, item, rating in cells}


def file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, **options):
    return rec.load(file(content), **options)


def pairs(ratings):
    return {(row.user, row.item): row.rating for row in ratings.to_frame().itertuples()}


def titles(ratings):
    return dict(
        zip(ratings.item_ids.text.to_pylist(), ratings.item_ids.titles.to_pylist(), strict=True)
    )


def doubt(content, **options):
    with pytest.raises(AmbiguousInputError) as raised:
        read(content, **options)
    return raised.value


def with_values(values, column="rating"):
    rows = (f"u{n // 7},i{n % 7},{value}" for n, value in enumerate(values))
    return "\n".join([f"user,item,{column}", *rows])


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(sheets, kind="xlsx"):
    """`sheets` has each sheet's rows by its name."""
    saved = io.BytesIO()
    if kind == "xls":
        book = pytest.importorskip("xlwt").Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    sheet.write(down, across, cell)
        book.save(saved)
        return saved.getvalue()
    engine = {"xlsx": "openpyxl", "ods": "odf"}[kind]
    pytest.importorskip(engine)
    with pd.ExcelWriter(saved, engine=engine) as writer:
        for name, rows in sheets.items():
            table = pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)
            table.to_excel(writer, sheet_name=name, header=False, index=False)
    return saved.getvalue()
