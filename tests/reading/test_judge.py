"""A table gives the clean result, a question or a refusal, and never another result."""

import csv
import io
import os
from itertools import product
from random import Random

import pytest

import recengine as rec
from recengine.reading.options import AmbiguousInputError, NotRatingsError, OnePersonError
from tests.reading.forms import any_table
from tests.reading.helpers import BY_NAME, GRID, ROWS, doubt, lines, pairs, read
from tests.tables import FILES

ROUNDS = int(os.environ.get("RECENGINE_TEST_ROUNDS", "1"))
FIRST_NAMES = ["Min", "Max", "Sum", "Muñoz", *(name for name in GRID.index if name.isascii())]
FILMS = ["Amber Coast", "Blue Hour", "Ice Age", "1917", "The Game", "Up", "I, Robot", "Top Star"]
TITLES = [
    [],
    [["Class film survey"]],
    [["Movie Ratings", "", "Name"], []],
    [["Ratings by name"], ["Date", "3/1/2026"]],
]
EXTRAS = {
    None: None,
    "Year": [7, 8],
    "Klasse 7 oder 8": [7, 8],
    "Age": [11, 12, 40],
    "Movie": FILMS,
    "Time": ["morning", "evening"],
    "Comments": ["", "", "Loved it; really, truly", "ok"],
}


def survey(random, title, timed, names, extra, separator, encoding):
    """The file, and the ratings in it."""
    people = random.sample(FIRST_NAMES, random.randint(7, 11))
    films, long = random.sample(FILMS, random.randint(3, 8)), names == "long"
    if names == "two columns":
        people[1] = people[0]
    surnames = [f"Roy{chr(97 + place)}" for place in range(len(people))]
    rows, right = [], {}
    for place, (first, last) in enumerate(zip(people, surnames, strict=True)):
        name = {"first": [first], "two columns": [first, last]}.get(names, [f"{first} {last}"])
        rated = {film: random.randint(1, 5) for film in films if random.random() < 0.85}
        right |= {(" ".join(name), film): value for film, value in rated.items()}
        before = [f"3/{13 + place}/2026 9:10:07"] * timed + name
        after = [random.choice(EXTRAS[extra])] if extra else []
        cells = rated.items() if long else [[rated.get(film, "") for film in films]]
        rows += [[*before, *each, *after] for each in cells]
    header = ["Timestamp"] * timed + (["First name", "Last name"] if len(name) > 1 else ["Name"])
    header += [*(["Film", "Rating"] if long else films), *filter(None, [extra])]
    padded = [row + [""] * (len(header) - len(row)) for row in title]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        [*random.choice([title, padded]), header, *rows]
    )
    return text.getvalue().encode(encoding), right


@pytest.mark.parametrize("seed", range(160 * ROUNDS))
def test_a_survey_gives_the_clean_result_or_a_question_that_leads_to_it(seed):
    names = ["first", "whole", "two columns", "long"]
    forms = list(product(TITLES, (0, 1), names, EXTRAS, ",;\t", ("utf-8", "utf-16", "cp1252")))
    Random(0).shuffle(forms)
    data, right = survey(Random(seed), *forms[seed % len(forms)])
    assert right in list(results(data, {}))


@pytest.mark.parametrize("seed", range(250 * ROUNDS))
def test_a_table_of_any_form_gives_its_ratings_or_a_question_and_a_list_is_refused(seed):
    text, right = any_table(Random(seed))
    if right is None:
        with pytest.raises(rec.DataError):
            read(text)
    else:
        assert right in list(results(text, {}))


@pytest.mark.parametrize("corner", ["Who are you?", "mtumiaji"])
def test_a_header_of_item_ids_is_no_row_of_ratings(corner):
    grid = GRID.set_axis([str(500 + n) for n in range(7)], axis=1).rename_axis(corner)
    assert pairs(read(grid.to_csv())) == grid.stack().dropna().to_dict()


def test_a_row_that_gives_the_scale_is_asked_about():
    text = with_rows(["Scale", 1, 2, 3, 4, 5])
    assert pairs(read(text, skip_rows=next(iter(doubt(text).choices)))) == BY_NAME


@pytest.mark.parametrize("name", ["Release date", "date_of_birth"])
def test_a_date_of_release_or_birth_is_no_time(name):
    text = lines(f"user,item,rating,{name}", "{u},{i},{r},{date:%Y-%m-%d}")
    assert read(text).timestamps is None


def test_the_persons_layout_and_columns_overrule_the_reader():
    text = "a,b,c\n1,7,3\n2,8,4\n"
    assert len(read(text, layout="users-in-rows", user_column="a")) == 4
    assert ("b", "2") in pairs(read(text, layout="items-in-rows", item_column="a"))
    assert ("1", "3") in pairs(read(text, layout="item-lists"))
    assert pairs(read(text, user_column="c", item_column="a")) == {("3", "1"): 7, ("4", "2"): 8}
    with pytest.raises(rec.OptionError, match="a column of their own"):
        read(text, user_column="a", item_column="a")


