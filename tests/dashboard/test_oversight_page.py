from dataclasses import replace

import pytest
from sqlalchemy import text

from eddss_core.store import deciding, log, rollout, tables
from eddss_core.store.cases import open_claim
from eddss_core.store.disputes import verdicts
from eddss_core.store.market import User, state
from eddss_core.store.payments import payments
from eddss_core.store.queue import counts, queue
from eddss_core.store.strategies import save_strategy
from eddss_core.strategy.routing import Capacity
from eddss_core.strategy.strategy import Strategy
from tests.dashboard.elements import button, labelled

REFUSED = {"parts_granted": 0, "labor_granted": 0}


@pytest.fixture
def open_tab(open_page):
    return lambda title: open_page("oversight", tab=title)


@pytest.fixture
def half(market):
    """The number of a saved strategy that automates half of the claims."""
    return save_strategy(market, "Half", Strategy(routing=Capacity(0.5)))


@pytest.fixture
def decided(market):
    """Four claims of Ann's. She accepted three prescriptions, and refused the last claim against its own."""
    ann, rows = replace(market, user=User("Ann")), queue(market)
    ids = rows["id"][rows["parts_granted_prescribed"] == 100].iloc[:4].tolist()
    for claim_id in ids:
        case = open_claim(ann, claim_id)
        deciding.decide(ann, case, REFUSED if claim_id == ids[-1] else case.snapshot.prescribed, "Worn")
    deciding.give_feedback(ann, case, {"trust": True})
    return ids


def words(app):
    return " ".join(element.value for element in app.markdown).replace("\\", "")


def tick(app, row):
    app.session_state[app.dataframe[0].key] = {"selection": {"rows": [row]}}
    return app


def test_entering_automation_decides_claims_and_says_how_many(open_tab, market, half):
    rollout.activate(market, strategy=half)
    app = open_tab("Rollout")
    app.radio[0].set_value("automation")
    labelled(app.text_input, "Reason, for the log").set_value("Pilot")
    button(app, "Change stage").click().run()
    automatic = counts(market)[tables.AUTOMATIC]
    assert 10 < automatic < 50 and f"{automatic} claims decided automatically" in app.success[0].value
    assert log.search_log(market, kinds=[log.STAGE])[0].reason == "Pilot"


def test_settings_are_saved(open_tab, market):
    app = open_tab("Rollout")
    app.toggle[0].set_value(True)
    app.multiselect[0].set_value(["odometer_km"])
    labelled(app.number_input, "Blind checks (% of new claims)").set_value(12)
    button(app, "Save settings").click().run()
    settings = state(market).settings
    assert (settings.decide_first, settings.blind_share, settings.cleared) == (True, 0.12, ("odometer_km",))


@pytest.mark.parametrize(
    ("title", "said"), [("Monitoring", "Nobody has"), ("Final decisions", "No decision")]
)
def test_a_tab_without_decisions_says_so(open_tab, title, said):
    assert said in open_tab(title).info[0].value


def test_monitoring_counts_agreement_and_feedback(open_tab, decided):
    app = open_tab("Monitoring")
    assert "People agree with 75 % of prescriptions" in [heading.value for heading in app.subheader]
    assert app.dataframe[0].value.iloc[0][["Assessor", "With it shown"]].tolist() == ["Ann", "75 % of 4"]
    assert app.metric[0].value == "100 %"


def test_drift_names_the_policy_change_and_nothing_after_it(open_tab):
    app = open_tab("Drift")
    assert "Alarm: decisions changed from about 2024" in app.subheader[0].value
    assert "decisions changed" not in app.date_input[0].set_value("2025-01-01").run().subheader[0].value


def test_searching_the_log_for_a_claim_reopens_its_decision(open_tab, decided):
    app = open_tab("Audit log")
    labelled(app.text_input, "Search the log").set_value(decided[-1]).run()
    assert app.dataframe[0].value["What"].tolist() == [log.FEEDBACK, log.DECISION]
    assert "Parts 0 %, Labor 0 %; prescribed: Parts 100 %" in words(app)
    assert "by Ann" in words(app) and "“Worn”" in words(app)


def test_verifying_finds_an_altered_claim(open_tab, market):
    app = button(open_tab("Audit log"), "Verify").click().run()
    assert state(market).head in app.success[0].value
    with market.workspace.writing() as db:
        db.execute(text("UPDATE claims SET status = 'decided' WHERE status = 'open'"))
    assert "does not stand as the log says" in button(app, "Verify").click().run().error[0].value


def test_a_ruling_is_recorded_even_while_a_colleague_writes_to_the_log(open_tab, market):
    app = open_tab("Disputed history")
    claim_id, key = app.dataframe[0].value["Claim"][0], app.dataframe[0].key
    rollout.change_settings(market, reserve_minutes=5)
    assert tick(app, 0).run().dataframe[0].key == key
    labelled(app.text_input, "Reason").set_value("Typing error")
    button(tick(app, 0), "Leave out").click().run()
    assert verdicts(market) == {claim_id: "left out"}
    assert app.dataframe[0].value["Ruling"][0] == "left out"


def test_a_strategy_is_compared_activated_and_rolled_back(open_tab, market, half):
    app = open_tab("Retrain and activate")
    labelled(app.selectbox, "Strategy").set_value(half).run()
    assert app.metric and state(market).strategy_number == 1
    button(app, "Activate").click().run()
    assert state(market).strategy_number == half
    next(found for found in app.button if found.label.startswith("Roll back")).click().run()
    assert state(market).strategy_number == 1


@pytest.mark.long
def test_a_retrained_model_waits_until_it_is_activated(open_tab, market, decided):
    app = button(open_tab("Retrain and activate"), "Retrain").click().run()
    assert "Model 2 is ready" in app.success[0].value
    assert app.metric and state(market).model_number == 1
    button(app, "Activate").click().run()
    assert state(market).model_number == 2


def test_payments_after_an_entry_hold_only_what_is_new(open_tab, market, decided):
    app, due = open_tab("Final decisions"), payments(market)
    assert f"{due['due'].sum():,.2f}" in app.subheader[0].value.replace("\\", "")
    app.number_input[0].set_value(int(due["entry"][2])).run()
    assert app.dataframe[0].value[["Claim", "Parts", "due"]].values.tolist() == [[decided[-1], "0 %", 0]]
