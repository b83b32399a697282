import numpy as np
import pandas as pd
import pytest

from eddss_core import EddssError, Schema, Strategy, Target, prescribe
from eddss_core.data.features import feature_table
from eddss_core.data.layout import survey
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import Threshold
from tests.strategy.forecasts import GRADES, PERCENT, chances, forecast_of

WORN = [Condition("km", above=200_000)]
FIELDS = {"km": [100, 200_000, 250_000, np.nan], "fuel": ["Diesel", "Petrol", None, "Diesel"]}


def decisions(*guardrails, level=80, levels=PERCENT, **options):
    forecast = forecast_of([chances({level: 1}, levels)] * 4, levels, **FIELDS, **options)
    return prescribe(forecast, Strategy(guardrails=guardrails, routing=Threshold(1)))


@pytest.mark.parametrize(
    ("when", "fires"),
    [
        (WORN, [0, 0, 1, 0]),
        ([Condition("km", above=100, below=250_000)], [0, 1, 0, 0]),
        ([Condition("km", one_of=[100])], [1, 0, 0, 0]),
        ([Condition("fuel", one_of=[" diesel", "Gas"])], [1, 0, 0, 1]),
        ([Condition("fuel", missing=True)], [0, 0, 1, 0]),
        ([Condition("fuel", one_of=["Diesel"]), Condition("km", missing=False)], [1, 0, 0, 0]),
    ],
)
def test_a_limit_applies_where_all_conditions_hold(when, fires):
    assert decisions(Guardrail(when, at_most=50))["granted_prescribed"].tolist() == [
        80 - 30 * f for f in fires
    ]


@pytest.mark.parametrize(
    ("guardrails", "cap", "expected"),
    [
        ([Guardrail(WORN, at_most=45)], 10, 40),
        ([Guardrail(WORN, at_least=85)], 10, 90),
        ([Guardrail(WORN, at_least=100)], 9, 90),
        ([Guardrail(WORN, at_most=0), Guardrail(WORN, at_least=100)], 10, 0),
        ([Guardrail(WORN, at_least=100), Guardrail(WORN, at_most=0)], 10, 0),
    ],
)
def test_limits_stay_on_the_scale_and_ceilings_win(guardrails, cap, expected):
    assert decisions(*guardrails, cap=cap)["granted_prescribed"][2] == expected


def test_a_review_quotes_its_guardrail():
    table = decisions(Guardrail(WORN, review=True))
    assert table["route"].tolist() == ["automatic", "automatic", "review", "review"]
    assert table["reason"][2] == "If Km is over 200,000: always review."
    assert "missing" in table["reason"][3]


@pytest.mark.parametrize(("level", "route"), [(80, "review"), (30, "automatic")])
def test_a_blank_that_hides_a_binding_limit_goes_to_a_person(level, route):
    assert decisions(Guardrail(WORN, at_most=50), level=level)["route"][3] == route


@pytest.mark.parametrize(
    ("more", "route"), [([], "review"), ([Condition("fuel", missing=False)], "automatic")]
)
def test_a_blank_category_does_not_slip_past_a_guardrail(more, route):
    table = decisions(Guardrail([Condition("fuel", one_of=["Diesel"]), *more], review=True))
    assert table["route"].tolist() == ["review", "automatic", route, "review"]


@pytest.mark.parametrize(
    ("date", "limits", "words", "fires"),
    [
        (
            "received",
            {"above": 10, "below": 12},
            "over 10 and under 12 days before the claim",
            ["2020-12-21"],
        ),
        (None, {"above": 7659, "below": 7661}, "after 2020-12-20 and before 2020-12-22", ["2020-12-21"]),
        (None, {"above": 7659.5, "below": 7660.5}, "after 2020-12-20 and before 2020-12-22", ["2020-12-21"]),
        (None, {"above": 1e300}, "after 3916-07-15", []),
    ],
)
def test_a_condition_on_a_date_says_what_it_tests(date, limits, words, fires):
    days = pd.date_range(end="2020-12-31", periods=60)
    claims = pd.DataFrame({"bought": days, "received": pd.Timestamp("2021-01-01"), "granted": [0, 1] * 30})
    layout = survey(claims, Schema(date=date, targets=[Target("granted")]))
    condition = Condition("bought", **limits)
    assert condition.describe(layout.schema) == f"Bought is {words}"
    assert days[condition.holds(feature_table(claims, layout))].astype(str).tolist() == fires


def test_a_fixed_rule_works_on_a_text_scale():
    fixed = Guardrail(WORN, at_least="settle", at_most="settle")
    table = decisions(fixed, level="approve", levels=GRADES)
    assert table["granted_prescribed"].tolist() == ["approve", "approve", "settle", "approve"]
    assert fixed.describe(forecast_of([[1, 0, 0]], GRADES).schema).endswith(": exactly settle")


def test_a_limit_for_one_target_leaves_the_other_alone(forecast):
    refuse = Guardrail([Condition("odometer_km", above=0)], at_most=0, target="labor_granted")
    plain, guarded = prescribe(forecast), prescribe(forecast, Strategy(guardrails=[refuse]))
    assert guarded["parts_granted_payout"].equals(plain["parts_granted_payout"])
    assert guarded["labor_granted_payout"].sum() == 0 < plain["labor_granted_payout"].sum()


@pytest.mark.parametrize(
    ("guardrail", "message"),
    [
        (Guardrail([Condition("__import__('os')", above=1)], review=True), "column that the model reads"),
        (Guardrail([Condition("fuel", above=1)], review=True), "column of numbers"),
        (Guardrail([Condition("km", one_of=["far"])], review=True), "numbers with text"),
        (Guardrail(WORN, at_most=500), "not on the scale"),
        (Guardrail(WORN, at_most="half"), "not on the scale"),
        (Guardrail(WORN, at_least=60, at_most=50), "no level is within"),
        (Guardrail(WORN, at_most=50, target="labor"), "not a target"),
    ],
)
def test_a_guardrail_that_does_not_fit_the_claims_is_refused(guardrail, message):
    with pytest.raises(EddssError, match=message):
        decisions(guardrail)
