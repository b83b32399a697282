from dataclasses import replace

import pytest

from benchmarks import browser as driver
from eddss_core.store import deciding, log, rollout, tables
from eddss_core.store.cases import open_claim
from eddss_core.store.market import User
from eddss_core.store.queue import Query, counts, queue
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.strategy import Strategy
from pages.widgets.review.queue import ROWS
from pages.widgets.session import Draft
from tests.dashboard.assessor import claim_on, clear_claim, press
from tests.dashboard.elements import button, labelled


def labels(app):
    return {found.label for found in app.button}


def text(app):
    return " ".join(element.proto.body for element in app.get("html"))


def fill(app, parts, labor, reason=""):
    for name, level in {"Parts": parts, "Labor": labor}.items():
        labelled(app.selectbox, name).set_value(level)
    labelled(app.text_input, "Reason").set_value(reason)


@pytest.fixture
def granted(market):
    """An open claim whose prescription is everything, and on which experts are not split."""
    rows = queue(market)
    full = (rows["parts_granted_prescribed"] == 100) & (rows["labor_granted_prescribed"] == 100)
    return rows["id"][full & rows["polarised"].eq(False)].iloc[0]


def test_the_open_claim_follows_a_change_of_name(open_page, market, granted):
    app = open_page(claim=granted)
    labelled(app.text_input, "Your name").set_value("Assessor").run()
    assert open_claim(market, granted, reserving=False).reserved_by == "Assessor"


def test_accepting_records_the_prescription_and_opens_another_claim(open_page, market, granted):
    app = button(open_page(claim=granted), "Accept").click().run()
    decision = open_claim(market, granted).decision
    assert (decision.who, decision.levels) == ("Tester", {"parts_granted": 100, "labor_granted": 100})
    assert app.query_params["claim"] not in (granted, [granted])
    assert app.header[0].value == "59 open claims"


def test_whoever_may_not_decide_a_claim_is_offered_no_button(open_page, granted, monkeypatch):
    monkeypatch.setattr("eddss_core.store.market.roles", lambda market: frozenset({"specialist"}))
    app = open_page(claim=granted)
    assert "Escalate" in labels(app) and "Accept" not in labels(app)
    assert "Deciding this claim takes the role assessor." in [caption.value for caption in app.caption]


def test_an_override_needs_a_reason_and_keeps_what_was_entered(open_page, market, granted):
    app = button(open_page(claim=granted), "Override").click().run()
    fill(app, 50, 30)
    button(app, "Record").click().run()
    assert "Give a reason" in app.error[0].value
    assert open_claim(market, granted).decision is None
    labelled(app.text_input, "Reason").set_value("Worn")
    button(app, "Record").click().run()
    assert open_claim(market, granted).decision.levels == {"parts_granted": 50, "labor_granted": 30}


def test_the_second_person_to_decide_is_told(open_page, market, granted):
    app = open_page(claim=granted)
    colleague = replace(market, user=User("Colleague"))
    deciding.decide(
        colleague, open_claim(colleague, granted), {"parts_granted": 0, "labor_granted": 0}, "Abuse"
    )
    button(app, "Accept").click().run()
    assert "Colleague already decided" in app.error[0].value
    assert open_claim(market, granted).decision.who == "Colleague"


def test_deciding_first_hides_the_prescription_until_a_decision_is_entered(open_page, market, granted):
    rollout.change_settings(market, decide_first=True)
    app = open_page(claim=granted)
    assert "Speaks for" not in text(app)
    assert set(app.dataframe[0].value["Prescription"]) == {"You decide first"}
    fill(app, 0, 0)
    button(app, "Record").click().run()
    assert "Speaks for" in text(app)
    fill(app, 100, 100)
    button(app, "Record").click().run()
    case = open_claim(market, granted)
    assert (case.first.levels["parts_granted"], case.decision.levels["parts_granted"]) == (0, 100)


def test_a_polarised_claim_says_so_and_has_no_one_key_accept(open_page, granted, monkeypatch):
    monkeypatch.setattr("eddss_core.explanation.capturing.polarised", lambda proba: [True])
    app = open_page(claim=granted)
    assert "Experts split" in text(app)
    assert "Accept" not in labels(app)


