"""Split conformal prediction sets: the levels that hold the expert's decision with a chosen probability."""

import math
from typing import Literal

import numpy as np

from eddss_core.model.forecast import OPEN, TargetForecast
from eddss_core.model.remembering import remembered

SetScore = Literal["least_ambiguous", "adaptive", "contiguous"]


def prediction_sets(
    forecast: TargetForecast,
    calibration: TargetForecast,
    coverage: float,
    score: SetScore = "least_ambiguous",
    by_level: bool = False,
) -> np.ndarray:
    """Whether each level is in each claim's set, shape (claims, levels). None is above the request."""
    decided = np.flatnonzero(calibration.actual != OPEN)
    actual = calibration.actual[decided]
    seen = _scores(calibration, score)[decided, actual]
    groups = [seen[actual == rank] for rank in range(len(forecast.scale))] if by_level else [seen]
    sets = _scores(forecast, score) <= np.array([conformal_quantile(group, coverage) for group in groups])
    return _filled(sets) if by_level and score == "contiguous" else sets


def conformal_quantile(scores: np.ndarray, coverage: float) -> float:
    """The ceil((n + 1) * coverage)-th smallest score, or infinity where there are too few."""
    position = max(math.ceil(round((len(scores) + 1) * coverage, 9)), 1) - 1
    return float(np.partition(scores, position)[position]) if position < len(scores) else math.inf


def has_gap(sets: np.ndarray) -> np.ndarray:
    """Whether each set skips a level between two that it holds, shape (claims,)."""
    return (_filled(sets) != sets).any(axis=1)


def _filled(sets: np.ndarray) -> np.ndarray:
    return np.logical_or.accumulate(sets, axis=1) & np.logical_or.accumulate(sets[:, ::-1], axis=1)[:, ::-1]


@remembered
def _scores(forecast: TargetForecast, score: SetScore) -> np.ndarray:
    """How badly each level fits each claim. NaN above the request, which no threshold admits."""
    # Column by column in memory, as sums over a claim's few levels are many times faster that way.
    proba = np.asfortranarray(forecast.proba)
    scores = 1 - proba if score == "least_ambiguous" else _MASS_BEFORE[score](proba)
    scores[np.arange(proba.shape[1]) > forecast.cap[:, None]] = np.nan
    return scores


def _adaptive(proba: np.ndarray) -> np.ndarray:
    """The probability of all likelier levels (Romano, Sesia and Candès 2020).

    The level's own is left out: with it, the surest claims would score worst and get empty sets.
    """
    return np.array([(proba * (proba > own[:, None])).sum(axis=1) for own in proba.T]).T


def _contiguous(proba: np.ndarray) -> np.ndarray:
    """The probability gathered before a level joins an interval that grows towards its likelier neighbour."""
    rows = np.arange(len(proba))
    walled = np.pad(proba, ((0, 0), (1, 1)), constant_values=-1)
    scores = np.zeros_like(walled, order="F")
    low = high = walled.argmax(axis=1)
    mass = walled[rows, low]
    for _ in range(proba.shape[1] - 1):
        down = walled[rows, low - 1] >= walled[rows, high + 1]
        low, high = low - down, high + ~down
        joined = np.where(down, low, high)
        scores[rows, joined] = mass
        mass = mass + walled[rows, joined]
    return scores[:, 1:-1]


_MASS_BEFORE = {"adaptive": _adaptive, "contiguous": _contiguous}
