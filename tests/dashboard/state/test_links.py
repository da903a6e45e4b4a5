"""The address, the operator's settings, and data that has gone."""

import gc
import weakref

import pytest

import recengine as rec
from dashboard.navigation import PAGES
from dashboard.server import datasets
from dashboard.server.upload_store import UPLOADS
from dashboard.server.uploads import File, Request, limits_for
from recengine.commands.app import local_environment
from recengine.dataset import summaries
from recengine.reading.limits import LIMITS
from recengine.runtime import app_settings
from recengine.runtime.app_settings import Settings
from tests.dashboard.test_pages import address, numbers, rerun, visit
from tests.tables import FILES, random_frame, random_ratings

LINKS = {
    "baselines": {"show": "Worst", "damping": "3"},
    "similarity": {"compare": "item", "item": "ItemB", "measure": "msd", "with": "ItemD"},
    "predict": {"method": "item-knn:k=1", "named": "nearest~item-knn:k=1", "clip": "false"},
    "recommend": {"lists": "For everyone", "method": "popular", "n": "2", "min_ratings": "2"},
    "evaluate": {"methods": ["bias", "item-knn:k=2"], "seed": "7", "tab": "Take it away"},
}


def shown(app):
    kinds = ("markdown", "caption", "metric", "selectbox", "slider", "toggle", "code", "latex")
    return [each.value for kind in kinds for each in getattr(app, kind)]


@pytest.mark.parametrize("page", LINKS)
def test_a_copied_link_opens_the_same_view(page):
    first = visit(page, data="textbook", **LINKS[page])
    assert not first.error
    assert shown(first) != shown(visit(page, data="textbook"))
    for name, value in LINKS[page].items():
        assert address(first)[name] == (value if isinstance(value, list) else [value])
    assert shown(visit(page, **address(first))) == shown(first)


def test_a_click_goes_into_the_address_with_the_upload():
    first = visit("predict", random_ratings(3, users=60))
    first = rerun(first.slider(key="explained-slider-item-knn-k").set_value(2))
    second = visit("predict", **address(first))
    assert "item-knn:k=2" in numbers(second)
    assert numbers(second) == numbers(first)
    assert any("Someone shared this data" in each.value for each in second.caption)
    assert "Forget my data" not in [each.label for each in second.button]


@pytest.mark.parametrize(
    ("link", "tile"),
    [
        ({"parameters": "item-knn:k=1"}, "item-knn:k=1"),
        ({"method": "user-knn", "parameters": "user-knn:k=2"}, "user-knn:k=2"),
        ({"method": "global-mean", "parameters": "global-mean:damping=5"}, "global-mean"),
    ],
)
def test_links_of_the_first_release_show_what_they_did(link, tile):
    app = visit("predict", data="textbook", **link)
    assert not app.error
    assert tile in numbers(app)


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("baselines", {"damping": "-1"}),
        ("similarity", {"measure": "nearness"}),
        ("predict", {"method": "item-knn:k=0", "clip": "perhaps"}),
        ("recommend", {"methods": ["bias", "popular", "ease", "ials"]}),
        ("evaluate", {"test_share": "0.9", "liked": "nan", "methods": "bias"}),
    ],
)
def test_a_mistake_in_a_link_is_told_and_the_page_still_works(page, link):
    app = visit(page, data="textbook", **link)
    assert len(app.error) == 1
    assert app.title[0].value == page.capitalize()


@pytest.mark.parametrize("page", PAGES)
def test_a_forgotten_upload_shows_no_other_data_in_its_place(page):
    owner = visit("baselines", random_ratings(4))
    link = address(owner)
    rerun(next(each for each in owner.button if each.label == "Forget my data").click())
    assert address(owner)["data"] == ["movielens"]
    app = visit(page, **link)
    assert app.title[0].value == "This link has expired"
    assert not app.metric
    assert not app.get("plotly_chart")
    assert address(rerun(app))["data"] == link["data"]


def test_the_app_opens_with_the_operators_data(monkeypatch):
    monkeypatch.setenv("RECENGINE_DATA", str(FILES / "missing.csv"))
    datasets.public.clear()
    error = visit("predict").error[0].value
    assert "log says why" in error
    assert "missing" not in error
    monkeypatch.setenv("RECENGINE_DATA", str(FILES / "clean.csv"))
    monkeypatch.setenv("RECENGINE_TITLE", "Film club")
    assert "Film club · 75 ratings" in visit("predict").caption[0].value
    datasets.public.clear()


def test_an_upload_past_the_operators_limit_is_refused(monkeypatch):
    rows = "user,item,rating\n" + "".join(f"u{n % 20},i{n // 20},{n % 5 + 1}\n" for n in range(200))
    request = Request(File("1", "a.csv", rows.encode()))
    assert len(request.read().ratings) == 200
    monkeypatch.setenv("RECENGINE_MAX_RATINGS", "150")
    assert "the limit is 150 rows" in str(request.read().error)


def test_a_mistaken_setting_is_named(monkeypatch):
    monkeypatch.setenv("RECENGINE_MEMORY_MB", "1 GB")
    with pytest.raises(rec.InputError, match=r'memory_mb .* whole number .* not "1 GB"'):
        Settings.from_environment()


def test_ones_own_computer_has_the_readers_full_limits(monkeypatch):
    for name, value in local_environment().items():
        monkeypatch.setenv(name, value)
    assert limits_for(LIMITS.file_megabytes) == LIMITS


def test_an_open_tab_does_not_keep_an_upload_that_has_gone():
    app = visit("data")
    state = app.session_state["view"]
    rows = random_frame(5, users=300).to_csv(index=False).encode()
    state.uploads.pending = Request(File("an id", "a.csv", rows))
    rerun(app)
    gone = [weakref.ref(each) for each in (state.dataset.request.file, state.ratings.users)]
    rerun(app.switch_page("pages/similarity.py"))
    UPLOADS.forget(state.visitor)
    assert rerun(app).title[0].value == "This link has expired"
    gc.collect()
    assert [each() for each in gone] == [None, None]


def test_a_failure_on_a_visitors_data_is_logged_without_its_words(monkeypatch, capfd):
    monkeypatch.setattr(summaries, "items_by_mean", lambda *_, **__: {}["a private title".upper()])
    app = visit("data", random_ratings(91)).switch_page("pages/baselines.py").run()
    logged = "".join(capfd.readouterr())
    assert app.exception
    assert "KeyError, on a visitor's own data" in logged
    assert "A PRIVATE TITLE" not in logged


@pytest.mark.parametrize(("memory", "budget"), [(690, 190), (1_000, 320), (64_000, 320)])
def test_a_hosts_budget_leaves_room_for_the_program(monkeypatch, memory, budget):
    monkeypatch.setattr(app_settings, "memory", lambda: memory * 10**6)
    assert app_settings._budget.__wrapped__() == budget