def test_a_parked_claim_leaves_the_queue_with_its_note(open_page, market, granted):
    app = button(open_page(claim=granted), "Park").click().run()
    labelled(app.text_input, "Why is it parked?").set_value("Invoice missing")
    next(found for found in app.button if found.label == "Park" and found.form_id).click().run()
    case = open_claim(market, granted)
    assert (case.status, case.note) == (tables.PARKED, "Invoice missing")
    assert granted not in app.dataframe[0].value["Claim"].tolist()


def test_a_correction_is_a_new_entry(open_page, market, granted):
    button(open_page(claim=granted), "Accept").click().run()
    app = button(open_page(claim=granted), "Correct").click().run()
    fill(app, 70, 70, "Second invoice")
    button(app, "Record correction").click().run()
    assert [entry.kind for entry in log.search_log(market, granted)] == [log.CORRECTION, log.DECISION]


def test_a_preview_shows_the_draft_and_offers_no_decision(open_page, market, granted):
    app = open_page(claim=granted)
    ceiling = Guardrail(when=[Condition("odometer_km", above=0)], at_most=30)
    app.session_state["drafts"] = {market.name: Draft(Strategy(guardrails=[ceiling]))}
    app.run().toggle("preview").set_value(True).run()
    assert "Nothing is recorded" in app.warning[0].value
    assert "at most 30" in text(app)
    assert app.dataframe[0].value.set_index("Claim")["Prescription"][granted] == "30 % / 30 %"
    assert not labels(app) & {"Accept", "Override", "Park"}


def test_search_narrows_the_queue_and_says_when_nothing_fits(open_page, granted):
    app = open_page().text_input("search").set_value(granted).run()
    assert app.dataframe[0].value["Claim"].tolist() == [granted]
    assert "No claim fits" in app.text_input("search").set_value("100%_").run().info[0].value


def test_an_empty_queue_leads_to_the_decided_claims(open_page, market):
    with market.workspace.writing() as db:
        db.execute(tables.claims.update().filter_by(status=tables.OPEN).values(status=tables.PARKED))
    app = open_page()
    assert "No open claim" in app.success[0].value
    assert button(app, "Look at decided claims").click().run().success[0].value.startswith("Decided")


def test_a_link_to_an_unknown_claim_is_no_dead_end(open_page):
    app = open_page(claim="nothing")
    assert "no claim" in app.error[0].value
    assert len(app.dataframe[0].value) == ROWS


@pytest.mark.browser
def test_twenty_claims_decided_by_keyboard_survive_a_restart(tab, folder, market):
    with driver.dashboard(folder) as server:
        driver.visit(tab, server.url)
        cleared = [clear_claim(tab, refuse=number % 7 == 3) for number in range(20)]
    with driver.dashboard(folder) as server:
        driver.visit(tab, f"{server.url}/?claim={cleared[3]}")
        tab.get_by_role("heading", name="40 open claims").wait_for()
        tab.get_by_text("Decided: Parts 0 %, Labor 0 %").wait_for()
    assert sorted(queue(market, Query(status=tables.DECIDED))["id"]) == sorted(cleared)


@pytest.mark.browser
@pytest.mark.long
def test_a_double_click_records_once_and_a_row_opens_its_claim(tab, server, market, granted):
    driver.visit(tab, f"{server.url}/?claim={granted}")
    with driver.rerun(tab):
        tab.get_by_role("button", name="Accept").dblclick()
    assert counts(market)[tables.DECIDED] == 1
    driver.visit(tab, server.url)
    with driver.rerun(tab):
        tab.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 35 + 30 * 5 + 15})
    assert claim_on(tab) == queue(market, Query(order="age"))["id"][5]
    unescaped_export = tab.locator("[aria-label^='Download as CSV']")
    assert unescaped_export.count() == 1 and unescaped_export.is_hidden()


@pytest.mark.browser
@pytest.mark.long
def test_escape_leaves_a_form_so_that_shortcuts_work(tab, server, market):
    blind = queue(market).query("hidden")["id"].iloc[0]
    driver.visit(tab, f"{server.url}/?claim={blind}")
    tab.locator(".st-key-decision input:focus").wait_for()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Escape")
    press(tab, "p")
    tab.locator("input:focus[aria-label='Why is it parked?']").wait_for()
    tab.keyboard.type("Invoice missing")
    press(tab, "Enter")
    assert claim_on(tab) != blind and open_claim(market, blind).note == "Invoice missing"
