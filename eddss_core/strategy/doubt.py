"""How doubtful each claim's prescriptions are, and whether they turned out wrong."""

from collections.abc import Mapping

import numpy as np

from eddss_core.errors import EddssError
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast
from eddss_core.model.remembering import remembered
from eddss_core.uncertainty.decomposition import decompose
from eddss_core.uncertainty.measures import uncertainty

Ranks = Mapping[str, np.ndarray]
"""For each target's column, a rank for each claim."""

measured = remembered(lambda forecast, measure: uncertainty(forecast.proba, measure))
"""An uncertainty measure of a target's forecast."""

decomposed = remembered(lambda forecast: decompose(forecast.members))
"""The total, aleatoric and epistemic uncertainty of a target's forecast."""


def disagreement(forecast: TargetForecast, ranks: np.ndarray, tolerance: int = 0) -> np.ndarray:
    """The chance that the expert's decision is more than `tolerance` steps from `ranks`."""
    by_level, safest, least = _disagreements(forecast, tolerance)
    # Most claims get their safest level, and a copy is much faster than a look-up in the large table.
    chance, others = least.copy(), np.flatnonzero(ranks != safest)
    chance[others] = by_level[others, ranks[others]]
    return chance


def expected_loss(forecast: Forecast, ranks: Ranks, error_cost: float, tolerance: int = 0) -> np.ndarray:
    """The money expected to be paid too much or too little, plus `error_cost` for each wrong decision."""
    if not error_cost and not any(map(pays, forecast.targets.values())):
        raise EddssError("these decisions are no shares of an amount: give the cost of a wrong decision")
    loss = np.zeros(len(forecast))
    for column, target in forecast.targets.items():
        loss += error_cost * disagreement(target, ranks[column], tolerance)
        if pays(target):
            shares = target.scale.values / 100
            missed = (target.proba * np.abs(shares - shares[ranks[column], None])).sum(axis=1)
            loss += missed * np.nan_to_num(np.abs(target.amount))
    return loss


def pays(forecast: TargetForecast) -> bool:
    """Whether the target is a percentage of an amount, so that a prescription is a payout."""
    return forecast.scale.is_percent and forecast.target.amount is not None


def decided(forecast: Forecast, by: str = "actual") -> np.ndarray:
    """Whether each claim has the expert's (`actual`) or the reviewer's (`final`) decision on every target."""
    return np.logical_and.reduce([getattr(target, by) != OPEN for target in forecast.targets.values()])


def wrong(forecast: Forecast, ranks: Ranks, tolerance: int = 0, by: str = "actual") -> np.ndarray:
    """Whether any of a claim's `ranks` is more than `tolerance` steps from the decision taken."""
    steps = [np.abs(ranks[column] - getattr(target, by)) for column, target in forecast.targets.items()]
    return np.maximum.reduce(steps) > tolerance


@remembered
def _disagreements(forecast: TargetForecast, tolerance: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chance of disagreement with each level, the rank at which it is least, and that least chance."""
    ranks = np.arange(len(forecast.scale))
    near = forecast.proba @ (np.abs(ranks - ranks[:, None]) <= tolerance) if tolerance else forecast.proba
    # Rounding keeps floating-point noise from splitting ties, or from passing a threshold such as 0.1.
    by_level = (1 - near).round(12).clip(0, 1)
    return by_level, by_level.argmin(axis=1), by_level.min(axis=1)
