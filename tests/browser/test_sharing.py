from tests.browser.driver import App
from tests.tables import FILES


def test_an_upload_outlasts_a_reload_and_is_shared_by_its_link_until_forgotten(app, browser):
    app.open().upload(FILES / "clean.csv").go("Predict").choose("Method to explain", "user-knn")
    app.page.get_by_role("slider").first.press("Home")
    seen = app.see("user-knn:k=1").settle().text
    link = app.page.url.removeprefix(app.address)
    assert app.open(link).text == seen

    with browser.new_context(viewport=app.page.viewport_size) as elsewhere:
        other = App(elsewhere.new_page(), app.address)
        assert "clean.csv" not in other.open().text
        assert other.open(link).text == seen
        assert "How clean.csv was read" in other.go("Data").text

        app.page.get_by_role("button", name="Forget my data").click()
        assert "MovieLens sample" in app.see("Your data is forgotten").settle().text
        assert "This link has expired" in other.open(link).text
        assert "MovieLens" not in other.text
        other.page.get_by_role("button", name="Start again").click()
        other.see("MovieLens sample")


def test_back_undoes_a_choice(app):
    app.open("/predict?data=textbook").choose("Method to explain", "user-knn")
    assert "method=user-knn" in app.page.url
    app.page.go_back()
    explained = app.settle().page.get_by_role("combobox", name="Method to explain")
    assert explained.input_value() == "adjusted-average"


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


def test_a_typed_table_outlasts_a_reload(app):
    app.open().page.get_by_text("Type a table").click()
    link = app.settle().page.url.removeprefix(app.address)
    assert app.open(link).page.get_by_test_id("stDataFrame").count() == 1
    assert app.page.url.endswith(link)
    assert "Your table · 11 ratings" in app.go("Predict").text
