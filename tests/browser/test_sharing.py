from tests.browser.driver import App
from tests.tables import FILES


def test_a_link_lets_others_look_and_the_owners_browser_forgets_all_its_uploads(app, browser):
    def figures(app):
        return app.page.get_by_test_id("stMetric").all_inner_texts()

    app.open().upload(FILES / "clean.csv").go("Predict").pick("Method to explain", "user-knn")
    app.page.get_by_role("slider").first.press("Home")
    seen, link = figures(app.see("user-knn:k=1").settle()), app.link
    assert figures(app.reload()) == seen

    with browser.new_context(viewport=app.page.viewport_size) as elsewhere:
        other = App(elsewhere.new_page(), app.address)
        assert "clean.csv" not in other.open().text
        assert figures(other.open(link)) == seen
        assert "How clean.csv was read" in other.go("Data").text
        assert "Forget my data" not in other.text

        app.open("/?data=textbook").page.get_by_role("radio", name="clean.csv").click()
        app.see("How clean.csv was read").reload().upload(FILES / "votes.csv")
        app.see("How votes.csv was read").settle().press("Forget my data")
        assert "MovieLens sample" in app.see("Your data is forgotten").settle().text
        assert "This link has expired" in other.open(link).text
        assert "MovieLens" not in other.text
        other.press("Start again").see("MovieLens sample")


def test_back_undoes_a_choice(app):
    app.open("/predict?data=textbook").pick("Method to explain", "user-knn")
    assert "method=user-knn" in app.page.url
    app.page.go_back()
    assert app.settle().picked("Method to explain") == "adjusted-average"


def test_names_stay_text_on_every_page(app):
    names = ["M*A*S*H", "<b>Bold</b>", "[link](x)", "=1+1", "$5 or $6", "NA", "007"]
    app.open().upload(FILES / "literal-names.csv").go("Baselines")
    assert set(names) <= set(app.page.locator("td").all_text_contents())
    app.go("Similarity").page.get_by_role("radio", name="Items").click()
    grid = app.settle().chart("The similarity of each pair")
    assert set(names) <= set(grid.locator(".ytick").all_text_contents())
    for name in names[:5]:
        assert f"Compare {name} with" in app.choose("Item", name).text
    filled = app.go("Predict").chart("Every rating, given or predicted")
    assert set(names) <= set(filled.locator(".xtick").all_text_contents())
    app.open(app.page.url.removeprefix(app.address))
    assert app.page.get_by_role("combobox", name="Item").first.input_value().startswith(names[4])
