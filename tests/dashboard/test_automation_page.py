import re
from dataclasses import replace

import pytest

from benchmarks.browser import click, rerun, visit
from eddss_core import Strategy
from eddss_core.locations import DASHBOARD
from eddss_core.store.market import state
from eddss_core.store.models import get_model
from eddss_core.store.rollout import activate
from eddss_core.store.strategies import save_strategy
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.routing import DOUBTS, Certified, Layered
from tests.dashboard.specialist import LEAN, LIMIT, Page, forbid_trees, loans_market

RULE = "Which claims to automate"
SLIDERS = {"certified": 4, "threshold": 3, "capacity": 3, "review_cost": 4, "set_size": 3}


@pytest.fixture
def page(open_page):
    return Page(open_page("automation"))


@pytest.fixture
def loans_page(open_page, market):
    loans_market(market)
    return Page(open_page("automation", market="Loans"))


def marks(page):
    """The points that are marked on the curve, by the first word of their names."""
    return {mark["name"].split()[0]: (mark["x"][0], mark["y"][0]) for mark in page.charts[0]["data"][1:]}


def go_to(page, name):
    page.app.switch_page(f"{DASHBOARD}/pages/{name}.py")
    return Page(page.app).run()


@pytest.mark.parametrize("which", ["page", "loans_page"])
def test_every_rule_and_its_sliders_work_without_a_tree(which, request, monkeypatch):
    page = request.getfixturevalue(which)
    forbid_trees(monkeypatch)
    for rule, sliders in SLIDERS.items():
        assert len(page.set("selectbox", RULE, rule).move_every_slider()) == sliders
        assert page.draft.routing.rule == rule
    page.open("Plausible levels").set("radio", "Kind of set", "contiguous").move_every_slider()
    page.set("toggle", "Keep the promise for each level", True).set("segmented_control", "View", "By level")
    assert (page.draft.set_score, page.draft.set_by_level) == ("contiguous", True)
    assert "0.0 % skip one" in page.text


def test_the_marked_point_is_the_figures_under_every_measure(page):
    page.set("selectbox", RULE, "capacity")
    for measure in DOUBTS:
        share, agreement = marks(page.set("selectbox", "Measure doubt by", measure))["Chosen"]
        shown = page.figure("Could be automated"), page.figure("Agreement on those")
        assert (100 * share, 100 * agreement) == pytest.approx(shown, abs=0.051)


def test_a_looser_limit_certifies_more_and_stays_an_estimate_until_activation(page, market):
    strict = page.set("slider", LIMIT, 8.0).figure("Could be automated")
    assert 0 < strict < page.set("slider", LIMIT, 15.0).figure("Could be automated")
    assert marks(page)["Certified"] == marks(page)["Chosen"]
    assert "Estimate, until activation" in page.text
    page.press("Activate…").press("Activate")
    assert "at most 15 % of those differ" in state(market).promise.sentence
    assert f"**Certificate.** {state(market).promise.sentence}" in page.text


def test_the_active_strategy_is_shown_by_its_certificate_and_not_by_the_estimate(open_page, market, model):
    activate(market, strategy=save_strategy(market, "Loose", Strategy(routing=Certified(0.1))))
    page = Page(open_page("automation"))
    routes = decide(
        replace(model.tuning, tuning=model.tuning, calibration=model.calibration), state(market).strategy
    )
    assert marks(page)["Certified"][0] == pytest.approx(routes.automatic.mean())
    assert re.search(
        r"certified to automate about (\d+ %).*Certificate.*About \1 of claims", page.text, re.DOTALL
    )


def test_savings_follow_the_time_and_price_of_a_review(loans_page):
    page = loans_page.set("selectbox", RULE, "capacity").set("segmented_control", "View", "Money saved")
    page.set("slider", "Share of claims to automate", 40.0).set("number_input", "Minutes for a review", 30.0)
    assert "saves 200 review hours, worth 4,000" in page.set("number_input", "Price of a review", 10.0).text
    errors = 400 * (1 - page.figure("Agreement on those") / 100)
    page.set("number_input", "Cost of an error, beyond any payout", 20.0)
    assert marks(page)["Chosen"][1] == pytest.approx(4000 - 20 * errors, abs=5)
    chart = page.set("segmented_control", "View", "Mean error").charts[0]
    assert chart["layout"]["yaxis"]["title"]["text"] == "Mean error (steps)"


