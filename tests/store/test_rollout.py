import pytest

from eddss_core import EddssError, Strategy, prescribe
from eddss_core.explanation.capturing import snapshots
from eddss_core.model.training import Period, Training
from eddss_core.store import disputes, loading, log, queue, rollout
from eddss_core.store.blind_checks import blind_checks
from eddss_core.store.cases import open_claim, reopen
from eddss_core.store.claims import open_claims
from eddss_core.store.comparing import compare
from eddss_core.store.deciding import correct, decide, park, return_to_queue
from eddss_core.store.loading import load_claims
from eddss_core.store.market import NotFound, state
from eddss_core.store.models import add_model, get_model
from eddss_core.store.queue import Query
from eddss_core.store.snapshots import prepare
from eddss_core.store.strategies import list_strategies, save_strategy
from eddss_core.store.submissions import submit
from eddss_core.store.training import retrain
from eddss_core.store.verifying import verify
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import Capacity
from tests.store.acts import both, other_than, peek

NOTHING = Strategy(guardrails=(Guardrail((Condition("parts_cost", above=-1),), at_most=0),))


def ids(market, **query):
    return set(queue.queue(market, Query(**query), limit=1000)["id"])


def test_activation_represcribes_the_queue_and_rolls_back_step_by_step(market):
    before = queue.queue(market)
    assert compare(market, strategy=NOTHING).proposed.payout.value == 0 < compare(market).active.payout.value
    rollout.activate(market, strategy=save_strategy(market, "Nothing", NOTHING))
    assert set(queue.queue(market)["parts_granted_prescribed"].dropna()) == {0}

    rollout.roll_back(market)
    assert queue.queue(market).equals(before)
    rollout.roll_back(market)
    assert (state(market).strategy, rollout.previous(market)) == (Strategy(), None)
    with pytest.raises(EddssError, match="Nothing else"):
        rollout.roll_back(market)
    assert verify(market).problems == []


def test_a_name_keeps_its_newest_strategy(market):
    assert [save_strategy(market, "Mine", each) for each in (NOTHING, NOTHING, Strategy())] == [3, 3, 4]
    assert [(saved.name, saved.number) for saved in list_strategies(market)] == [
        ("Mine", 4),
        ("Half", 2),
        ("Default", 1),
    ]


def test_what_cannot_work_is_not_activated(market):
    unknown = Strategy(guardrails=(Guardrail((Condition("colour", above=1),), at_most=0),))
    with pytest.raises(EddssError, match="colour"):
        rollout.activate(market, strategy=save_strategy(market, "Odd", unknown))
    with pytest.raises(NotFound):
        rollout.activate(market, model=7)
    with pytest.raises(EddssError, match="Blind checks must"):
        rollout.change_settings(market, blind_share=0)
    assert state(market).active == {"model": 1, "strategy": 2}


def test_claims_that_arrive_during_an_activation_get_the_new_strategy(market, later):
    def activate(share, step):
        if step == "Storing the claims":
            rollout.activate(market, strategy=save_strategy(market, "Nothing", NOTHING))

    loading.load_claims(market, later[:20], progress=activate)
    assert all(peek(market, claim_id) == both(0) for claim_id in later["claim_no"][:20])


def test_an_interrupted_activation_shows_no_stale_prescription_and_is_finished_later(market, monkeypatch):
    monkeypatch.setattr(rollout, "catch_up", lambda market, progress: None)
    rollout.activate(market, strategy=save_strategy(market, "Nothing", NOTHING))
    assert queue.queue(market)["parts_granted_prescribed"].isna().all()
    prepare(market, queue.upcoming(market, Query(), 1))
    assert set(queue.queue(market)["parts_granted_prescribed"].dropna()) == {0}


def test_only_automation_decides_and_only_untouched_claims_that_are_routed_so(market, colleague, later):
    routed = sorted(ids(market, route="automatic"))
    assert queue.counts(market)["automatic"] == 0
    reserved, parked = open_claim(colleague, routed[0]), open_claim(market, routed[1])
    park(market, parked, "Ask the dealer")
    return_to_queue(market, parked)
    rollout.set_stage(market, "automation")
    assert ids(market, status="automatic") == set(routed) - {reserved.id, parked.id} != set()

    told = submit(market, later)
    routes = prescribe(get_model(market).predict(later), state(market).strategy)["route"]
    for standing, route in zip(told, routes, strict=True):
        assert (standing.status == "automatic") == (
            route == "automatic" and standing.prescription is not None
        )
    assert any(s.prescription is None and route == "automatic" for s, route in zip(told, routes, strict=True))

    rollout.set_stage(market, "decision support")
    assert {
        standing.status for standing in submit(market, later.assign(claim_no=later["claim_no"] + "b"))
    } == {"open"}


