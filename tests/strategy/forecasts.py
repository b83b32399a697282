"""Forecasts written by hand, for tests that need to know every probability."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core import Schema, Target
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast, fold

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
