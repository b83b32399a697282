from datetime import date

import pandas as pd
import pytest

from benchmarks.browser import click, nudge, rerun, visit
from eddss_core import Schema, Strategy, Target
from eddss_core.plain import to_toml
from eddss_core.store.founding import create_market
from eddss_core.store.market import state
from eddss_core.store.models import get_model, model_history
from eddss_core.store.strategies import list_strategies
from eddss_core.strategy.costs import Asymmetric, Lean
from eddss_core.strategy.describing import PRESETS, SHAPES
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import Layered, Threshold
from pages.widgets.session import Draft
from tests.dashboard.specialist import LEAN, Page, forbid_trees, loans, loans_market


@pytest.fixture
def page(open_page):
    return Page(open_page("strategy"))


def test_sliders_move_the_figures_without_running_a_tree(page, monkeypatch):
    forbid_trees(monkeypatch)
    before = page.figure("Payout")
    assert page.set("slider", LEAN, -1.0).figure("Payout") < before
    assert page.draft == Strategy(costs="cost_oriented")
    assert page.press("Discard").figure("Payout") == before
    assert page.widget("slider", LEAN).value == 0

    generous = page.open("Smoothing").set("selectbox", "Smoothing", "generous").figure("Payout")
    assert before < page.set("slider", "Strength", 0.5).figure("Payout") < generous

    strict = (
        page.open("Automation")
        .set("radio", "Send claims to a person by", "threshold")
        .figure("Could be automated")
    )
    loose = page.set("slider", "Rejection threshold", 40.0).figure("Could be automated")
    assert page.draft.routing == Threshold(0.4)
    assert strict < loose
    assert page.set("slider", "Set coverage", 50.0).figure("Could be automated") < loose


def test_an_impossible_setting_keeps_the_last_good_one(page):
    page.set("toggle", "A slider for each cost", True)
    *first, last = [slider.label for slider in page.app.slider][:7]
    for label in first:
        page.set("slider", label, 0.0)
    good = page.draft
    assert "every cost is zero" in page.set("slider", last, 0.0).app.error[0].value
    assert (page.draft, page.widget("slider", last).value) == (good, 5)


@pytest.mark.parametrize(
    ("cost", "message"), [(40.0, None), (-3.0, "row 1, column 11 must be a number from 0")]
)
def test_the_whole_matrix_is_edited(page, monkeypatch, cost, message):
    monkeypatch.setattr("streamlit.data_editor", lambda cells, **_: cells.replace({"10": {10.0: cost}}))
    page.press("Edit the whole matrix…").widget("button", "Edit the whole matrix…").click()
    page.press("Use these costs")
    if message:
        assert message in page.text
        assert page.widget("button", "Discard").disabled
    else:
        assert (page.draft.costs[0][-1], page.draft.costs[-1][0]) == (40, 10)


def test_a_draft_that_no_longer_fits_the_model_can_be_discarded(page):
    page.app.session_state["drafts"] = {"North": Draft(Strategy(routing=Layered()))}
    assert "needs the hierarchical engine" in page.run().text
    assert "The active strategy pays" in page.press("Discard the draft").text


def test_a_relation_is_set_level_by_level(page):
    page.open("Smoothing").set("selectbox", "Smoothing", "own").set("selectbox", "Level", 5)
    page.set("slider", "Gives away", 40.0).set("slider", "Of that, downwards", 100.0)
    assert (page.draft.smoothing.alpha[4:7], page.draft.smoothing.down[5]) == ((0, 0.4, 0), 1)


def test_a_guardrail_is_built_in_a_form_and_removed(page, model):
    page.open("Guardrails").set("number_input", "Value", 100_000.0).press("Add guardrail")
    assert page.draft.guardrails == (Guardrail([Condition("odometer_km", above=100_000)], at_most=50),)
    touched = (model.tuning.fields["odometer_km"] > 100_000).sum()
    assert any(f"Touches {touched} of 450" in text.value for text in page.app.markdown)
    assert page.press("Remove").widget("button", "Discard").disabled


def test_a_goal_is_met_compared_and_activated(page, market):
    before = page.figure("Payout")
    assert 0.9 < page.open("Goal").press("Find the settings").figure("Payout") / before <= 0.95
    draft = page.draft
    assert "Costs" in page.press("Activate…").app.table[0].value.index
    assert state(market).strategy == Strategy()
    page.widget("text_input", "Name").set_value("Thrifty")
    page.press("Activate")
    assert (state(market).strategy_name, state(market).strategy) == ("Thrifty", draft)
    assert "is active" in page.app.success[0].value


def test_files_are_imported_saved_and_compared(page, market):
    def upload(text):
        return page.set(
            "file_uploader", "Import a strategy into the draft", ("s.toml", text.encode(), "text/plain")
        )

    strategy = Strategy(costs=Lean(2), set_coverage=0.999)
    page.open("Saved")
    assert upload(to_toml(strategy)).draft == strategy
    assert "is for 2 levels" in upload("smoothing = { alpha = [0, 0.2], down = [1, 1] }").app.error[0].value
    page.widget("text_input", "Save the draft as").set_value("Kind")
    page.press("Save")
    assert (list_strategies(market)[0].name, list_strategies(market)[0].strategy) == ("Kind", strategy)
    assert page.app.table[0].value.loc["Payout", "Kind"].count("±") == 1
    assert page.open("Automation").widget("slider", "Set coverage").value == 99.9


