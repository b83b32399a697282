"""The prescription: the candidate level of least expected cost, within the request and the guardrails."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.errors import EddssError
from eddss_core.model.forecast import TargetForecast
from eddss_core.model.remembering import remembered
from eddss_core.strategy.costs import cost_matrix
from eddss_core.strategy.guardrails import firing, guard
from eddss_core.strategy.layers import fitted_with, layered_ranks
from eddss_core.strategy.smoothing import smoothing_matrix
from eddss_core.strategy.strategy import Strategy

# Added for each step up the scale, so that ties go to the lower level whatever the rounding.
_TIE_BREAK = 1e-13


@dataclass(frozen=True)
class _Contest:
    """Claims with the same request that have more than one candidate level."""

    cap: int
    rows: np.ndarray
    proba: np.ndarray
    """(levels, claims)."""
    handicap: np.ndarray
    """(levels up to the cap, claims): infinite for levels that are not candidates."""


def prescribed_ranks(forecast: TargetForecast, fields: pd.DataFrame, strategy: Strategy) -> np.ndarray:
    """Each claim's prescribed rank under the strategy's costs, smoothing and guardrails."""
    fired = firing(strategy.guardrails, fields)
    return guard(
        cheapest_ranks(forecast, strategy), forecast.cap, forecast.target, strategy.guardrails, fired
    )


def cheapest_ranks(
    forecast: TargetForecast, strategy: Strategy, smoothed: np.ndarray | None = None
) -> np.ndarray:
    """Each claim's candidate rank of least expected cost, before any guardrail.

    `smoothed` probabilities, from a model trained on soft labels, take the place of the live smoothing.
    Without smoothing, a hierarchical model that has learned with these costs prescribes by itself.
    """
    try:
        costs = cost_matrix(strategy.costs, forecast.scale)
        smoothing = smoothing_matrix(strategy.smoothing, strategy.smoothing_strength, forecast.prior)
    except EddssError as error:
        raise EddssError(error.problem, column=forecast.target.column) from None
    if strategy.smoothing is None and fitted_with(forecast, strategy.costs):
        return layered_ranks(forecast).copy()
    likeliest, contests = _contests(forecast, strategy.candidate_floor)
    ranks = likeliest.copy()
    for contest in contests:
        # What smoothing moves above the request counts as the request.
        folded = costs[np.minimum(np.arange(len(costs)), contest.cap), : contest.cap + 1] / costs.max()
        expected = (smoothing @ folded).T @ contest.proba
        if smoothed is not None:
            expected = folded.T @ smoothed[contest.rows].T
        expected += contest.handicap
        # The same as `argmin`, which is several times slower over so short an axis.
        cheapest = expected == expected.min(axis=0)
        ranks[contest.rows] = (cheapest * np.arange(len(cheapest), dtype=np.int8)[:, None]).max(axis=0)
    return ranks


@remembered
def _contests(forecast: TargetForecast, floor: float) -> tuple[np.ndarray, list[_Contest]]:
    """The likeliest ranks, and the claims that a strategy can move: on most, there is nothing to choose."""
    proba, cap = forecast.proba, forecast.cap
    ranks = np.arange(proba.shape[1])
    likeliest = proba.argmax(axis=1)
    peak = np.take_along_axis(proba, likeliest[:, None], axis=1)
    candidates = (proba >= (floor - 1e-12) * peak) & (ranks <= cap[:, None])
    contested = candidates.sum(axis=1) > 1
    contests = []
    for request in np.unique(cap[contested]):
        rows = np.flatnonzero(contested & (cap == request))
        handicap = np.where(candidates[rows], ranks * _TIE_BREAK, np.inf)[:, : request + 1]
        contests.append(_Contest(request, rows, proba[rows].T.copy(), handicap.T.copy()))
    return likeliest, contests