def results(data, options):
    """Whatever the answers to the questions lead to."""
    try:
        yield pairs(read(data, **options))
    except AmbiguousInputError as question:
        if question.option in options:
            raise
        for answer in question.choices:
            yield from results(data, options | {question.option: answer})
    except rec.DataError:
        if not options:
            raise


def with_rows(*rows):
    return GRID.to_csv() + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "rows",
    [
        [["Min", *GRID.min()], ["Max", *GRID.max()]],
        [["Average", *GRID.mean().round()]],
        [["Class average", *GRID.mean().round()]],
        [["Std dev", *GRID.std().round(3)], ["Total", *GRID.sum()]],
        [["squares", *(GRID**2).sum()]],
        [[], ["Similarities", *GRID.index[:7]], ["Ana", *[0.5] * 7], ["Zoe", *[1] * 7]],
        [[], ["Predicted"], *([name, *[3] * 7] for name in GRID.index[:3])],
        [["name", *GRID.columns]],
    ],
)
def test_working_below_a_table_is_left_out_and_listed(rows):
    ratings = read(with_rows(*rows))
    assert pairs(ratings) == BY_NAME
    assert ratings.report.set_aside


@pytest.mark.parametrize("name", ["Min", "Max", "Sum", "Media", "Mad Max (1979)"])
def test_nobody_is_dropped_for_their_name(name):
    right = {(name if user == "Kim" else user, item): r for (user, item), r in BY_NAME.items()}
    assert pairs(read(GRID.rename(index={"Kim": name}).to_csv())) == right
    assert pairs(read(GRID.rename(index={"Kim": name}).T.to_csv())) == right


def test_more_people_below_a_gap_are_kept():
    head, *rows = GRID.to_csv().splitlines()
    for between in ([""], ["", head], ["", "Class B"]):
        assert pairs(read("\n".join([head, *rows[:5], *between, *rows[5:]]))) == BY_NAME


def test_a_row_that_may_be_working_raises_a_question():
    assert doubt(with_rows(["Class average", *[5] * 7])).option == "skip_rows"
    text = with_rows(["guess", 3.27, "", 4.11])
    question = doubt(text)
    assert question.option == "skip_rows"
    sizes = [len(read(text, skip_rows=answer)) for answer in question.choices]
    assert sizes == [len(BY_NAME), len(BY_NAME) + 2]


def test_a_row_that_was_taken_for_totals_can_be_brought_back():
    text = with_rows(["Average", *GRID.mean().round()])
    [line] = read(text).report.set_aside
    assert "Average" in read(text, keep_rows=line).users
    assert set(read(text, skip_rows="2-4,6").users) == set(GRID.index.delete([0, 1, 2, 4]))


def test_any_column_can_be_left_out_or_kept():
    text = GRID.rename(columns={"Fjord": "I, Robot"}).assign(Year=4).to_csv()
    assert set(read(text).items) == {*GRID.columns.drop("Fjord"), "I, Robot"}
    assert set(read(text, skip_columns=["I, Robot", 2]).items) == set(
        GRID.columns[1:].drop("Fjord")
    )
    assert "Year" in read(text, keep_columns="year").items
    long = lines("user,item,food,service", "{name},{film},{r},3")
    assert pairs(read(long, skip_columns="service")) == BY_NAME


def test_two_rows_of_one_name_raise_a_question():
    text = GRID.rename(index={"Kim": "Ana"}).to_csv()
    assert doubt(text).option == "namesakes"
    assert {"Ana", "Ana (2)"} <= set(read(text, namesakes="apart").users)
    assert len(read(text, namesakes="merge").users) == len(GRID) - 1


def test_a_number_beside_the_names_may_show_two_people_of_one_name():
    rows = [row._replace(name="Ana") if row.name == "Kim" else row for row in ROWS]
    text = lines("ID,Name,Film,Rating", "{u},{name},{film},{r}", rows)
    assert [len(read(text, user_column=each).users) for each in doubt(text).choices] == [10, 11]


def test_a_second_table_below_a_long_one_is_left_out():
    text = lines("Name,Film,Rating", "{name},{film},{r}") + "\nFilm,Count,Mean\nFjord,9,3.2\n"
    assert pairs(read(text)) == BY_NAME


def test_a_column_that_everyone_answers_with_small_numbers_raises_a_question():
    text = GRID.assign(Siblings=[*[0, 1] * 5, 1]).to_csv()
    assert pairs(read(text, skip_columns=next(iter(doubt(text).choices)))) == BY_NAME


