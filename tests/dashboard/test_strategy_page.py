import pytest

from benchmarks.browser import click, nudge, visit
from eddss_core import Strategy
from eddss_core.plain import to_toml
from eddss_core.store.market import state
from eddss_core.store.strategies import list_strategies
from eddss_core.strategy.costs import Lean
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import Threshold

LEAN = "Cost-oriented ↔ customer-friendly"


class Page:
    """The Strategy page, used by its labels."""

    def __init__(self, app):
        self.app, self.part = app, "Costs"

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label == label)

    def run(self):
        self.app.session_state["strategy part"] = self.part
        assert not self.app.run().exception
        return self

    def open(self, part):
        self.part = part
        return self.run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.widget("button", label).click()
        return self.run()

    def figure(self, label):
        return float("".join(c for c in self.widget("metric", label).value if c in "0123456789."))

    @property
    def draft(self):
        return self.app.session_state["drafts"]["North"].strategy


@pytest.fixture
def page(open_page):
    return Page(open_page("strategy"))


def test_sliders_move_the_figures_without_running_a_tree(page, monkeypatch):
    monkeypatch.setattr("eddss_core.model.trees.Trees.predict", None)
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


@pytest.mark.long
def test_retraining_is_shown_beside_the_live_figures(page, market):
    page.open("Smoothing").set("selectbox", "Smoothing", "cautious").open("Retrain").press("Retrain")
    assert page.app.table[0].value.columns.tolist() == ["Live", "Retrained"]
    page.set("radio", "Train a second model to", "Smooth by age").press("Retrain")
    page.press("Use this model in the draft").press("Activate…").press("Activate")
    assert state(market).model_number == 2


@pytest.mark.browser
def test_a_slider_changes_the_figures_and_the_draft_outlives_a_page_switch(server, tab):
    visit(tab, f"{server.url}/strategy")
    payout = tab.get_by_test_id("stMetricValue").first
    before = payout.inner_text()
    nudge(tab, LEAN, "End")
    after = payout.inner_text()
    assert after != before
    click(tab.get_by_role("button", name="Preview in Review"))
    tab.get_by_text("This is your draft").wait_for()
    click(tab.get_by_role("link", name="Strategy"))
    assert (payout.inner_text(), tab.get_by_role("slider", name=LEAN).input_value()) == (after, "4")
