from tests.browser.driver import AS_A_HOST, App, serve
from tests.tables import FILES, random_frame

WEIGHTS = "The weight of each neighbour"


def test_an_upload_reaches_a_chart_on_every_page(app, tmp_path):
    frame = random_frame(0, users=60, items=40)
    frame.to_csv(file := tmp_path / "club.csv", index=False)
    app.open().upload(file).see(f"{len(frame):,}").chart("The ratings, users by items")
    for page in ("Baselines", "Similarity", "Predict", "Evaluate"):
        app.go(page).page.locator(".js-plotly-plot .main-svg").first.wait_for()
        assert f"club.csv · {len(frame):,} ratings" in app.text
    assert "RMSE" in app.text


def test_a_deep_link_opens_on_a_cold_server(tab):
    with serve(AS_A_HOST) as address:
        app = App(tab, address).open("/predict?data=textbook&user=User3&item=ItemC")
        assert "User2" in app.chart(WEIGHTS).text_content()
        assert tab.get_by_test_id("stTopNavLink").count() >= 5
        assert tab.get_by_test_id("stSidebarNav").count() == 0
        for worked_value in ("3.000000", "2.732051", "3.841506", "0.866025"):
            assert worked_value in app.text
        assert tab.locator(".katex-error").count() == 0


def test_a_film_found_by_search_carries_to_the_next_page(app):
    app.open("/similarity").search("Item", "toy story")
    app.see("Compare Toy Story (1995) with").settle()
    assert "Toy Story 2" in app.chart("The most similar items").text_content()
    app.page.get_by_role("radio", name="Toy Story 3").first.click()
    app.settle().page.get_by_role("tab", name="Map of the items").click()
    assert "Toy Story 3" in app.chart("The items, placed by their factors").text_content()
    assert "Item: Toy Story 3 (2010)" in app.go("Predict").text


def test_a_search_without_a_match_says_so_and_keeps_the_choice(app):
    app.open("/predict?user=15").search("User", "6720")
    app.see('There is no user "6720"').settle()
    assert "User: 15 ·" in app.text


def test_moving_k_redraws_the_weights(app):
    app.open("/predict").page.get_by_role("slider").first.press("Home")
    app.see("item-knn:k=1").settle()
    assert "1 neighbour." in app.text


def test_nothing_that_is_typed_or_pasted_is_lost(app):
    def click_cell(column, row):
        place = {"x": 80 + 90 * column, "y": 35 * 15 / 16 * (row + 1.5)}
        page.get_by_test_id("stDataFrame").first.click(position=place)
        page.wait_for_timeout(300)

    def names():
        cells = page.get_by_test_id("stDataFrame").first.locator("td").all_text_contents()
        return [cell for cell in cells if cell in ("Zoe", "Abe", "User1")]

    page = app.open().page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Type a table").click()
    app.settle()
    page.evaluate("navigator.clipboard.writeText('Zoe\\t1\\t2\\t3\\nAbe\\t4\\t\\t5')")
    click_cell(0, 4)
    page.keyboard.press("Control+v")
    app.settle()
    click_cell(0, 7)  # adds a row
    assert "Your table · 16 ratings · 5 users" in app.settle().go("Baselines").text
    app.go("Data")
    click_cell(2, 5)
    page.keyboard.press("2")
    page.locator(".gdg-input").wait_for()
    assert "Your table · 17 ratings" in app.go("Predict").text
    app.go("Data").reload().page.locator("td", has_text="Abe").wait_for(state="attached")
    assert names() == ["User1", "Zoe", "Abe"]
    page.get_by_test_id("stDataFrame").first.hover()
    assert page.get_by_role("button", name="Search").count() == 1
    assert not page.get_by_role("button", name="Download as CSV").count()


def test_on_a_phone_the_menu_closes_and_a_formula_fits(browser, server):
    with browser.new_context(viewport={"width": 390, "height": 800}) as phone:
        app = App(page := phone.new_page(), server).open("/similarity?data=textbook")
        page.get_by_test_id("stExpandSidebarButton").click()
        page.get_by_test_id("stSidebarNavLink").filter(has_text="Predict").click()
        app.see("The formula, with these numbers").settle()
        assert page.get_by_test_id("stExpandSidebarButton").is_visible()
        formula = page.locator(".katex-display").first
        assert formula.evaluate("frame => frame.scrollWidth - frame.clientWidth < 4")


def test_the_whole_grid_can_be_downloaded(app):
    with app.open("/similarity?data=textbook").page.expect_download() as download:
        app.page.get_by_role("button", name="Download the grid").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert lines[0] == "user,User1,User2,User3"
    assert lines[3].startswith("User3,0.5,0.866025")


def test_names_stay_text_in_charts(app):
    drawn = app.open().upload(FILES / "literal-names.csv").chart("The ratings, users by items")
    ticks = drawn.locator(".xtick").all_text_contents()
    assert {"M*A*S*H", "<b>Bold</b>", "[link](x)", "=1+1", "$5 or $6", "007", "7"} <= set(ticks)


def test_names_stay_text_in_messages(app):
    name = "*a* [b](c) $d$ <b>e</b> `f` :smile: :red[g] :material/home: a -> b -- www.h.org a@b.org"
    app.open(f"/predict?user={name}")
    assert name in app.text
    assert app.page.get_by_test_id("stAlert").locator("a").count() == 0
