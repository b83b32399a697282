import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eddss_core import fit
from eddss_core.data.sample import sample_market
from eddss_core.errors import EddssError
from eddss_core.evaluation.metrics import calibration_error
from eddss_core.model.fitting import split_claims
from eddss_core.model.training import Period, Training

TARGET = "parts_granted"


@pytest.fixture(scope="module")
def parts(schema):
    """The sample's schema with one target."""
    return replace(schema, targets=schema.targets[:1], ignore=["labor_granted", "labor_after_review"])


@pytest.fixture(scope="module")
def fresh():
    return sample_market(4000, 400, seed=9, policy_change=False)


def expected(model, claims):
    return model.predict(claims)[TARGET].proba @ np.arange(0, 101, 10)


def test_forecasts_are_calibrated_and_never_above_the_request(model, fresh):
    target = model.predict(fresh.claims[:4000])[TARGET]
    assert calibration_error(target.actual, target.proba) < 0.04
    assert (target.proba.argmax(axis=1) == target.actual).mean() > 0.8
    assert not target.proba[np.arange(11) > target.cap[:, None]].any()


def test_a_forecast_depends_on_neither_id_date_assessor_decision_nor_batch(model, fresh):
    claims = fresh.claims[:700]
    other = claims.assign(
        claim_no="x" + claims["claim_no"], received=pd.Timestamp("2001-01-01"), assessor="Z"
    )
    whole, part = model.predict(claims), model.predict(other.drop(columns=TARGET)[600:603].iloc[:, ::-1])
    np.testing.assert_allclose(part[TARGET].proba, whole[TARGET].proba[600:603], atol=1e-9)
    np.testing.assert_array_equal(part.novelty, whole.novelty[600:603])


def test_claims_of_a_new_kind_are_novel_and_about_one_in_a_hundred_others(model, fresh):
    novel = model.predict(fresh.claims).novelty >= 0.99
    assert novel[fresh.new_kind].all()
    assert novel[~fresh.new_kind].mean() < 0.025


@pytest.mark.parametrize("mileage", [-5, 5e6, 1e300, np.nan])
def test_a_number_unlike_any_seen_makes_a_claim_novel(model, claims, mileage):
    assert model.predict(claims[-20:].assign(odometer_km=mileage)).novelty.min() >= 0.99


def test_a_missing_column_is_named(model, claims):
    with pytest.raises(EddssError, match="odometer_km"):
        model.predict(claims.drop(columns="odometer_km"))


def test_the_newest_claims_are_held_out_and_shape_nothing(claims, parts):
    past = claims[:600]
    model = fit(past, parts)
    split = split_claims(past, model)
    held_out = np.r_[split.tuning, split.calibration]
    assert len(held_out) == 180
    assert past["received"].iloc[held_out].min() >= past["received"].iloc[split.training].max()
    altered = past.assign(**{TARGET: past[TARGET].mask(past.index.isin(held_out), 0)})
    np.testing.assert_array_equal(expected(fit(altered, parts), claims[-60:]), expected(model, claims[-60:]))


def test_more_mileage_never_raises_the_expected_decision_if_it_may_not(claims, parts):
    noisy = claims[:1500].assign(odometer_km=lambda table: table["odometer_km"] + 300 * table[TARGET])
    sweep = (
        claims[-40:]
        .drop(columns="odometer_km")
        .merge(pd.Series(range(0, 300_000, 2000), name="odometer_km"), "cross")
    )
    free, held = (
        np.diff(expected(fit(noisy, parts, training=Training(monotone=ways)), sweep).reshape(40, -1))
        for ways in ({}, {"odometer_km": "lowers"})
    )
    assert held.max() <= 1e-9 < free.max()
    assert held.min() < -1


def test_features_periods_and_assessors_can_be_left_out(claims, parts):
    past, day = claims[:900], datetime.date(2024, 2, 1)
    training = Training(
        without_features=["dealer"], without_periods=[Period(last=day)], without_assessors=["A01"]
    )
    model = fit(past, parts, training=training)
    kept = (past["received"] > pd.Timestamp(day)) & (past["assessor"] != "A01")
    assert model.trained_on + len(model.tuning) + len(model.calibration) == kept.sum()
    assert len(model.predict(past.drop(columns="dealer"))) == 900


@pytest.mark.parametrize(
    "training",
    [
        Training(rare_level_weight=1),
        Training(age_smoothing=0.6),
        Training(soft_labels={TARGET: 0.67 * np.eye(11) + 0.03}),
    ],
    ids=["weights", "age", "soft labels"],
)
def test_weights_and_soft_labels_give_rare_levels_more_chance(claims, parts, training):
    plain, steered = (
        fit(claims[:600], parts, training=each).tuning[TARGET].proba[:, [1, 2, 4, 6, 9]].sum(axis=1).mean()
        for each in (Training(), training)
    )
    assert steered > 2 * plain
