import threading
from contextlib import suppress

import psutil

import recengine as rec
from tests.browser.driver import AS_A_HOST, App, serve
from tests.tables import FILES

FAULTS = FILES.with_name("faults")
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
    fill(app, "Scale", "wide").see('"Scale" must be')
    assert metric(app, "Scale") == "0 to 10"


def test_titles_and_filters(app, tmp_path):
    (ratings := tmp_path / "r.csv").write_text("a,1,4\na,2,3\nb,1,5\nb,2,2\nc,1,1\n")
    (titles := tmp_path / "t.csv").write_text("id,title\n1,Fjord\n2,Harbour\n")
    click(app.open().upload(ratings), "Titles and attributes")
    app.page.locator("input[type=file]").nth(1).set_input_files(titles)
    app.see("gives titles to 2 of 2 items").settle()
    click(app, "Leave out users or items with few ratings")
    fill(app, "Fewest ratings for each user", "2").see("the user has fewer than 2 ratings")
    assert metric(app, "Users") == "2"
    assert "Harbour" in app.chart(TABLE).text_content()


def test_a_message_names_the_pages_own_controls(app):
    app.open().upload(FILES / "no-user-column.csv").see('set "User column" under')
    assert "--" not in app.text


def pick(app, label, option):
    app.choose(label, option).page.keyboard.press("Escape")
    return app.settle()


def test_a_column_is_left_out_and_a_row_brought_back(app):
    app.open().upload(FAULTS / "worksheet-with-working.csv").see("totals, working or another table")
    assert (metric(app, "Users"), metric(app, "Items")) == ("14", "6")
    app.see("As understood")
    pick(click(app, "Change how it is read"), "Columns to leave out", "Fjord")
    assert metric(app, "Items") == "5"
    pick(app, "Rows to bring back", "L2 (line 16)")
    assert metric(app, "Users") == "15"


def test_several_files_are_read_as_one(app):
    app.open().upload([FAULTS / "orders-for-catalogue.csv", FAULTS / "catalogue.csv"])
    app.see("gives titles to 6 of 6 items").see("orders-for-catalogue.csv and 1 more")
    pick(click(app, "Titles and attributes"), "Attributes to learn from", "in_stock")
    app.see('"category" (not chosen)')


def test_an_export_leads_to_a_list(app):
    app.open().upload(FILES.with_name("exports") / "letterboxd-ratings.csv").see("Get your list")


def test_small_files_that_unpack_to_gigabytes_leave_a_host_working(browser, tab):
    peak, done = [0], threading.Event()

    def watch(server):
        while not done.wait(0.02):
            with suppress(psutil.Error):
                # Until a child has started its own program, it shows the server's memory.
                family = server, *(c for c in server.children() if "streamlit" not in c.cmdline())
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family))

    with serve(AS_A_HOST) as address, browser.new_context() as second:
        port = address.rpartition(":")[2]
        [server] = [each for each in psutil.Process().children() if port in each.cmdline()]
        uploader, other = App(tab, address).open(), App(second.new_page(), address).open()
        before = server.memory_info().rss
        threading.Thread(target=watch, args=[server], daemon=True).start()
        for path in sorted((FAULTS / "small-but-huge").iterdir(), reverse=True):
            tab.locator("input[type=file]").first.set_input_files(path)
            assert metric(other.open("/?data=textbook"), "Ratings") == "11"
            loads = path.suffix == ".parquet"
            uploader.see(f"How {path.name} was read" if loads else f"{path.name} is not loaded yet")
            assert loads or "too large to read" in uploader.settle().text
        done.set()
    print(f"The server took {before / 1e6:.0f} MB before, and at most {peak[0] / 1e6:.0f} MB.")
    assert peak[0] - before < 300e6


def test_implicit_feedback_is_shown_as_counts(app):
    app.open().upload(FILES / "play-counts.tsv").chart("The number of interactions by their count")
    assert metric(app, "Largest count") == "3,596"
    app.upload(FILES / "purchases.csv").see("Every count is 1")
    assert "Ratings given" not in app.text
