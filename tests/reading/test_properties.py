"""Random ratings in random forms come back as they were; no bytes at all cause a crash."""

import gzip
import os
from contextlib import suppress
from random import Random

import pandas as pd
import pytest

import recengine as rec
from recengine.reading.cleaned import cleaned_csv
from recengine.reading.options import OPTIONS
from tests.reading.helpers import FILMS, PEOPLE, file, pairs, read, workbook, zipped
from tests.tables import FILES

ROUNDS = int(os.environ.get("RECENGINE_TEST_ROUNDS", "1"))
SCALES = [
    range(1, 6),
    range(1, 11),
    range(-2, 3),
    range(5, 101, 5),
    [step / 2 for step in range(1, 11)],
    [step / 100 for step in range(-999, 1000, 37)],
]
USERS = [
    [str(n) for n in range(1, 16)],
    [f"u{n}" for n in range(15)],
    [*PEOPLE, "O'Neil", "NA", "van der Berg", "Lee, Jo"],
]
ITEMS = [
    [str(n) for n in range(101, 113)],
    [f"{n:07}" for n in range(12)],
    [*FILMS, "I, Robot", 'The "Best"', "This; That", "1917", "Face|Off"],
]
HEADERS = [
    ("user", "item", "rating", "timestamp"),
    ("userId", "movieId", "Score", "Date"),
    ("Customer ID", "Product", "Stars", "rated_at"),
    ("Benutzer", "Film", "Bewertung", "Datum"),
]


def random_table(random):
    users, items = (random.sample(random.choice(n), random.randint(6, 12)) for n in (USERS, ITEMS))
    scale = random.choice(SCALES)
    rows = [
        (user, item, random.choice(scale), random.randrange(10**9, 17 * 10**8))
        for user in users
        for item in items
        if random.random() < 0.7
    ]
    random.shuffle(rows)
    return pd.DataFrame(rows, columns=random.choice(HEADERS))


def random_layout(table, random):
    """The table to write, and whether its header is written."""
    user, item, rating, time = table
    layout = random.choice(["named", "named", "bare", "users in rows", "items in rows"])
    if layout.endswith("rows"):
        down, across = (user, item) if layout == "users in rows" else (item, user)
        return table.pivot(index=down, columns=across, values=rating).reset_index(), True
    if random.random() < 0.5:
        table = table.assign(**{time: pd.to_datetime(table[time], unit="s").astype("str")})
    table = table.drop(columns=random.choice([[], [time]]))
    if layout == "bare":
        return table, False
    table = table.assign(**random.choice([{}, {"comment": "So, so; good"}, {"age": 31}]))
    return table[random.sample(list(table), table.shape[1])], True


def random_file(table, header, random):
    kind = random.choice(["text"] * 6 + ["workbook"] + ["parquet", "json", "lines"] * header)
    if kind == "workbook":
        cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        rows = [list(table)] * header + cells
        return workbook({"Sheet1": rows}, random.choice(["xlsx", "xls", "ods"]))
    if kind == "parquet":
        return table.to_parquet()
    if kind == "text":
        separator, ending = random.choice(",;\t| "), random.choice(["\n", "\r\n"])
        text = table.to_csv(
            sep=separator,
            decimal=random.choice(".,"),
            header=header,
            index=header and random.random() < 0.2,
            quoting=random.choice([0, 0, 1]),
            lineterminator=ending,
        )
        text = random.choice(["", "", f"Our ratings{ending * 2}"]) + text + ending * 2
        data = text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    else:
        data = table.to_json(orient="records", lines=kind == "lines").encode()
    return random.choice([data, data, gzip.compress(data), zipped({"folder/mine.txt": data})])


@pytest.mark.parametrize("seed", range(150 * ROUNDS))
def test_random_ratings_in_a_random_form_come_back(seed):
    random = Random(seed)
    table = random_table(random)
    ratings = read(random_file(*random_layout(table, random), random))
    assert pairs(ratings) == {(user, item): value for user, item, value, _ in table.to_numpy()}
    assert not ratings.implicit
    assert read(cleaned_csv(ratings)).digest == ratings.digest


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 2, 5, 30])):
        place = random.randrange(len(data) + 1)
        scrap = random.choice([b"", b'"', b",", b"\n", b"\0", b"{", b"-", b"9" * 20, b"::", b"# "])
        scrap = random.choice([scrap, scrap, random.randbytes(1)])
        data[place : place + random.choice([0, 1, len(scrap), 40])] = scrap
    return bytes(data[: random.choice([None, None, random.randrange(len(data) + 1)])])


def random_grid(random):
    """Cells of every kind, in rows of any length, under any options."""
    cells = [*"112345", "", "", "", "0", "99", "3.7", "250", "2024", "1/2/24", "x", "-", "1e99"]
    words = ["Ana", "Ben", "Min", "Total", "user", "item", "rating", "Name", "Surname", "Time"]
    width, kinds = random.randint(1, 8), [cells, cells, cells, words, cells + words, [""]]
    rows = [random.choices(random.choice([words, cells + words]), k=width)]
    columns = random.choices(kinds, k=width)
    for _ in range(random.choice([0, 1, 3, 12])):
        rows.append([random.choice(kind) for kind in columns][: random.choice([9, 9, 9, 9, 2, 0])])
    choices = {name: each.choices or ("1", "2", "2,3", "none") for name, each in OPTIONS.items()}
    names = random.sample(sorted(choices), random.choice([0, 0, 1, 2, 3]))
    return "\n".join(map(",".join, rows)), {name: random.choice(choices[name]) for name in names}


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_any_grid_under_any_options_gives_ratings_or_an_input_error(seed):
    random = Random(seed)
    for _ in range(30):
        (text, options), other = random_grid(random), file(random_grid(random)[0])
        sources, items = random.choice([([], None), ([], None), ([other], None), ([], other)])
        with suppress(rec.InputError):
            assert len(rec.load([file(text), *sources], items=items, **options))


@pytest.mark.parametrize("seed", range(20 * ROUNDS))
def test_arbitrary_bytes_give_ratings_or_a_data_error(seed):
    random = Random(seed)
    pieces = [*',,,;\t \n\n\n"15ax-.:[]{}', "user", "item", "rating", "date", "1/2/24", "Mean"]
    inputs = [
        *(damaged(path.read_bytes(), random) for path in random.sample(sorted(FILES.iterdir()), 8)),
        *(damaged(random_file(random_table(random), True, random), random) for _ in range(3)),
        *("".join(random.choices(pieces, k=random.randrange(40))).encode() for _ in range(10)),
        random.randbytes(random.randrange(300)),
    ]
    for data in inputs:
        try:
            ratings = read(data)
        except rec.DataError:
            continue
        assert len(ratings)
        assert ratings.scale.low <= ratings.values.min() <= ratings.values.max()


@pytest.mark.parametrize("seed", range(5 * ROUNDS))
def test_a_few_bare_triples_are_a_user_an_item_and_a_rating(seed):
    random = Random(seed)
    for size in (2, 3, 6, 12, 12, 40):
        users, items = random.choice([3, 9]), random.choice([9, 50, 2000])
        cells = ((random.randint(1, users), random.randint(1, items)) for _ in range(size))
        right = {(str(user), str(item)): random.randint(1, 5) for user, item in cells}
        assert pairs(read("".join(f"{u},{i},{r}\n" for (u, i), r in right.items()))) == right
