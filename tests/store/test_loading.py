from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eddss_core import EddssError, Schema, Target, prescribe
from eddss_core.data.layout import conform
from eddss_core.model.training import Training
from eddss_core.store import log, queue, rollout
from eddss_core.store.cases import open_claim
from eddss_core.store.claims import decided_claims, fitted_claims, open_claims
from eddss_core.store.deciding import decide
from eddss_core.store.founding import create_market
from eddss_core.store.loading import load_claims
from eddss_core.store.market import Conflict, NotFound, User, state
from eddss_core.store.models import add_model, get_model
from eddss_core.store.payments import payments
from eddss_core.store.submissions import standings, submit
from eddss_core.store.training import retrain
from eddss_core.store.verifying import verify
from eddss_core.store.workspace import Workspace
from tests.store.acts import both


def test_claims_come_back_as_they_went_in(market, loaded):
    layout = state(market).layout
    stored = decided_claims(market).reset_index(drop=True)
    pd.testing.assert_frame_equal(stored[list(layout.kinds)], conform(loaded[:900], layout))
    assert list(stored["dealer"]) == list(loaded["dealer"][:900])


def test_held_out_forecasts_lead_back_to_their_claims(market):
    claims, split = fitted_claims(market)
    tuning = get_model(market).tuning
    assert list(claims["odometer_km"].iloc[split.tuning].fillna(0)) == list(
        tuning.fields["odometer_km"].fillna(0)
    )


def test_loading_again_adds_only_what_is_new(market, loaded, later):
    head = state(market).head
    assert load_claims(market, loaded[loaded.columns[::-1]].iloc[::-1]).unchanged == len(loaded)
    assert state(market).head == head
    result = load_claims(market, pd.concat([loaded, later[:5]]))
    assert (result.new, result.changed) == (5, 0)
    assert queue.counts(market)["open"] == 35


def test_a_file_without_decisions_erases_none(market, loaded):
    bare = loaded.drop(columns=["parts_granted", "labor_granted", "assessor", "received", "dealer"])
    assert load_claims(market, bare).changed == 0
    assert queue.counts(market)["history"] == 900


def test_a_decision_on_an_outdated_version_is_refused(market, loaded, case):
    assert load_claims(market, loaded[loaded["claim_no"] == case.id].assign(parts_cost=1000.0)).changed == 1
    with pytest.raises(Conflict, match="has changed"):
        decide(market, case, case.snapshot.prescribed)
    again = open_claim(market, case.id)
    assert (again.key.version, again.snapshot["parts_granted"].amount) == (2, 1000)
    decide(market, again, both(50), "Half")
    assert payments(market)["parts_granted_payout"].item() == 500


def test_a_changed_claim_keeps_its_decision(market, loaded, case):
    decide(market, case, both(50), "Half")
    before = payments(market)
    load_claims(market, loaded[loaded["claim_no"] == case.id].assign(parts_cost=9e4, **both(100)))
    assert open_claim(market, case.id).changed_since
    assert open_claim(market, case.id).granted == both(50)
    pd.testing.assert_frame_equal(payments(market), before.assign(changed_since=True))
    assert decided_claims(market).loc[case.id, "parts_cost"] == case.claim["parts_cost"].item()
    assert verify(market).problems == []


def test_an_export_that_carries_our_own_decision_changes_nothing(market, loaded, case):
    decide(market, case, both(50), "Half")
    exported = loaded[loaded["claim_no"] == case.id].assign(assessor="Ann", paid_on="2027-01-04", **both(50))
    assert load_claims(market, exported).unchanged == 1
    assert not payments(market)["changed_since"].item()


def test_a_claim_that_was_decided_elsewhere_leaves_the_queue(market, loaded, case):
    load_claims(market, loaded[loaded["claim_no"] == case.id].assign(**both(30)))
    assert case.id not in set(queue.queue(market)["id"])
    assert open_claim(market, case.id).granted == both(30)


def test_a_partly_decided_claim_is_not_offered_again(market, later):
    assert load_claims(market, later[:1].assign(parts_granted=30)).new == 1
    assert open_claim(market, later["claim_no"].iloc[0]).granted == {"parts_granted": 30}


def test_a_bad_file_stores_nothing(market, later):
    before = state(market)
    twice = pd.concat([later[:3], later[:1].assign(parts_cost=1.0)])
    for bad in (
        twice,
        later[:2].drop(columns="odometer_km"),
        later[:1].assign(claim_no="x" * 201),
        later[:1].assign(**both(55)),
    ):
        with pytest.raises(EddssError):
            load_claims(market, bad)
    assert load_claims(market, later[:0]).new == 0
    assert state(market) == before


def test_odd_text_stays_text(market, later):
    odd = later[:2].assign(claim_no=["Ü'); DROP TABLE log;--", "100%_"], assembly=["a\0b", "Öl"])
    load_claims(market, odd)
    assert list(queue.queue(market, queue.Query(text="%"))["id"]) == ["100%_"]
    assert list(queue.queue(market, queue.Query(text="ü');"))["id"]) == [odd["claim_no"].iloc[0]]
    with pytest.raises(NotFound):
        open_claim(market, "no\0such")


def test_a_submission_is_told_what_python_would_prescribe_unless_it_is_blind(market, later):
    told = submit(market, later)
    expected = prescribe(get_model(market).predict(later), state(market).strategy)
    hidden = np.array([standing.prescription is None for standing in told])
    assert 2 <= hidden.sum() <= 22  # 5 % of 200
    for column in "route", "parts_granted_prescribed", "labor_granted_set":
        assert [s.prescription[column] for s in told if s.prescription] == list(expected[column][~hidden])
    assert not set(later["claim_no"][hidden]) & set(open_claims(market).index)

    head = state(market).head
    assert submit(market, later[:1]) == told[:1]
    assert state(market).head == head
    with pytest.raises(EddssError, match="its own decision"):
        submit(market, later[:1].assign(parts_granted=100))
    with pytest.raises(NotFound):
        standings(market, ["nobody"])


def test_claims_without_ids_keep_their_identity_under_a_model_with_fewer_features(empty):
    rng = np.random.default_rng(0)
    claims = pd.DataFrame({"income": rng.normal(size=200), "noise": rng.normal(size=200)})
    claims["grade"] = np.where(claims["income"] + rng.normal(size=200) > 0, "approve", "deny")
    claims.loc[195:, "grade"] = None
    with closing(Workspace(empty)) as workspace:
        schema = Schema(targets=[Target("grade", ["deny", "approve"])])
        market = create_market(workspace, User("Ann"), "Loans", claims, schema, stage="shadow")
        fewer = retrain(market, training=Training(without_features=["noise"]))
        rollout.activate(market, model=add_model(market, fewer))
        assert load_claims(market, claims).unchanged == 200
        with pytest.raises(EddssError, match="have no id"):  # It would pass for the decided claim.
            submit(market, claims[:1].assign(grade=None))

        decide(market, open_claim(market, queue.next_claim(market)), {"grade": "deny"})
        assert list(payments(market)["grade_level"]) == ["deny"]
        assert "noise" in retrain(market, training=Training()).model.layout.features
        other = replace(fewer.model.layout, schema=Schema(targets=[Target("grade", ["approve", "deny"])]))
        with pytest.raises(EddssError, match="new market"):
            add_model(market, replace(fewer, model=replace(fewer.model, layout=other)))
        assert log.search_log(market, kinds=[log.MODEL])[0].body["model"] == 2
