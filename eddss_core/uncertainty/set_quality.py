"""How prediction sets keep their promise, on decided claims that did not calibrate them."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from eddss_core.model.forecast import TargetForecast
from eddss_core.model.remembering import remembered
from eddss_core.uncertainty.sets import SetScore, has_gap, prediction_sets

COVERAGES = (*(np.arange(50, 90, 5) / 100), *(np.arange(90, 100) / 100))

_halves = remembered(lambda held_out: [held_out.take(slice(start, None, 2)) for start in (0, 1)])


def crossed_sets(held_out: TargetForecast, coverage: float, score: SetScore, by_level: bool) -> np.ndarray:
    """Sets, (claims, levels), for which each half of the claims is calibrated on the other."""
    sets, halves = np.empty(held_out.proba.shape, bool, order="F"), _halves(held_out)
    for start in (0, 1):
        sets[start::2] = prediction_sets(halves[start], halves[1 - start], coverage, score, by_level)
    return sets


def covered(held_out: TargetForecast, sets: np.ndarray) -> np.ndarray:
    """Whether each claim's set holds the expert's decision."""
    return sets[np.arange(len(sets)), held_out.actual]


def set_figures(held_out: TargetForecast, sets: np.ndarray) -> dict[str, float]:
    """The `coverage`, the mean `size`, and the share of sets with `gaps`."""
    return {
        "coverage": covered(held_out, sets).mean(),
        "size": sets.sum() / len(sets),
        "gaps": has_gap(sets).mean(),
    }


def coverage_by_level(held_out: TargetForecast, sets: np.ndarray) -> pd.DataFrame:
    """For each level that experts chose: how many `claims` they chose it for, and the `coverage` on those."""
    by_rank = pd.Series(covered(held_out, sets)).groupby(held_out.actual).agg(claims="size", coverage="mean")
    return by_rank.set_axis(np.take(held_out.scale.labels, by_rank.index))


@remembered
def set_curves(held_out: TargetForecast, by_level: bool) -> dict[str, pd.DataFrame]:
    """For each score, the `set_figures` by the coverage that is asked for."""
    scores: Sequence[SetScore] = get_args(SetScore)
    return {
        score: pd.DataFrame(
            [set_figures(held_out, crossed_sets(held_out, asked, score, by_level)) for asked in COVERAGES],
            COVERAGES,
        )
        for score in scores
    }