def test_abstentions_add_up_to_the_claims_that_are_not_automatic(page):
    page.set("selectbox", RULE, "capacity").set("segmented_control", "View", "Sent to people")
    assert sum(int(bars["name"].split("(")[1][:-1]) for bars in page.charts[0]["data"]) == 450 / 2


def test_deferring_needs_reviewed_decisions(page, monkeypatch):
    forbid_trees(monkeypatch)
    before = page.set("selectbox", RULE, "defer").figure("Could be automated")
    assert (
        page.set("slider", "Share of claims that people can review", 0.0).figure("Could be automated")
        >= before
    )
    assert page.draft.routing.capacity == 0


def test_a_rule_that_the_claims_cannot_support_is_refused(loans_page):
    assert "deferring needs 30 held-out claims" in loans_page.set("selectbox", RULE, "defer").text
    assert loans_page.widget("selectbox", RULE).value == "certified"


def test_only_the_costs_refit_the_hierarchical_engine(loans_page, monkeypatch):
    page = loans_page.open("Engine").set("radio", "Engine", True)
    neutral = page.figure("Mean level")
    assert page.draft.routing == Layered()
    assert page.set("slider", LEAN, 2.0).figure("Mean level") > neutral

    forbid_trees(monkeypatch)
    assert page.set("slider", LEAN, 0.0).figure("Mean level") == neutral
    assert len(page.open("Rule").move_every_slider()) == 6
    assert (
        page.set("selectbox", RULE, "certified").open("Engine").press("Use its own rule").draft.routing
        == Layered()
    )
    assert page.set("radio", "Engine", False).draft.routing.rule == "certified"


def test_the_hierarchical_engine_keeps_the_last_costs_that_it_can_learn(loans_page):
    page = go_to(loans_page.open("Engine").set("radio", "Engine", True), "strategy")
    page.set("toggle", "A slider for each cost", True).set("slider", "A step too high", 0.0)
    assert "needs costs that tell apart" in page.text
    assert page.draft.costs == "neutral"
    assert not page.open("Automation").app.slider
    assert "First activate or discard" in page.open("Retrain").text


def test_a_goal_reports_what_the_refitted_model_does(loans_page):
    before = loans_page.figure("Mean level")
    page = go_to(loans_page.open("Engine").set("radio", "Engine", True), "strategy")
    reported = re.search(r"mean level by ([-+]?[\d.]+) %", page.open("Goal").press("Find the settings").text)
    assert float(reported[1]) == pytest.approx(100 * (page.figure("Mean level") / before - 1), abs=0.3)


def test_the_hierarchical_engine_is_previewed_and_activated_with_explanations_and_sets(page, market, claims):
    page.open("Engine").set("radio", "Engine", True)
    claim = claims["claim_no"].iloc[-1]  # The first open one is a blind check.
    page.app.query_params.update(claim=claim, preview="true")
    review = go_to(page, "review")
    assert "This is your draft" in review.text
    assert "Speaks" in "".join(card.proto.body for card in review.app.get("html"))
    assert review.set("pills", "Details", "How sure").charts

    go_to(page, "automation").press("Activate…").press("Activate")
    assert is_hierarchical(get_model(market).tuning)
    assert state(market).strategy.routing == Layered()
    page.app.query_params = {"claim": claim}
    assert go_to(page, "review").set("pills", "Details", "How sure").charts
    assert not page.app.error


@pytest.mark.long
@pytest.mark.browser
def test_a_click_on_the_front_picks_its_settings(server, tab):
    visit(tab, f"{server.url}/automation")
    click(tab.get_by_role("radio", name="Engine"))
    click(tab.get_by_text("Hierarchical", exact=True))
    dots = tab.locator(".st-key-front .scatter").first.locator(".point")
    for dot, shares in ((dots.last, range(85, 101)), (dots.first, range(20))):
        box = dot.bounding_box()
        tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
        tab.locator(".hovertext").wait_for()
        with rerun(tab):
            tab.mouse.down()
            tab.mouse.up()
        assert float(tab.get_by_test_id("stMetricValue").nth(4).inner_text().split()[0]) // 1 in shares
