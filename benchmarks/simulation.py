"""Repeated calibrations on a synthetic market whose truth is known. The tests use these too."""

import warnings
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from eddss_core.data.sample import SAMPLE_SCHEMA, sample_market
from eddss_core.data.targets import amounts, caps, ranks
from eddss_core.model.forecast import Forecast, TargetForecast
from eddss_core.strategy.deciding import certificate_for, decide
from eddss_core.strategy.doubt import wrong
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import Certified
from eddss_core.strategy.strategy import Strategy

GUARDRAILS = (
    Guardrail((Condition("odometer_km", above=200_000),), at_most=50),
    Guardrail((Condition("total_cost", above=5_000),), review=True),
)


@cache
def population(claims: int = 40_000) -> Forecast:
    """Decided claims with two targets, as a flawed model sees them: noisy, too sure, and with many ties."""
    market, rng = sample_market(claims, 0, seed=7), np.random.default_rng(7)
    table, targets = market.claims, {}
    for target in SAMPLE_SCHEMA.targets:
        seen = market.proba[target.column] ** 1.2 * rng.lognormal(0, 0.4, (claims, len(target.scale)))
        proba = (seen / seen.sum(axis=1, keepdims=True)).round(2)
        proba /= proba.sum(axis=1, keepdims=True)
        facts = caps(table, target), amounts(table, target), ranks(table, target), ranks(table, target, True)
        targets[target.column] = TargetForecast(target, proba, proba[None], proba.mean(axis=0), *facts)
    fields, regular = table[["odometer_km", "total_cost"]], np.zeros(claims, dtype=bool)
    return Forecast(SAMPLE_SCHEMA, np.full(claims, ""), targets, fields, rng.random(claims), regular)


@dataclass(frozen=True)
class Calibration:
    """One draw of held-out claims, judged on the whole population that they were drawn from."""

    automation: float
    error: float
    limit: float
    """The error rate that was promised."""
    coverage: float
    """Of the first target's sets."""


def calibrations(strategy: Strategy, size: int, runs: int = 200) -> pd.DataFrame:
    """A `Calibration` for each of `runs` draws of `size` tuning and `size` calibration claims."""
    everyone, results = population(), []
    column, target = next(iter(everyone.targets.items()))
    for tuning, calibration in draws(size, runs):
        held_out = everyone.take(tuning), everyone.take(calibration)
        decisions = decide(replace(everyone, tuning=held_out[0], calibration=held_out[1]), strategy)
        errors = wrong(everyone, decisions.ranks, strategy.tolerance)[decisions.automatic]
        covered = decisions.sets[column][np.arange(len(everyone)), target.actual]
        limit = certificate_for(*held_out, strategy).max_error
        rates = decisions.automatic.mean(), errors.sum() / max(len(errors), 1), limit, covered.mean()
        results.append(Calibration(*rates))
    return pd.DataFrame(results)


def mapie_automation(strategy: Strategy, size: int, runs: int = 200, halves: int = 1) -> float:
    """The mean share that MAPIE's controller automates on the same draws, with the same doubts and gates.

    It needs no tuning claims, so with two `halves` it calibrates on those as well.
    """
    from mapie.risk_control import BinaryClassificationController

    everyone, rule, shares = population(), strategy.routing, []
    assert isinstance(rule, Certified)
    decisions = decide(everyone, strategy)
    sure = np.where(decisions.eligible, 1 - decisions.doubt, 0)
    right = ~wrong(everyone, decisions.ranks, strategy.tolerance)
    for drawn in draws(size, runs):
        rows = drawn[-halves:].ravel()
        controller = BinaryClassificationController(
            lambda some: np.c_[1 - sure[some], sure[some]], "precision", 1 - rule.max_error, rule.confidence
        )
        with warnings.catch_warnings(action="ignore"):  # It warns whenever it can certify nothing.
            threshold = controller.calibrate(rows, right[rows].astype(int)).best_predict_param
        shares.append(0 if threshold is None else (sure >= threshold).mean())
    return float(np.mean(shares))


def draws(size: int, runs: int) -> np.ndarray:
    """Positions in the population, shape (runs, 2, size). With replacement, so that it is the truth."""
    return np.random.default_rng(0).integers(len(population()), size=(runs, 2, size))