def test_an_automatic_decision_is_explained_after_its_model_is_replaced(market, later):
    rollout.set_stage(market, "automation")
    standing = next(standing for standing in submit(market, later[:10]) if standing.decision)
    claim = later[later["claim_no"] == standing.id]
    then = snapshots(get_model(market), claim, state(market).strategy)[0]

    load_claims(market, claim.assign(odometer_km=400_000))
    number = add_model(market, retrain(market, training=Training(without_features=["vehicle_age_months"])))
    comparison = compare(market, model=number)
    assert comparison.proposed.agreement.value < comparison.active.agreement.value
    rollout.activate(market, model=number, strategy=save_strategy(market, "Nothing", NOTHING))
    entry, snapshot = reopen(market, standing.decision.number)
    assert (entry.who, snapshot, snapshot.prescribed) == ("EDDSS", then, entry.levels)


def test_blind_checks_that_breach_the_promise_end_automation(market, later):
    rollout.change_settings(market, blind_share=1)
    rollout.set_stage(market, "automation")
    load_claims(market, later)
    for claim_id in later["claim_no"]:
        decide(market, open_claim(market, claim_id), other_than(peek(market, claim_id)))
        assert (state(market).stage == "decision support") == blind_checks(market).breached
        if blind_checks(market).breached:
            break
    assert 2 <= len(blind_checks(market).errors) <= 10
    assert log.search_log(market, kinds=[log.STAGE])[0].who == "EDDSS"

    rollout.activate(market, strategy=save_strategy(market, "Renamed", state(market).strategy))
    with pytest.raises(EddssError, match="more errors"):
        rollout.set_stage(market, "automation")
    rollout.activate(market, strategy=save_strategy(market, "Stricter", Strategy(routing=Capacity(0.1))))
    rollout.set_stage(market, "automation")
    rollout.roll_back(market)
    assert state(market).stage == "decision support"


def test_retraining_learns_from_people_and_is_judged_on_unswayed_decisions(
    market, case, blind, loaded, later
):
    decide(market, case, case.snapshot.prescribed)
    first = other_than(peek(market, blind.id))
    decide(market, blind, first)
    decide(market, open_claim(market, blind.id), peek(market, blind.id))
    rollout.set_stage(market, "automation")
    oldest, newest = "GW-100001", "GW-100900"
    disputes.rule(market, [oldest, newest], disputes.LEFT_OUT, reason="Misfiled")
    disputes.rule(market, ["GW-100899"], disputes.CORRECTED, both(10), "A typo")
    load_claims(market, later[:1].assign(received="2099-01-01", **both(0)))

    candidate = retrain(market)
    parts = candidate.history["part"]
    assert ids(market, status="automatic").isdisjoint(parts.index) and ids(market, status="automatic")
    assert parts[case.id] == parts[later["claim_no"].iloc[0]] == "training"
    assert oldest not in parts and parts[newest] != "training"

    def judged_by(claim_id):
        held_out = getattr(candidate.model, parts[claim_id])["parts_granted"]
        return 10 * held_out.actual[parts.index[parts == parts[claim_id]].get_loc(claim_id)]

    assert judged_by(blind.id) == first["parts_granted"]
    assert judged_by("GW-100899") == loaded["parts_granted"].iloc[898] != 10


def test_labels_that_the_model_may_have_swayed_judge_no_model(market, blind, loaded):
    def change(claim_id, **cells):
        load_claims(market, loaded[loaded["claim_no"] == claim_id].assign(**cells))

    decide(market, blind, other_than(peek(market, blind.id)))
    change(blind.id, odometer_km=1234)  # The blind answer was to another claim than this.
    decide(market, open_claim(market, blind.id), peek(market, blind.id))
    change("GW-100900", **other_than(open_claim(market, "GW-100900").granted))
    change("GW-100899", odometer_km=1234)
    parts = retrain(market).history["part"]
    assert parts[blind.id] == parts["GW-100900"] == "training" != parts["GW-100899"]


def test_a_corrected_label_is_what_the_next_model_learns(market):
    disputes.rule(market, [f"GW-{100001 + n}" for n in range(63)], disputes.CORRECTED, both(10), "New policy")
    assert (
        retrain(market).model.targets["parts_granted"].prior[1]
        >= 0.1
        > get_model(market).targets["parts_granted"].prior[1]
    )
    with pytest.raises(EddssError, match="No person has decided"):
        disputes.rule(market, [open_claims(market).index[0]], disputes.CONFIRMED)


def test_with_too_few_unswayed_decisions_the_old_model_stays(market, loaded):
    until = loaded["received"].iloc[800].date()
    with pytest.raises(EddssError, match="active model and its certificate stay"):
        retrain(market, training=Training(without_periods=[Period(last=until)]))


def test_a_ruling_ends_when_its_decision_is_corrected(market, case):
    def ruled():
        with market.workspace.reading() as db:
            return set(disputes.read_rulings(db, market))

    decide(market, case, both(10), "A gesture")
    disputes.rule(market, [case.id], disputes.CORRECTED, both(20), "Too little")
    assert ruled() == {case.id}
    correct(market, open_claim(market, case.id), both(30), "A new invoice")
    assert ruled() == set()
