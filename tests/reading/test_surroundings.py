"""What stands above, beside and below a table is no part of its ratings."""

import pandas as pd
import pytest

import recengine as rec
from tests.reading.helpers import BY_NAME, GRID, doubt, lines, pairs, read

WIDE = GRID.to_csv()
HEAD, *BODY = WIDE.splitlines()
BARE = GRID.rename_axis(index=None, columns=None).to_csv()


def text_of(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def left_out(text):
    """The ratings after the first answer, which leaves out what was asked about."""
    question = doubt(text)
    return pairs(read(text, **{question.option: next(iter(question.choices))}))


@pytest.mark.parametrize(
    "above",
    [
        [["", *range(1, 8)]],
        [["", *(f"2026-01-{day}" for day in range(11, 18))]],
        [["Average", *GRID.mean().round(2)], ["Votes", *GRID.count()]],
        [["Class", 7], ["Teacher", "Roy"], []],
    ],
)
def test_the_header_is_the_row_that_names_the_most(above):
    assert pairs(read(text_of(*above) + WIDE)) == BY_NAME


@pytest.mark.parametrize("table", [WIDE, BARE])
def test_a_table_may_start_to_the_right_of_its_title(table):
    indented = "".join(f",,{line}\n" for line in table.splitlines())
    assert pairs(read(",Film club\n\n" + indented)) == BY_NAME


@pytest.mark.parametrize(
    "question", ["Ratings ", "Score out of 10 (or skip) ", "Which film? ", " "]
)
def test_the_question_of_a_grid_gives_its_columns_no_role(question):
    assert pairs(read(GRID.add_prefix(f"{question}[").add_suffix("]").to_csv())) == BY_NAME


@pytest.mark.parametrize("corner", ["Name / Film", "Name/Film", "name\\title"])
def test_the_first_word_of_the_corner_is_about_the_rows(corner):
    assert pairs(read(GRID.rename_axis(corner).to_csv())) == BY_NAME


def test_a_serial_number_is_no_item_even_above_a_row_of_totals():
    rows = [f"{number},{row}" for number, row in enumerate(BODY[:9], 1)]
    text = "\n".join([f"序,{HEAD}", *rows, text_of(["", "Total", *GRID[:9].sum()])])
    assert pairs(read(text)) == GRID[:9].stack().dropna().to_dict()


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("names", [("Mean", "n"), ("Ø", "Count"), ("Keskiarvo", "Nähty")])
def test_one_summary_does_not_hide_another(names, first):
    summaries = pd.concat([GRID.mean(axis=1).round(2), GRID.count(axis=1)], axis=1, keys=names)
    table = pd.concat([summaries, GRID] if first else [GRID, summaries], axis=1)
    assert pairs(read(table.to_csv())) == BY_NAME


def test_the_mean_of_a_group_is_no_person():
    means = (text_of(["Group average", *part.mean().round(2)]) for part in (GRID[:3], GRID[3:]))
    assert left_out("\n".join([HEAD, *BODY[:3], next(means), *BODY[3:], next(means)])) == BY_NAME


@pytest.mark.parametrize(
    "below",
    [
        [["Mean", *GRID.mean().round(2)], ["Mode", *GRID.mode().iloc[0]], ["Range", *[4] * 7]],
        [[], ["Tally", *GRID.columns], *([f"{n} stars", *(n == GRID).sum()] for n in (1, 2, 3))],
        [[], ["Responses", 11], ["Absent", 3]],
    ],
)
def test_rows_below_that_could_be_ratings_raise_a_question(below):
    assert left_out(WIDE + text_of(*below)) == BY_NAME


def test_a_second_group_under_the_same_items_can_be_kept():
    text = "\n".join([HEAD, *BODY[:5], "", HEAD.replace("name", "Class B"), *BODY[5:]])
    assert f'"{GRID.index[5]}"' in doubt(text).question
    assert pairs(read(text, skip_rows="none")) == BY_NAME


def test_a_table_of_the_same_people_below_does_not_hide_their_names():
    distances = (
        [name, *(abs(n - place) / 3 for n in range(7))] for place, name in enumerate(GRID.index)
    )
    text = BARE + text_of([], ["Distances", *GRID.index[:7]], *distances)
    assert pairs(read(text)) == BY_NAME


def test_a_row_with_a_word_for_a_rating_starts_no_other_table():
    text = lines("user,item,rating", "{name},{film},{r}") + "\nZoe,Heat,unseen\nZoe,Up,4\n"
    assert pairs(read(text)) == BY_NAME | {("Zoe", "Up"): 4}


def test_a_user_may_have_the_name_of_their_column():
    frame = pd.DataFrame({"user": ["user", "Ana", "Ana"], "item": [1, 1, 2], "rating": [4, 3, 5]})
    assert pairs(rec.load(frame))["user", "1"] == 4


@pytest.mark.parametrize("names", [("Prénom", "Nom"), ("First", "Last")])
def test_two_columns_of_names_tell_namesakes_apart(names):
    people = [("Ana", "Roy"), ("Ana", "Moss"), *((name, "Moss") for name in GRID.index[2:])]
    grid = GRID.set_axis(pd.MultiIndex.from_tuples(people, names=names))
    assert set(read(grid.to_csv()).users) == set(map(" ".join, people))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("agizo,mteja,bidhaa,Quantity", "{r}7,{u},{i},{r}"),
        ("review.author,product,rating,helpful_votes", "{u},{i},{r},{r}"),
    ],
)
def test_no_column_is_guessed_to_be_the_user_while_another_could_be(header, row):
    question = doubt(lines(header, row))
    assert question.option == "user_column"
    assert {"mteja", "review.author"} & set(question.choices)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("movieId,imdbId,tmdbId", "{n},010{n},76{n}"),
        ("Date,Open,High,Low,Close,Volume", "{date:%Y-%m-%d},5{r}.9,5{r}.2,4{r}.9,5{r}.3,6{i}00"),
    ],
)
def test_a_few_columns_of_numbers_off_every_scale_are_refused(header, row):
    with pytest.raises(rec.DataError) as raised:
        read(lines(header, row))
    assert "Which" not in str(raised.value)


