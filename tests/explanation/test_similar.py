import numpy as np
import pandas as pd

from eddss_core.explanation.similar import Precedents

PARTS = "parts_granted"


def test_a_difference_that_matters_counts_for_more_than_several_that_do_not(model, claims):
    claim = claims.iloc[[3000]].assign(vehicle_age_months=40)
    twin = claim.assign(parts_granted=50, labor_granted=50, parts_requested=100)
    older = twin.assign(claim_no="older", vehicle_age_months=90)
    elsewhere = twin.assign(
        claim_no="elsewhere", gearbox="Other", order_country="Spain", parts_after_review=70
    )
    history = pd.concat([older, elsewhere, twin, claim.assign(claim_no="open")], ignore_index=True)
    nearest, furthest = Precedents(model, history).like(model.predict(claim.assign(parts_requested=100)))
    assert (nearest.claim_id, nearest.ranks[PARTS]) == ("elsewhere", 7)
    assert (furthest.claim_id, furthest.ranks[PARTS]) == ("older", 5)
    assert furthest.differences == {"vehicle_age_months": 90}


def test_similar_claims_were_decided_more_alike_than_others(model, claims):
    past, later = Precedents(model, claims.iloc[:2900]), model.predict(claims.iloc[2900:2920])
    said = [np.median([p.ranks[PARTS] for p in past.like(later.take([row]))]) for row in range(len(later))]
    actual = later[PARTS].actual
    assert abs(said - actual).mean() < 0.5 * abs(np.median(actual) - actual).mean()


def test_no_history_gives_no_precedents(loan_model, loans):
    assert Precedents(loan_model, loans.iloc[:0]).like(loan_model.predict(loans.iloc[[0]])) == []
