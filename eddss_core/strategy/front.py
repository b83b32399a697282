"""The hierarchical engine's Pareto front of risk, agreement and automation, by random search (Haas 2025)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core.model.forecast import Forecast
from eddss_core.model.remembering import remembered
from eddss_core.strategy.assessing import assess
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.doubt import decided, wrong
from eddss_core.strategy.layers import risks
from eddss_core.strategy.routing import Layered
from eddss_core.strategy.strategy import Strategy

DRAWS = 1000
STOPS = {
    "tier_coverage": np.arange(1, 100) / 100,
    # A lower limit automates nothing, so no draw is spent on one.
    "tier_risk": np.arange(1, 4) / 3,
    "partial_coverage": np.arange(1, 100) / 100,
    "partial_risk": np.arange(201) / 200,
}
"""What is drawn for each of the `Layered` rule's controls."""
_BY_THE_RULE = (Cause.EMPTY_SET, Cause.TIER_RISK, Cause.PARTIAL_RISK)


def pareto_front(forecast: Forecast, strategy: Strategy) -> pd.DataFrame:
    """The drawn settings that no other one beats, from the least `automation` to the most.

    Each row has its `rule`, the `agreement` among automatic claims, and the `risk`: the mean over all claims
    of the largest risk in any layer of any target.
    """
    return _front(forecast, replace(strategy, routing=Layered()))


def undominated(gains: np.ndarray) -> np.ndarray:
    """Whether no other row of `gains` is at least as high in every column, and higher in one."""
    at_least = np.logical_and.reduce([gain[:, None] >= gain for gain in gains.T])
    return ~(at_least & ~at_least.T).any(axis=0)


@remembered
def _front(forecast: Forecast, strategy: Strategy) -> pd.DataFrame:
    calibration = forecast if forecast.calibration is None else forecast.calibration
    assessment, known = assess(forecast, strategy, calibration, calibration), decided(forecast)
    held = [claims for cause, claims in assessment.holds.items() if cause not in _BY_THE_RULE]
    eligible = known & ~np.any(held, axis=0)
    agrees = ~wrong(forecast, assessment.ranks, strategy.tolerance)
    rng, rows = np.random.default_rng(0), []
    for controls in zip(*(rng.choice(stops, DRAWS) for stops in STOPS.values()), strict=True):
        rule, automatic, risk = Layered(*controls), eligible.copy(), np.zeros(len(forecast))
        for column, target in forecast.targets.items():
            found = risks(target, calibration[column], rule, assessment.ranks[column])
            automatic &= (found.tier_risk > 0) & ~np.logical_or(*found.too_risky(rule))
            risk = np.maximum(risk, np.maximum(found.tier_risk, found.partial_risk))
        if automatic.any():
            rows.append((rule, automatic.sum() / known.sum(), agrees[automatic].mean(), risk[known].mean()))
    figures = ["automation", "agreement", "risk"]
    tried = pd.DataFrame(rows, columns=["rule", *figures]).drop_duplicates(figures)
    best = undominated(tried[figures].to_numpy(float) * [1, 1, -1])
    return tried[best].sort_values("automation", ignore_index=True)