def test_one_question_covers_a_second_table_and_a_doubtful_row_above_it():
    tallies = ([f"{n} stars", *(n == GRID).sum()] for n in (1, 2, 3))
    below = text_of(["Class average", *[5] * 7], [], ["Tally", *GRID.columns], *tallies)
    assert left_out(WIDE + below) == BY_NAME


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize(
    ("header", "row", "footer"),
    [
        ("Customer,Product", "{name},{film}", "Total rows,53"),
        ("user,item,rating", "{name},{film},{r}", "Average,all films,3.2"),
    ],
)
def test_a_footer_below_a_long_table_raises_a_question(header, row, footer, gap):
    text = lines(header, row)
    assert left_out(text + gap + footer) == pairs(read(text))
    assert "Max Roy" in read(text + gap + "Max Roy," + footer.partition(",")[2]).users


def exported(before, cells, prefix=""):
    """As survey tools write it, with columns of their own before the answers."""
    rows = (f"{cells.format(n=10 + n)},{row.partition(',')[2]}" for n, row in enumerate(BODY))
    films = ",".join(f"{prefix}[{film}]" if prefix else film for film in GRID.columns)
    return "\n".join([f"{before}{films}", *rows])


@pytest.mark.parametrize(
    "text",
    [
        exported(
            "StartDate,Status,Progress,Finished,RecordedDate,ResponseId,",
            "2026-03-{n},0,100,1,2026-03-{n},R_{n}",
        ),
        exported("id,submitdate,lastpage,seed,", "R_{n},2026-03-{n},1,{n}4711", "G01Q02"),
        exported(
            f"Respondent ID,Collector ID,Start Date,End Date,IP,Email,Name,Data,Rate these{',' * 6}"
            "\n,,,,,,,,",
            "R_{n},4512,2026-03-{n},2026-03-{n},,,,",
        ),
    ],
    ids=["facts between the dates", "coded questions", "a header in two rows"],
)
def test_a_survey_tools_own_columns_are_no_items(text):
    ids = {name: f"R_{10 + n}" for n, name in enumerate(GRID.index)}
    assert pairs(read(text)) == {(ids[user], item): r for (user, item), r in BY_NAME.items()}


def test_sizes_beside_the_ratings_are_no_items():
    text = GRID.assign(**{"Shoe size": 6, "Arm span (cm)": range(150, 161)}).to_csv()
    assert pairs(read(text)) == BY_NAME


@pytest.mark.parametrize(
    ("header", "row", "last"),
    [
        ("movie,user,rating", "{film},{name},{r}", "Total Recall,Ana,5\n"),
        ("user,movie,rating", "{name},{film},{r}", "AverageJoe,Up,3\nAverageJoe,Big,4\n"),
    ],
)
def test_a_last_row_of_ratings_is_no_footer(header, row, last):
    assert len(read(lines(header, row) + last)) == len(BY_NAME) + last.count("\n")


def test_a_long_table_under_a_new_word_raises_a_question():
    text = lines("user,item,rating", "{name},{film},{r}") + "\nAverage,item,rating\nall,Up,3\n"
    assert left_out(text) == BY_NAME


def test_a_first_row_without_numbers_is_no_part_of_the_header():
    head, *body = BARE.splitlines()
    text = "\n".join([f"{head},", f"Zoe{',n/a' * 7},absent", *(f"{row}," for row in body)])
    assert pairs(read(text)) == BY_NAME


@pytest.mark.parametrize(("header", "user"), [("user,items\n", "u{}"), ("", "ID: {}")])
def test_lists_keep_their_users_whatever_stands_before_them(header, user):
    films = [*GRID.columns] * 2
    lists = {user.format(n): films[n : n + 3 + n % 3] for n in range(7)}
    ratings = read(header + text_of(*([name, *items] for name, items in lists.items())))
    assert pairs(ratings) == {(name, item): 1 for name, items in lists.items() for item in items}