def test_a_user_can_be_named_by_two_columns():
    text = lines("school,seat,item,rating", "s{u},1,{film},{r}")
    assert "s1 1" in read(text, user_column="school,seat").users


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Student ID,Name,Email", "{n},Kid {n},k{n}@example.org"),
        ("Name,Email,Grade", "Kid {n},k{n}@example.org,{r}"),
        ("Student,Project", "Kid {n},Volcano {n}"),
        ("user_id,age,job,children", "{n},2{r},job {u},{r}"),
        ("Name,Height,Shoe size,Siblings", "Kid {n},16{r},3{r},{r}"),
        ("customer,signed up,plan", "{n},{date:%Y-%m-%d},plan {r}"),
        ("product,price,stock,warehouse", "p{n},{r}.99,{i},{r}"),
        ("", "{n}|2{r}|M|job {u}|857{i}"),
        ("", "Kid {n},k{n}@example.org"),
    ],
)
def test_a_table_about_people_or_things_is_refused(header, row):
    with pytest.raises(rec.DataError) as raised:
        read(lines(header, row))
    assert not isinstance(raised.value, AmbiguousInputError | OnePersonError)


@pytest.mark.parametrize(
    "path", sorted(FILES.with_name("exports").glob("*.csv")), ids=lambda p: p.name
)
def test_an_export_is_known_for_one_persons(path):
    with pytest.raises(OnePersonError, match="no user column"):
        rec.load(path)


@pytest.mark.parametrize(("separator", "item"), [(" ", "{}"), (",", "{}"), ("\t", "film {}")])
def test_a_user_and_then_their_items(separator, item):
    random = Random(0)
    lists = {
        str(n): [item.format(i) for i in random.sample(range(40), random.randint(2, 9))]
        for n in range(30)
    }
    ratings = read("\n".join(separator.join([user, *items]) for user, items in lists.items()))
    in_order = ratings.events().sort_values("timestamp").groupby("user")["item"].agg(list)
    assert (in_order.to_dict(), ratings.implicit) == (lists, True)


def test_marks_and_counts_in_a_wide_table_are_no_lists():
    for factor in (20, 317):
        assert pairs(read((GRID * factor).to_csv())) == {k: r * factor for k, r in BY_NAME.items()}


def test_small_ids_are_not_taken_for_ratings():
    rows = [row._replace(u=row.u % 9, i=row.i // 37) for row in ROWS if row.u < 9]
    for header, row in (
        ("user,item,value", "{u},{i},{r}"),
        ("user,item,score,a,b,c", "{u},{i},{r},1,2,3"),
    ):
        assert pairs(read(lines(header, row, rows))) == {(str(r.u), str(r.i)): r.r for r in rows}


def test_a_sample_in_which_little_recurs_is_still_ratings():
    rows = [row._replace(u=row.n or 1, i=row.n or 2) for row in ROWS]
    for header in ("", "reviewer,thing,stars"):
        assert len(read(lines(header, "A{u},B{i},{r}", rows))) == len(ROWS)


@pytest.mark.parametrize(("row", "cause"), [("{u},{i},", "no rating"), (",{i},{r}", "no user")])
def test_an_empty_column_keeps_its_role(row, cause):
    with pytest.raises(rec.DataError, match=cause):
        read(lines("user,item,rating,shop", row + ",s{r}"))


def test_a_sparse_first_row_is_no_title():
    text = "Zoe,3,,,,,,\n" + GRID.to_csv(header=False)
    assert pairs(read(text))["Zoe", "1"] == 3


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Trial,Rope (m),Period (s)", "{n},0.{r},1.{u}"),
        ("Date,Min temp,Max temp,Pressure", "{date:%Y-%m-%d},{r},1{r},10{u}"),
        ("leaf_length,leaf_width,kind", "{r}.{u},{u}.{r},kind {i}"),
    ],
)
def test_measurements_are_refused(header, row):
    with pytest.raises(NotRatingsError):
        read(lines(header, row))


def test_a_short_list_with_a_header_is_no_table_of_triples():
    with pytest.raises(NotRatingsError, match="just once"):
        read("English,Español,Unit\ndog,perro,1\nhouse,casa,1\nbook,libro,2\n")


def test_a_name_before_a_colon_is_not_joined_to_the_first_item():
    random = Random(0)
    lists = [
        (name, ", ".join(random.sample([*GRID.columns], 2 + n % 4)))
        for n, name in enumerate(GRID.index)
    ]
    right = {(name, film): 1 for name, films in lists for film in films.split(", ")}
    for mark in (": ", ", "):
        assert pairs(read("\n".join(map(mark.join, lists)))) == right


def test_a_few_named_pairs_are_interactions():
    assert len(read("Name,Film\nAna,Up\nAna,Heat\nBen,Big\n")) == 3


def test_a_date_among_the_items_hides_none_of_them():
    grid = GRID.copy()
    grid.insert(2, "Seen on", "2026-01-13")
    assert pairs(read(grid.to_csv())) == BY_NAME


def test_a_name_counts_only_if_the_cells_bear_it_out():
    text = lines("Email,Name,Film,Note,Points", "anonymous,{name},{film},so {n},{r}")
    assert pairs(read(text)) == BY_NAME
