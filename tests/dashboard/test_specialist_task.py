"""A specialist's piece of work from start to end, in Chromium."""

import pytest

from benchmarks import browser as driver
from eddss_core import Certified, Strategy
from eddss_core.store.founding import SAMPLE
from eddss_core.store.market import Market, User, state
from eddss_core.store.models import get_model
from eddss_core.store.workspace import Workspace
from eddss_core.strategy.outcomes import outcome
from tests.dashboard.specialist import GRADES, LIMIT, fit_upload, loans


@pytest.mark.long
@pytest.mark.browser
def test_a_specialist_loads_loans_then_cuts_the_samples_payout_and_certifies_automation(tab, tmp_path):
    def open_page(name):
        driver.click(tab.get_by_role("link", name=name))

    loans().to_csv(tmp_path / "loans.csv", index=False)
    with driver.dashboard(tmp_path / "workspace") as server:
        fit_upload(tab, server.url, tmp_path / "loans.csv", "Grade", GRADES)
        tab.get_by_text("Points towards").first.wait_for()
        open_page("Strategy")
        tab.get_by_text("Mean level").wait_for()

        tab.locator(".st-key-account button").first.click()
        tab.get_by_role("combobox", name="Market").click()
        driver.click(tab.get_by_role("option", name=SAMPLE))
        tab.get_by_role("heading", name="The active strategy pays").click()
        driver.click(tab.get_by_role("radio", name="Goal"))
        driver.click(tab.get_by_role("button", name="Find the settings"))
        tab.get_by_text("The draft now changes the payout by -5").wait_for()
        open_page("Automation")
        assert tab.get_by_role("slider", name=LIMIT).input_value() == "2"
        driver.click(tab.get_by_role("button", name="Activate…"))
        tab.get_by_role("textbox", name="Name", exact=True).fill("Thrifty")
        tab.get_by_role("button", name="Activate", exact=True).click()
        tab.get_by_role("heading", name="certified to automate").wait_for()
        assert "Traceback" not in server.log.read_text()

    workspace = Workspace(tmp_path / "workspace")
    market = Market(workspace, SAMPLE, User("Tester"))
    active, held_out = state(market), get_model(market).tuning
    workspace.close()
    assert (active.strategy_name, active.strategy.routing) == ("Thrifty", Certified(0.02))
    assert "at most 2 % of those differ" in active.promise.sentence
    assert 0.94 < outcome(held_out, active.strategy).spending / outcome(held_out, Strategy()).spending <= 0.95
