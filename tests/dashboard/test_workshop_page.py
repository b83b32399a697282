import pytest

from benchmarks.browser import click, nudge, visit
from eddss_core.store.market import state
from tests.dashboard.specialist import Page, forbid_trees

# For each scene: its slider's name in the link, a value for it, and the figure that the takeaway must quote.
SCENES = {
    "Customer or cost": ("lean", 0.0, "Underpaid"),
    "Rounding habits": ("smoothing", 2.0, "Payout"),
    "Automation or risk": ("automate", 85, "Errors per 1,000"),
    "All or nothing": ("experts", (10, 80), "Grant 50 %"),
    "Two kinds of doubt": ("unfamiliar", 6, "Never seen"),
    "A set's promise": ("coverage", 70, "Coverage found"),
}


@pytest.fixture
def workshop(open_page, model, monkeypatch):
    """Opens the page with query parameters, on the tests' small model."""
    monkeypatch.setattr("pages.widgets.workshop.stage.sample_model", lambda: model)
    return lambda **link: Page(open_page("workshop", **link))


@pytest.mark.parametrize("scene", SCENES)
def test_a_slider_changes_the_takeaway_without_a_tree_and_stores_nothing(
    workshop, scene, market, monkeypatch
):
    page, (key, value, figure) = workshop(scene=scene), SCENES[scene]
    before, stored, slider = page.text, state(market), page.app.slider(key)
    forbid_trees(monkeypatch)
    for end in (slider.min, slider.max):
        page.set("slider", slider.label, (int(end),) * 2 if key == "experts" else type(value)(end))
    assert page.set("slider", slider.label, value).text != before
    assert page.widget("metric", figure).value.split()[0].lstrip("+") in page.text
    assert state(market) == stored


def test_the_second_controls_change_the_point(workshop):
    page = workshop(scene="Rounding habits")
    assert page.figure("Payout") > 0 > page.set("radio", "Direction", "Down").figure("Payout")
    page = workshop(scene="All or nothing")
    assert "Ordinal variance goes from **0.99** to" in page.text
    assert "Confidence stays at" in page.set("selectbox", "Compare entropy with", "Confidence").text
    page = workshop(scene="A set's promise")
    assert page.figure("Levels in a set") < page.set("toggle", "For each level", True).figure(
        "Levels in a set"
    )


@pytest.mark.parametrize(
    "link",
    [
        {"scene": "None such", "lean": "0.3"},
        {"lean": "99"},
        {"lean": "nan"},
        {"scene": "Rounding habits", "smoothing": "-1", "direction": "Sideways"},
        {"scene": "Automation or risk", "automate": "0"},
        {"scene": "All or nothing", "experts": ["80", "20"]},
        {"scene": "All or nothing", "experts": "20"},
        {"scene": "Two kinds of doubt", "unfamiliar": "2.5"},
    ],
)
def test_a_mistyped_link_still_opens_a_scene(workshop, link):
    page = workshop(**link)
    assert page.charts
    assert all(page.figure(metric.label) >= 0 for metric in page.app.metric)


@pytest.mark.long
@pytest.mark.browser
def test_a_host_runs_every_scene_on_one_screen_and_shares_its_link(server, tab, market):
    visit(tab, f"{server.url}/workshop")
    takeaway, stored = tab.locator(".st-key-takeaway"), state(market)
    for scene in reversed(SCENES):
        click(tab.get_by_text(scene, exact=True))
        before = takeaway.inner_text()
        nudge(tab, "", "Home" if scene == "All or nothing" else "End")
        said = takeaway.inner_text()
        assert said != before
        assert tab.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
        visit(tab, tab.url)
        assert takeaway.inner_text() == said
    assert state(market) == stored