def test_every_preset_shape_and_slider_works_without_a_tree(page, monkeypatch):
    forbid_trees(monkeypatch)
    for preset in PRESETS:
        assert page.set("selectbox", "Preset", preset).widget("selectbox", "Preset").value == preset
    assert len(page.set("selectbox", "Preset", "exact").move_every_slider()) == 2
    assert len(page.set("toggle", "A slider for each cost", True).move_every_slider()) == 7
    page.open("Smoothing")
    for shape in SHAPES:
        assert page.set("selectbox", "Smoothing", shape).draft.smoothing == shape
    assert page.move_every_slider() == ["Strength"]
    assert len(page.open("Automation").move_every_slider()) == 2


def test_the_views_show_the_same_claims(page):
    page.set("slider", LEAN, 2.0).set("segmented_control", "Decision", "labor_granted")
    assert sum(map(int, page.charts[0]["data"][1]["text"])) == 450
    spread = page.set("segmented_control", "View", "Spread").charts[0]
    assert [bars["name"] for bars in spread["data"]] == ["Experts", "Active", "Draft"]
    changed = page.set("segmented_control", "View", "Changed claims").app.dataframe[0].value
    drafted = page.figure("Payout")
    assert changed["Payout"].sum() == pytest.approx(drafted - page.press("Discard").figure("Payout"), abs=1)


def test_a_text_scale_is_tuned_in_steps_and_without_money(open_page, market):
    loans_market(market)
    page = Page(open_page("strategy", market="Loans"))
    before = page.figure("Mean level")
    page.set("toggle", "A slider for each cost", True).set("slider", "A step too high", 8.0)
    assert page.draft.costs == Asymmetric(too_low=1, too_high=8)
    assert page.figure("Mean level") < before
    assert 0.85 < page.open("Goal").press("Find the settings").figure("Mean level") / before <= 0.951
    page.open("Guardrails").set("selectbox", "If", "purpose").set("multiselect", "Values", ["travel"])
    assert "If Purpose is travel: at most good" in page.press("Add guardrail").text
    assert "pay" not in page.text.lower()


def test_a_small_market_with_two_levels_and_no_claim_date(open_page, market):
    claims = loans(120, 0).assign(founded=pd.date_range("2020-01-01", periods=120))
    claims.loc[::3, "founded"] = None
    claims["grade"] = 100 * claims["grade"].isin(["good", "prime"])
    small = create_market(
        market.workspace, market.user, "Small", claims, Schema(targets=[Target("grade", [0, 100])])
    )
    page = Page(open_page("strategy", market="Small")).set("toggle", "A slider for each cost", True)
    assert page.move_every_slider() == ["All paid, none due", "None paid, all due"]
    page.open("Guardrails").set("selectbox", "If", "founded").set("date_input", "Date", date(2020, 3, 1))
    assert "If Founded is after 2020-03-01: at most 100 %" in page.press("Add guardrail").text
    blank = get_model(small).tuning.fields["founded"].isna().sum()
    assert f"missing on {blank} claims" in page.text


def test_an_absurd_amount_is_pointed_out_and_left_out(open_page, market, claims, schema):
    odd = claims.iloc[:1000].copy()
    ordinary = create_market(market.workspace, market.user, "Ordinary", odd, schema)
    history = model_history(ordinary, 1)
    odd.loc[odd[schema.id] == history.index[history["part"] == "tuning"][0], "parts_cost"] = 3e12
    create_market(market.workspace, market.user, "Odd", odd, schema)
    page = Page(open_page("strategy", market="Odd"))
    assert "1 absurd amount, up to 3,000,000,000,000" in page.text
    assert page.set("slider", LEAN, 4.0).figure("Payout") < claims["total_cost"].iloc[:1000].sum()


@pytest.mark.long
def test_retraining_is_shown_beside_the_live_figures(page, market):
    page.open("Smoothing").set("selectbox", "Smoothing", "cautious").open("Retrain").press("Retrain")
    assert page.app.table[0].value.columns.tolist() == ["Live", "Retrained"]
    page.set("radio", "Train a second model to", "Smooth by age").press("Retrain")
    page.press("Use this model in the draft").press("Activate…").press("Activate")
    assert state(market).model_number == 2


@pytest.mark.browser
def test_a_slider_changes_the_figures_and_the_draft_outlives_a_page_switch(server, tab, market):
    loans_market(market)  # It comes first in the list, and the link must win over it throughout.
    visit(tab, f"{server.url}/strategy?market=North")
    payout = tab.get_by_test_id("stMetricValue").first
    before = payout.inner_text()
    nudge(tab, LEAN, "End")
    after = payout.inner_text()
    assert after != before
    click(tab.get_by_role("link", name="Automation"))
    assert "market=North" in tab.url
    tab.get_by_role("button", name="Preview in Review").click()
    tab.get_by_text("This is your draft").wait_for()
    tab.get_by_role("link", name="Strategy").click()
    tab.get_by_role("slider", name=LEAN).wait_for()
    assert (payout.inner_text(), tab.get_by_role("slider", name=LEAN).input_value()) == (after, "4")


@pytest.mark.long
@pytest.mark.browser
def test_a_changed_claim_opens_in_review_with_the_guardrail_that_changed_it(server, tab):
    visit(tab, f"{server.url}/strategy")
    click(tab.get_by_role("radio", name="Guardrails"))
    with rerun(tab):
        tab.get_by_role("spinbutton", name="Value").fill("1000")
        tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Add guardrail").click()
    tab.get_by_role("button", name="Remove").wait_for()
    click(tab.get_by_text("Changed claims"))
    grid = tab.get_by_test_id("stDataFrame")
    grid.locator("canvas").first.wait_for()
    grid.hover(position={"x": 40, "y": 50})
    grid.click(position={"x": 42, "y": 52}, delay=100)
    tab.get_by_text("This is your draft").wait_for()
    tab.get_by_text("is over 1000: at most 50 %").first.wait_for()
    assert "claim=GW-" in tab.url
