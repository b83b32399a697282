import json

import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from eddss_core import EddssError, Strategy, prescribe
from eddss_core.data.sample import sample_claims
from eddss_core.evaluation import peers
from eddss_core.evaluation.cohorts import by_claim
from eddss_core.evaluation.metrics import accuracy
from eddss_core.evaluation.novel import NOVELTY, spotting
from eddss_core.evaluation.summary import summarise, summary_text
from eddss_core.evaluation.trial import Trial, source_of
from eddss_core.strategy.routing import Capacity
from eddss_core.uncertainty.decomposition import FORMS

STRATEGY = Strategy(costs="customer_friendly", routing=Capacity(0.5))


@pytest.fixture(scope="module")
def trial(model, claims):
    return Trial(
        model, STRATEGY, source_of(model, claims.assign(colour="red", year=1).rename(columns={"year": 2024}))
    )


def test_only_the_table_that_a_model_was_fitted_on_is_its_source(model, claims, trial):
    assert {"assessor", "colour", "2024", "received"} <= set(trial.columns)
    assert "claim_no" not in trial.columns
    for other in (claims.iloc[1:], claims.iloc[3000:], claims.assign(parts_granted=0)):
        assert source_of(model, other) is None


def test_held_out_claims_are_judged_as_new_claims_would_be(model, trial):
    claims = trial.source.held_out
    decisions, figures = prescribe(model.predict(claims), STRATEGY), by_claim(trial, "labor_granted")
    assert (
        figures["gap"].tolist() == (decisions["labor_granted_prescribed"] - claims["labor_granted"]).tolist()
    )
    assert figures["automation"].tolist() == (decisions["route"] == "automatic").tolist()
    assert figures["coverage"].tolist() == list(
        map(list.count, decisions["labor_granted_set"], claims["labor_granted"])
    )
    assert figures["payout"].to_numpy() == pytest.approx(decisions["labor_granted_payout"], abs=0.01)


def test_the_summary_is_that_of_the_decisions_table_without_open_claims(model):
    claims = sample_claims(300, 10, seed=5)
    forecast = model.predict(claims)
    summary, decisions = summarise(forecast, STRATEGY), prescribe(forecast, STRATEGY)[:300]
    assert (summary["claims"], summary["undecided"]) == (300, 10)
    assert summary["automation"] == (decisions["route"] == "automatic").mean()
    right = accuracy_score(claims["parts_granted"][:300], decisions["parts_granted_prescribed"])
    assert summary["targets"]["parts_granted"]["accuracy"] == right
    assert f"{100 * right:.1f}" in summary_text(summary, model.schema)

    idle = summarise(forecast, Strategy(routing=Capacity(0)))
    assert json.loads(json.dumps(idle, allow_nan=False))["automatic_agreement"] is None
    with pytest.raises(EddssError, match="no claim has a decision"):
        summarise(forecast.take(slice(300, None)), STRATEGY)


def test_made_up_claims_are_spotted_best_by_the_novelty_score(model):
    areas = spotting(model, "parts_granted")
    assert list(areas.index) == [*FORMS, NOVELTY]
    assert areas.idxmax() == NOVELTY


@pytest.mark.long
def test_every_peer_learns_and_keeps_to_the_request(model, claims):
    trial, column = Trial(model, Strategy(), source_of(model, claims)), "parts_granted"
    target = model.tuning[column]
    answers = {name: peers.refit(trial, column, name) for name in peers.rivals(trial, column, True)}
    guessing = np.abs(peers.most_common(trial, column).ranks - target.actual).mean()
    assert len(answers) == 5
    for name, each in answers.items():
        assert np.abs(each.ranks - target.actual).mean() < guessing / 3, name
        assert (each.ranks <= target.cap).all(), name
        if name != "Rounded regression":
            assert accuracy(target.actual, each.ranks) > 0.7, name
            assert each.proba.min() >= 0
            assert each.proba.sum(axis=1) == pytest.approx(1)
