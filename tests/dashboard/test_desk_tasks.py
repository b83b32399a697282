"""Whole pieces of work, as an assessor and an auditor do them in Chromium."""

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driver
from eddss_core.model.training import Training
from eddss_core.store import log, rollout, tables
from eddss_core.store.cases import open_claim
from eddss_core.store.market import state
from eddss_core.store.models import add_model
from eddss_core.store.queue import Query, queue
from eddss_core.store.strategies import save_strategy
from eddss_core.store.training import retrain
from eddss_core.strategy.routing import Capacity
from eddss_core.strategy.strategy import Strategy
from tests.dashboard.assessor import claim_on, clear_claim, press

pytestmark = [pytest.mark.browser, pytest.mark.long]


def enter(tab, label, text):
    with driver.rerun(tab):
        tab.get_by_label(label, exact=True).fill(text)
        tab.keyboard.press("Enter")


def test_an_assessor_clears_thirty_claims_and_explains_a_refusal_to_the_dealer(tab, server, market):
    rollout.change_settings(market, cleared=["vehicle_age_months", "odometer_km"])
    rows = queue(market, Query(order="age")).query(
        "parts_granted_prescribed == labor_granted_prescribed == 0"
    )
    refused = rows["id"][rows["polarised"].eq(False)].iloc[-1]

    driver.visit(tab, f"{server.url}/?claim={refused}")
    clear_claim(tab)
    driver.click(tab.get_by_role("button", name="Back to"))
    assert claim_on(tab) == refused
    driver.click(tab.get_by_text("Letter and report"))
    letter = tab.get_by_label("Text for the claimant")
    draft = letter.input_value()
    facts = open_claim(market, refused).snapshot.facts
    cited = {fact.column for fact in facts if f"- {fact}" in draft}
    assert "unable to grant" in draft and cited and cited <= {"vehicle_age_months", "odometer_km"}
    with driver.rerun(tab):
        letter.fill(f"{draft}\n\nKind regards")
        letter.blur()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download text").click()
    assert download.value.path().read_text("utf-8") == f"{draft}\n\nKind regards"

    driver.click(tab.get_by_text("Letter and report"))
    press(tab, "n")
    cleared = {refused, *(clear_claim(tab, refuse=number % 10 == 4) for number in range(29))}
    tab.get_by_role("heading", name="30 open claims").wait_for()
    assert set(queue(market, Query(status=tables.DECIDED))["id"]) == cleared


def test_an_auditor_finds_out_why_a_claim_was_decided_by_a_model_that_has_been_replaced(tab, server, market):
    half = save_strategy(market, "Half", Strategy(routing=Capacity(0.5)))
    promise = rollout.activate(market, strategy=half, reason="Approved by the board")
    snapshot = open_claim(market, queue(market, Query(route="automatic"))["id"][0], reserving=False).snapshot
    rollout.set_stage(market, "automation", "Pilot")

    # The new model cannot see the fact that mattered most, so it could not give the old explanation.
    effects = list(map(abs, snapshot.targets[0].contributions))
    strongest = snapshot.facts[effects.index(max(effects))]
    successor = retrain(market, training=Training(without_features=[strongest.column]))
    rollout.activate(market, model=add_model(market, successor))

    driver.visit(tab, server.url)
    driver.click(tab.get_by_role("link", name="Oversight"))
    driver.click(tab.get_by_role("tab", name="Audit log"))
    enter(tab, "Search the log", snapshot.claim_id)
    page = tab.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    for told in ("model 1, since replaced by model 2", "Approved by the board", "Pilot", promise.sentence):
        assert told in page
    assert log.in_words(snapshot.prescribed, state(market).schema) in page
    assert str(strongest) in page and snapshot.reason in page

    driver.click(tab.get_by_role("button", name="Verify"))
    expect(tab.get_by_text("entries are intact")).to_be_visible()
