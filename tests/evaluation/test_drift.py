from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from eddss_core import Schema, Target
from eddss_core.data.layout import Layout, conform
from eddss_core.data.sample import POLICY_CHANGE, SAMPLE_SCHEMA, sample_market
from eddss_core.evaluation.drift import drift
from eddss_core.model.fitting import fit_with_history


def drift_after_a_fit(claims, schema=SAMPLE_SCHEMA):
    model, history = fit_with_history(claims, schema)
    return drift(conform(claims, model.layout), model.layout, history.proba)


def two_days(first, second):
    """Claims of two days, of which `first` and `second` in 200 are red."""
    red = np.arange(400) % 200 < np.repeat([first, second], 200)
    days = pd.to_datetime(np.repeat(["2024-01-01", "2024-01-02"], 200))
    claims = pd.DataFrame({"day": days, "colour": np.where(red, "red", "blue"), "grade": np.nan})
    kinds = {"day": "date", "colour": "category", "grade": "number"}
    layout = Layout(Schema(date="day", targets=[Target("grade", [0, 1])]), ("colour",), kinds)
    return drift(conform(claims, layout), layout, {"grade": np.full((400, 2), np.nan)})


def test_the_p_value_is_a_corrected_g_test():
    (shift,) = two_days(40, 80).features
    plain = chi2_contingency([[40, 160], [80, 120]], correction=False, lambda_="log-likelihood").pvalue
    assert shift.p_value == pytest.approx(plain * 2 * 2)  # Two traits, and half of the false alarms.
    assert (shift.position, abs(shift.after - shift.before), shift.alarm) == (200, pytest.approx(0.2), True)


def test_the_order_within_a_day_is_no_drift():
    assert two_days(100, 100).alarms == []


def test_a_recent_change_in_one_feature_is_named(model, claims):
    claims = conform(claims, model.layout)
    claims.loc[claims.index[-150:], "odometer_km"] *= 1.6
    found = drift(claims, model.layout, {name: np.full((len(claims), 11), np.nan) for name in model.targets})
    alarms = [shift for shift in found.features if shift.alarm]
    assert [shift.column for shift in alarms] == ["odometer_km"]
    assert abs(alarms[0].position - (len(claims) - 150)) < 50


def test_too_few_claims_are_not_tested(model, claims):
    for count in 0, 60:
        few = conform(claims[:count], model.layout)
        found = drift(few, model.layout, {name: np.full((count, 11), 1 / 11) for name in model.targets})
        assert found.decisions == found.features == []


def test_false_alarms_are_rare_with_the_true_chances(model):
    market = sample_market(30_000, 0, seed=3, policy_change=False)
    claims, alarms = conform(market.claims, model.layout), 0
    for run in range(30):
        proba = {name: chances[run::30] for name, chances in market.proba.items()}
        alarms += bool(drift(claims[run::30], model.layout, proba).alarms)
    assert alarms <= 4


@pytest.mark.long
def test_the_samples_policy_change_raises_the_alarm():
    found = drift_after_a_fit(sample_market().claims)
    assert {shift.column for shift in found.decisions if shift.alarm} == {"parts_granted", "labor_granted"}
    assert abs(found.times[found.decisions[0].position] - POLICY_CHANGE) < pd.Timedelta(days=14)


@pytest.mark.long
def test_at_most_11_of_100_fitted_markets_without_drift_raise_the_alarm():
    parts, labor = SAMPLE_SCHEMA.targets
    schema = replace(SAMPLE_SCHEMA, targets=[parts], ignore=[labor.column, labor.final])
    markets = (sample_market(1500, 0, seed, policy_change=False) for seed in range(100))
    assert sum(bool(drift_after_a_fit(market.claims, schema).alarms) for market in markets) <= 11
