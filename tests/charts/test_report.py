from html.parser import HTMLParser

import pytest

import recengine as rec
from recengine.charts.report import html_report
from tests.evaluation.helpers import dated_frame, dated_ratings
from tests.tables import FILES, from_rows, random_ratings


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.attributes, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.attributes += attributes

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.texts.append(data.strip())

    @property
    def charts(self):
        return self.attributes.count(("class", "plotly-graph-div"))


def test_it_has_every_part_and_refers_to_no_other_file():
    result = rec.compare(dated_ratings(0), ["bias:tuned=2", "item-knn", "popular"])
    report = Parsed(html_report(result, command="recengine evaluate x.csv"))
    assert {result.verdict, result.protocol, "recengine evaluate x.csv"} <= set(report.texts)
    assert {f"{each:.4f}" for each in result.table["ndcg"]} <= set(report.texts)
    assert report.charts == 11
    assert [value for name, value in report.attributes if name in ("src", "href")] == ["data:,"]


def test_names_stay_text():
    ratings = rec.load(FILES / "literal-names.csv")
    # One user's rating of every item is held out, and so among the misses.
    test = from_rows([("<i>Eve</i>", item, 5) for item in ratings.item_ids.text.to_pylist()])
    result = rec.compare(ratings, ["bias"], test=test)
    names = {"<i>Eve</i>", "M*A*S*H", "<b>Bold</b>", "[link](x)", "=1+1", "NA", "007", "7"}
    assert names <= set(Parsed(html_report(result)).texts)


def test_a_files_name_stays_text(tmp_path):
    dated_frame(0).to_csv(file := tmp_path / "R&amp;D's.csv", index=False)
    texts = Parsed(html_report(rec.compare(rec.load(file), ["bias"]))).texts
    assert "Methods compared on R&amp;D's.csv" in texts


@pytest.mark.parametrize(
    ("ratings", "said"),
    [
        (lambda: rec.sample("textbook"), "each is held out in turn"),
        (lambda: from_rows([("a", n, n % 5) for n in range(9)]), "one user cannot show"),
        (lambda: random_ratings(0, values=(5,)), "nothing to learn"),
        (lambda: rec.load(FILES / "purchases.csv"), "all the same here"),
    ],
)
def test_odd_tables_are_explained(ratings, said):
    report = Parsed(html_report(rec.compare(ratings(), ["bias", "item-knn", "popular"])))
    assert said in " ".join(report.texts)
    assert report.charts
    assert "nan" not in " ".join(report.texts).split()
