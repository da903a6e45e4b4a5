import recengine as rec
from tests.tables import FILES

TABLE = "The ratings, users by items"


def metric(app, label):
    card = app.page.get_by_test_id("stMetric").filter(has_text=label).first
    return card.get_by_test_id("stMetricValue").inner_text()


def click(app, text):
    app.page.get_by_text(text, exact=True).first.click()
    return app.settle()


def fill(app, label, value):
    field = app.page.get_by_label(label, exact=True)
    field.fill(value)
    field.press("Enter")
    return app.settle()


def test_the_report_and_the_downloads(app):
    app.open().upload(FILES / "bad-rows.csv").see("no user (line 14)")
    assert metric(app, "Ratings") == "75"
    with app.page.expect_download() as download:
        click(app, "Download the cleaned table")
    assert rec.load(download.value.path()).digest == rec.load(FILES / "bad-rows.csv").digest
    with app.page.expect_download() as download:
        click(app, "List what was changed")
    assert "14,Left out,no user" in download.value.path().read_text("utf-8-sig")


def test_a_question_waits_for_its_answer(app):
    app.open("/?data=textbook").upload(FILES / "wide-zeros.csv").see("Is 0 a rating")
    assert metric(app, "Ratings") == "11"
    app.go("Baselines").go("Data")
    click(app, "0 means unrated").see("How wide-zeros.csv was read")
    assert (metric(app, "Ratings"), metric(app, "Scale")) == ("75", "1 to 5")


def test_a_failed_upload_leaves_the_data_in_place(app):
    app.open().upload(FILES / "clean.csv").see("How clean.csv was read")
    app.upload(FILES / "no-user-column.csv").see("There is no user column")
    assert metric(app, "Ratings") == "75"
    assert "clean.csv · 75 ratings" in app.go("Baselines").text
    click(app.go("Data"), "Never mind").see("How clean.csv was read")


def test_decisions_can_be_changed_after_a_visit_to_another_page(app):
    app.open().upload(FILES / "wide-users.csv").see("How wide-users.csv was read")
    click(app, "Change how it is read").choose("Layout", "A row for each item")
    assert metric(app, "Users") == "8"
    click(app.go("Baselines").go("Data"), "Change how it is read")
    fill(app, "Scale", "0-10")
    assert (metric(app, "Users"), metric(app, "Scale")) == ("8", "0 to 10")
    fill(app, "Scale", "wide").see("The option scale must be")
    assert metric(app, "Scale") == "0 to 10"


def test_titles_and_filters(app, tmp_path):
    (ratings := tmp_path / "r.csv").write_text("a,1,4\na,2,3\nb,1,5\nb,2,2\nc,1,1\n")
    (titles := tmp_path / "t.csv").write_text("id,title\n1,Fjord\n2,Harbour\n")
    click(app.open().upload(ratings), "Add titles and genres")
    app.page.locator("input[type=file]").nth(1).set_input_files(titles)
    app.see("gives titles to 2 of 2 items").settle()
    click(app, "Leave out users or items with few ratings")
    fill(app, "Fewest ratings for each user", "2").see("the user has fewer than 2 ratings")
    assert metric(app, "Users") == "2"
    assert "Harbour" in app.chart(TABLE).text_content()


def test_implicit_feedback_is_shown_as_counts(app):
    app.open().upload(FILES / "play-counts.tsv").chart("The number of interactions by their count")
    assert metric(app, "Largest count") == "3,596"
    app.upload(FILES / "purchases.csv").see("Every count is 1")
    assert "Ratings given" not in app.text
