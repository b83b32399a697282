import numpy as np
import pandas as pd
import pytest

from eddss_core import EddssError, Strategy, prescribe
from eddss_core.explanation.counterfactuals import counterfactuals, fixed_by_default
from eddss_core.explanation.dependence import dependence, learn_dependence, unfamiliar
from eddss_core.explanation.what_if import what_if
from eddss_core.strategy.guardrails import Condition, Guardrail

PARTS = "parts_granted"


def parts(model, claim, strategy=None, **changes):
    return prescribe(model.predict(claim.assign(**changes)), strategy)[f"{PARTS}_prescribed"].item()


def test_the_generators_dependencies_are_found_and_no_others(model):
    known = dependence(model)
    assert known.derived == {"total_cost", "assembly", "product_type", "fuel", "region"}
    assert known.totals == {"total_cost": {"parts_cost": 1, "labor_cost": 1}}


def test_a_total_is_found_despite_blanks_and_an_absurd_amount():
    rng = np.random.default_rng(0)
    past = pd.DataFrame(rng.lognormal(5, 1, (300, 3)).round(2), columns=["a", "b", "c"])
    past.loc[0, "a"], past.loc[1, "b"] = 3e12, np.nan
    assert learn_dependence(past.assign(total=past.a + past.b), set()).totals == {"total": {"a": 1, "b": 1}}


def test_a_number_that_never_exceeded_another_may_not(model, forecast):
    claims = forecast.fields.iloc[[0, 0]].assign(vehicle_age_months=30.0, months_since_service=[20.0, 40.0])
    assert dependence(model).has_precedent(claims, "months_since_service").tolist() == [True, False]


def test_what_if_refuses_a_date_beyond_the_calendar(loan_model, loans):
    with pytest.raises(EddssError, match="days away"):
        what_if(loan_model, loan_model.predict(loans.iloc[:1]), {"customer_since": 1e9})


def test_what_if_steps_suit_each_number(model):
    steps = [
        dependence(model).step(column) for column in ("odometer_km", "earlier_claims", "parts_requested")
    ]
    assert steps == [1000, 1, 10]


def test_what_if_keeps_dependent_fields_consistent(model, claims, forecast):
    other = claims[claims.defect_code == claims.defect_code.mode()[0]].iloc[0]
    row = int(np.argmax(forecast.fields.assembly != other.assembly))
    before = forecast.fields.iloc[row]
    changes = {"time_units": 2 * before.time_units, "defect_code": other.defect_code}
    changed, followed = what_if(model, forecast.take([row]), changes)
    after = changed.fields.iloc[0]
    assert set(followed) == {"assembly", "labor_cost", "total_cost"}
    assert after.assembly == other.assembly
    assert after.labor_cost == pytest.approx(2 * before.labor_cost, rel=0.25)
    assert after.total_cost == pytest.approx(after.parts_cost + after.labor_cost)


def test_changing_a_total_scales_its_parts(model, forecast):
    before = forecast.fields.iloc[0]
    after = what_if(model, forecast.take([0]), {"total_cost": 2 * before.total_cost})[0].fields.iloc[0]
    assert (after.parts_cost, after.labor_cost) == pytest.approx(
        (2 * before.parts_cost, 2 * before.labor_cost)
    )


def test_what_if_works_on_every_field_and_with_blanks(loan_model, loans):
    claim, other = loans.iloc[[3]], loans.iloc[4]
    changes = {"customer_since": 10.0, "income": None, "secured": other.secured, "branch": None}
    by_hand = claim.assign(**changes | {"customer_since": claim.applied - pd.Timedelta(days=10)})
    changed, _ = what_if(loan_model, loan_model.predict(claim), changes)
    np.testing.assert_array_equal(changed["verdict"].proba, loan_model.predict(by_hand)["verdict"].proba)
    with pytest.raises(EddssError, match="does not read"):
        what_if(loan_model, changed, {"verdict": "Approve"})


@pytest.mark.parametrize("direction", [1, -1])
def test_counterfactuals_hold_on_the_model_and_have_nothing_to_spare(model, claims, forecast, direction):
    strategy, moved = Strategy(costs="customer_friendly"), 0
    barred = {*fixed_by_default(model), "parts_requested", "labor_requested"}
    for row in range(8):
        claim = claims.iloc[[3000 + row]]
        now = parts(model, claim, strategy)
        found = counterfactuals(model, forecast.take([row]), PARTS, direction, strategy)
        moved += bool(found)
        for way in found:
            new = claim.assign(**way.changes, **way.followed)
            assert parts(model, new, strategy) == 10 * way.rank
            assert direction * (10 * way.rank - now) > 0
            assert barred.isdisjoint([*way.changes, *way.followed])
            assert new.total_cost.item() == pytest.approx((new.parts_cost + new.labor_cost).item())
            assert not any(set(other.changes) < set(way.changes) for other in found)
    assert moved >= 2


def test_a_counterfactual_stops_just_inside_a_guardrail(model, claims, forecast):
    claim = claims.iloc[[3000 + forecast[PARTS].proba[:, -1].argmax()]].assign(odometer_km=60_000)
    strategy = Strategy(guardrails=[Guardrail([Condition("odometer_km", above=55_000)], at_most=0)])
    (way,) = counterfactuals(model, model.predict(claim), PARTS, 1, strategy)
    assert 53_000 < way.changes["odometer_km"] <= 55_000
    assert counterfactuals(model, model.predict(claim), PARTS, 1, strategy, fixed=["odometer_km"]) == []


def test_unseen_values_are_named(model, claims):
    claim = claims.iloc[[5]].assign(series="Voltaro", odometer_km=2_000_000, assembly=None)
    assert unfamiliar(model, model.predict(claim).fields) == {"odometer_km": 2_000_000, "series": "Voltaro"}
