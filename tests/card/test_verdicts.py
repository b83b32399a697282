"""Verdicts follow the claims: a planted fault is named, and an absent one is not."""

from dataclasses import replace

import numpy as np
import pytest

from eddss_core import Strategy, fit
from eddss_core.card import drivers, fairness, quality
from eddss_core.data.sample import UNUSED_FEATURES, sample_claims
from eddss_core.evaluation.trial import Trial, source_of

COLUMN = "parts_granted"


@pytest.fixture(scope="module")
def trial(model, claims):
    return Trial(model, Strategy(), source_of(model, claims), explained=40)


def with_experts(trial, actual):
    """The trial, had the experts decided the tuning claims so."""
    tuning = trial.held_out
    targets = {**tuning.targets, COLUMN: replace(tuning[COLUMN], actual=actual)}
    return replace(trial, model=replace(trial.model, tuning=replace(tuning, targets=targets)))


def test_a_group_that_experts_treat_better_than_the_model_does_is_named(trial):
    ranks, target = trial.decisions.ranks[COLUMN], trial.held_out[COLUMN]
    favoured = (trial.columns["assessor"] == "A03").to_numpy()
    verdict = fairness.groups(
        with_experts(trial, np.where(favoured, target.cap, ranks)), COLUMN, "assessor"
    ).verdict
    assert "leans further towards 0 % for “A03”" in verdict
    assert "agrees less often on “A03”" in verdict
    assert "agrees less" not in fairness.groups(with_experts(trial, ranks), COLUMN, "assessor").verdict


def test_every_column_can_be_grouped_without_losing_a_claim(trial):
    columns = fairness.group_columns(trial)
    assert columns[0] == "assessor"
    for column in ("received", "defect_code", "months_since_service", "parts_after_review"):
        assert fairness.groups(trial, COLUMN, column).table["claims"].sum() == len(trial.held_out)


def test_a_change_of_policy_shows_over_time(trial):
    ranks, dates = trial.decisions.ranks[COLUMN], trial.columns["received"]
    stricter = with_experts(trial, np.where(dates > dates.quantile(0.7), 0, ranks))
    assert "is falling" in quality.over_time(stricter, COLUMN).verdict
    assert "no clear trend" in quality.over_time(with_experts(trial, ranks), COLUMN).verdict


def test_chances_are_called_honest_only_if_experts_decide_by_them(trial):
    proba, rng = trial.held_out[COLUMN].proba, np.random.default_rng(0)
    drawn = (proba.cumsum(axis=1) < rng.random((len(proba), 1))).sum(axis=1)
    for actual, words in [
        (drawn, "nowhere by more"),
        (proba.argmax(axis=1), "too modest"),
        (drawn[::-1], "too sure"),
    ]:
        assert words in quality.calibration(with_experts(trial, actual), COLUMN).verdict


def test_money_missed_is_summed_on_each_side(trial):
    target = trial.held_out[COLUMN]
    gaps = (trial.decisions.ranks[COLUMN] - target.actual) / 10 * target.amount
    ours = quality.comparison(trial, COLUMN).table.set_index("metric")[quality.OURS]
    assert ours["underpayment"] == pytest.approx(-gaps[gaps < 0].sum())
    assert ours["overpayment"] == pytest.approx(gaps[gaps > 0].sum())


def test_every_level_that_experts_chose_has_a_typical_claim(trial):
    target = trial.held_out[COLUMN]
    levels = [target.scale.labels[rank] for rank in np.unique(target.actual)]
    assert drivers.typical(trial, COLUMN).table["Decision"].tolist() == levels


def test_misses_are_told_apart_by_direction(trial):
    verdict = quality.confusion(with_experts(trial, trial.held_out[COLUMN].cap), COLUMN).verdict
    assert " and 0.0 % too high. The commonest miss is 0 % where the expert chose 100 %" in " ".join(
        verdict.split()
    )


@pytest.mark.parametrize("feature", ["months_since_service", "defect_code", "odometer_km"])
def test_dependence_keeps_every_claim_in_the_picture(trial, feature):
    assert sum(len(trace.x) for trace in drivers.dependence(trial, COLUMN, feature).chart.data) == 40


def test_age_is_said_to_lower_the_decision(trial):
    assert "Vehicle age (months)" in drivers.directions(trial, COLUMN).verdict.split("raises")[-1]
    ages = drivers.typical(trial, COLUMN).table["Vehicle age (months)"].astype(int)
    assert ages.iloc[0] > ages.iloc[-1]


@pytest.mark.long
def test_features_that_the_policy_uses_rank_above_those_that_it_ignores(schema):
    importance = drivers.effects(Trial(fit(sample_claims(), schema), Strategy()), COLUMN).importance
    used = [
        "vehicle_age_months",
        "odometer_km",
        "defect_code",
        "assembly",
        "regular_service",
        "goodwill_plan",
    ]
    used += [
        "customer_type",
        "first_owner",
        "request_timing",
        "earlier_claims",
        "parts_cost",
        "parts_requested",
    ]
    assert importance[used].min() > importance[list(UNUSED_FEATURES)].max()
