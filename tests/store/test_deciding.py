from contextlib import closing
from dataclasses import replace

import pytest

from eddss_core import EddssError, Strategy
from eddss_core.store import log, queue, rollout
from eddss_core.store.cases import open_claim, reopen
from eddss_core.store.deciding import correct, decide, escalate, give_feedback, park, return_to_queue
from eddss_core.store.loading import load_claims
from eddss_core.store.log_table import log_table
from eddss_core.store.market import Conflict, state
from eddss_core.store.payments import payments
from eddss_core.store.strategies import save_strategy
from eddss_core.store.watching import decisions_by_people, feedback
from eddss_core.store.workspace import Workspace
from tests.store.acts import both, kinds, other_than, peek


def test_a_decision_survives_a_restart_and_reopens_as_it_was_seen(market, location, case):
    rollout.activate(market, strategy=save_strategy(market, "Kind", Strategy(costs="customer_friendly")))
    assert decide(market, case, case.snapshot.prescribed)  # The screen still showed the strategy before.
    with closing(Workspace(location)) as restarted:
        again = replace(market, workspace=restarted)
        decided = open_claim(again, case.id)
        entry, snapshot = reopen(again, decided.decision.number)
    assert snapshot == decided.snapshot == case.snapshot
    assert (entry.who, entry.levels, entry.body["strategy"]) == ("Ann", case.snapshot.prescribed, 2)


def test_a_double_click_records_once_and_the_second_person_is_told(market, colleague, case):
    assert decide(market, case, both(30), "Loyal")
    assert decide(market, case, both(30), "Loyal")
    with pytest.raises(Conflict, match="Ann already decided this claim: Parts 30 %, Labor 30 %"):
        decide(colleague, case, both(30), "Loyal")
    with pytest.raises(Conflict, match="You already"):
        decide(market, case, both(40), "The other button")
    assert kinds(market, case.id) == [log.DECISION]


def test_impossible_decisions_are_refused(market, case, later):
    load_claims(market, later[:1].assign(parts_requested=50))
    capped, head = open_claim(market, later["claim_no"].iloc[0]), state(market).head
    for on, levels, reason, message in [
        (case, other_than(case.snapshot.prescribed), " ", "Give a reason"),
        (case, both(55), "Why", "needs one of"),
        (case, {"parts_granted": 0}, "Why", "Labor needs one of"),
        (case, {**both(0), "paint": 0}, "Why", "not a target"),
        (case, both(0), "x" * 5001, "at most 5,000"),
        (capped, {"parts_granted": 60, "labor_granted": 0}, "Why", "more than the request, 50 %"),
    ]:
        with pytest.raises(EddssError, match=message):
            decide(market, on, levels, reason)
    assert state(market).head == head


def test_a_blind_check_that_differs_can_be_revised_and_both_are_kept(market, colleague, blind):
    prescribed = peek(market, blind.id)
    assert not decide(market, blind, other_than(prescribed))
    assert not decide(market, blind, other_than(prescribed))  # A double click is not the second answer.
    with pytest.raises(Conflict):
        decide(colleague, blind, prescribed)
    assert payments(market).empty

    revealed = open_claim(market, blind.id)
    assert revealed.snapshot.prescribed == prescribed
    assert decide(market, revealed, prescribed)
    decided = open_claim(market, blind.id)
    assert (decided.first.levels, decided.decision.levels) == (other_than(prescribed), prescribed)
    assert kinds(market, blind.id) == [log.BLIND_CHECK, log.DECISION]
    assert decisions_by_people(market)[["first", "final"]].to_numpy().tolist() == [[0, 1]]


def test_a_first_decision_that_agrees_is_final(market, case):
    rollout.change_settings(market, decide_first=True)
    hidden = open_claim(market, case.id)
    assert decide(market, hidden, case.snapshot.prescribed)
    assert decide(market, hidden, case.snapshot.prescribed)
    assert kinds(market, case.id) == [log.FIRST, log.DECISION]
    assert not open_claim(market, case.id).decision.body["seen"]


def test_in_shadow_a_decision_is_final_and_reveals_nothing(market, case):
    rollout.set_stage(market, "shadow")
    assert decide(market, open_claim(market, case.id), other_than(case.snapshot.prescribed))
    assert open_claim(market, case.id).snapshot is None
    assert queue.queue(market, queue.Query(status="decided"))["route"].tolist() == [None]


def test_in_shadow_no_refusal_tells_that_the_prescription_differs(market, blind):
    prescribed = peek(market, blind.id)
    decide(market, blind, other_than(prescribed))
    rollout.set_stage(market, "shadow")
    assert decide(market, open_claim(market, blind.id), {"parts_granted": 10, "labor_granted": 20})


def test_a_correction_is_a_new_entry_and_only_the_difference_is_due(market, colleague, case):
    cost = case.claim["parts_cost"].item() + case.claim["labor_cost"].item()
    decide(market, case, both(100), "All")
    exported, decided = payments(market), open_claim(market, case.id)
    assert exported["due"].item() == pytest.approx(cost)
    assert payments(market, after=exported["entry"].max()).empty

    for _ in range(2):
        correct(market, decided, both(50), "A typo")
    with pytest.raises(Conflict):
        correct(colleague, decided, both(0), "Too late")
    assert kinds(market, case.id) == [log.DECISION, log.CORRECTION]
    assert payments(market)["due"].item() == pytest.approx(cost / 2, abs=0.011)
    assert payments(market, after=exported["entry"].max())["due"].item() == pytest.approx(
        -cost / 2, abs=0.011
    )
    assert reopen(market, decided.decision.number)[0].levels == both(100)


def test_parked_and_escalated_claims_leave_the_open_queue_with_their_note(market, case):
    for move, status in (park, "parked"), (park, "parked"), (escalate, "escalated"):
        move(market, case, "Photos are missing")
        table = queue.queue(market, queue.Query(status=status))
        assert table[["id", "note"]].to_numpy().tolist() == [[case.id, "Photos are missing"]]
        assert queue.counts(market)["open"] == 29
    return_to_queue(market, case)
    assert kinds(market, case.id) == [log.PARKED, log.ESCALATED, log.RETURNED]
    decide(market, case, case.snapshot.prescribed)
    with pytest.raises(Conflict):
        park(market, case, "Too late")


def test_each_persons_newest_feedback_counts(market, colleague, case):
    for who, trust in (market, False), (market, True), (market, True), (colleague, False):
        give_feedback(who, case, {"trust": trust})
    assert len(kinds(market, case.id)) == 3
    assert feedback(market).iloc[0].tolist() == ["The explanation raised my trust", 2, 0.5]


def test_the_log_is_searched_by_claim_person_and_reason(market, colleague, case):
    decide(colleague, case, both(20), 'Kulanz für "100%" Treue')
    for text in case.id.lower(), "bob", "für treue", '"100%"':
        assert [entry.claim for entry in log.search_log(market, text)] == [case.id]
    assert log.search_log(market, "bob", kinds=[log.STAGE]) == log.search_log(market, "1_0%") == []
    table = log_table(log.search_log(market), state(market).schema)
    assert table["Details"].iloc[0].startswith("Parts 20 %, Labor 20 %")
    assert (table["Details"] != "").all()
