"""Forecasts written by hand, for tests that need to know every probability."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core import Schema, Target
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast, fold
from eddss_core.model.hierarchical_layers import QUANTILES, Layers, question_weights
from eddss_core.strategy.costs import cost_matrix

PERCENT = tuple(range(0, 101, 10))
GRADES = ("deny", "settle", "approve")


def chances(by_level, levels=PERCENT):
    return [by_level.get(level, 0) for level in levels]


def forecast_of(proba, levels=PERCENT, *, actual=OPEN, final=OPEN, cap=None, amount=None, **fields):
    """A forecast of the target "granted". Other keywords are the claims' fields."""
    proba = np.array(proba, dtype=float)
    claims = len(proba)
    target = Target("granted", levels, amount=None if amount is None else "amount")
    cap, amount, actual, final = (
        np.broadcast_to(values, claims)
        for values in (
            len(levels) - 1 if cap is None else cap,
            np.nan if amount is None else amount,
            actual,
            final,
        )
    )
    proba = fold(proba, cap)
    granted = TargetForecast(target, proba, proba[None], proba.mean(axis=0), cap, amount * 1.0, actual, final)
    ids, table = np.arange(claims).astype(str), pd.DataFrame(fields, index=range(claims))
    return Forecast(
        Schema(targets=[target]), ids, {"granted": granted}, table, np.zeros(claims), np.zeros(claims, bool)
    )


def calibrated(claims, levels=PERCENT, seed=0, spread=0.05, **options):
    """Random probabilities, with decisions that are drawn from them."""
    rng = np.random.default_rng(seed)
    proba = rng.dirichlet(np.full(len(levels), spread), claims)
    return forecast_of(proba, levels, actual=rng.multinomial(1, proba).argmax(axis=1), **options)


def with_held_out(forecast, tuning, calibration=None):
    return replace(forecast, tuning=tuning, calibration=tuning if calibration is None else calibration)


def layered(above, quantiles, **options):
    """A hierarchical forecast, fitted with neutral costs: answers of shape (claims, 2), and quantiles."""
    forecast = forecast_of(np.full((len(above), len(PERCENT)), 1 / len(PERCENT)), **options)
    weights = question_weights(cost_matrix("neutral", forecast["granted"].scale))
    layers = Layers(np.array(above), np.broadcast_to(quantiles, (len(above), len(QUANTILES))), weights)
    return replace(forecast, targets={"granted": replace(forecast["granted"], layers=layers)})


def random_layered(claims, seed=0):
    """Decisions that are drawn from the answers, and that spread more than the quantiles say."""
    rng = np.random.default_rng(seed)
    tiers, middle = rng.dirichlet([0.2] * 3, claims), rng.uniform(25, 75, claims)
    partial = (rng.normal(middle, 9) / 10).round().clip(1, 9).astype(int)
    actual = np.choose(rng.multinomial(1, tiers).argmax(axis=1), [0, partial, 10])
    quantiles = middle[:, None] + rng.uniform(1, 5, (claims, 1)) * np.arange(-3, 4)
    return layered(1 - tiers.cumsum(axis=1)[:, :2], quantiles, actual=actual)
