"""Prescriptions, conformal sets and risks of the hierarchical engine (Haas 2025)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eddss_core.errors import EddssError
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast
from eddss_core.model.hierarchical_layers import PARTIAL, TIERS, Layers, question_weights, tiers
from eddss_core.model.remembering import remembered
from eddss_core.strategy.costs import Costs, cost_matrix
from eddss_core.strategy.routing import Layered
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.sets import conformal_quantile

if TYPE_CHECKING:
    from eddss_core.model.engine import Engine

# Lets a risk of a third pass a limit that was written as 0.333.
_SLACK = 1e-3


def hierarchical_engine(costs: Costs = "neutral") -> "Engine":
    """The engine for `fit`. Its first layer learns with `costs`."""
    from eddss_core.model.hierarchical import learn_hierarchical

    return lambda examples, progress: learn_hierarchical(
        examples, progress, cost_matrix(costs, examples.scale)
    )


def is_hierarchical(forecast: Forecast) -> bool:
    return all(target.layers is not None for target in forecast.targets.values())


def fitted_with(forecast: TargetForecast, costs: Costs) -> bool:
    """Whether the forecast is the hierarchical engine's, and a refit with `costs` would change nothing."""
    return forecast.layers is not None and np.allclose(
        forecast.layers.weights, question_weights(cost_matrix(costs, forecast.scale))
    )


@remembered
def layered_ranks(forecast: TargetForecast) -> np.ndarray:
    """The tier that the yes answers add up to, within the request; if partial, the median's nearest level."""
    layers, levels = _layers(forecast), len(forecast.scale)
    tier = np.minimum((layers.above > 0.5).sum(axis=1), tiers(forecast.cap, levels))
    return np.choose(tier, [0, _nearest_partial(forecast, layers.quantile(0.5)), levels - 1])


@dataclass(frozen=True, eq=False)
class Risks:
    """What both layers' conformal predictors say about one target's prescriptions."""

    tiers: np.ndarray
    """(claims, tiers): the first layer's prediction set."""
    interval: np.ndarray
    """(2, claims): the second layer's interval, in the scale's unit."""
    tier_risk: np.ndarray
    """(claims,): the share of the tiers that are in the set or prescribed; 0 for an empty set."""
    partial_risk: np.ndarray
    """(claims,): the interval's width over that of all partial levels; 0 unless one is prescribed."""

    def too_risky(self, rule: Layered) -> tuple[np.ndarray, np.ndarray]:
        """The claims that the first layer, and those that the second, leaves to a person."""
        return self.tier_risk > rule.tier_risk + _SLACK, self.partial_risk > rule.partial_risk + 1e-9

    def levels(self, forecast: TargetForecast) -> np.ndarray:
        """The prediction set on the whole scale, (claims, levels). It holds the interval's rounded ends."""
        ranks = np.arange(len(forecast.scale))
        low, high = _nearest_partial(forecast, self.interval)[..., None]
        tier = tiers(ranks, len(ranks))
        return self.tiers[:, tier] & ((tier != PARTIAL) | ((low <= ranks) & (ranks <= high)))


def risks(forecast: TargetForecast, calibration: TargetForecast, rule: Layered, ranks: np.ndarray) -> Risks:
    """Split conformal sets of tiers, and conformalised quantile regression (Romano et al. 2019)."""
    values, decided = forecast.scale.values, calibration.actual != OPEN
    actual = tiers(calibration.actual, len(values))
    limit = conformal_quantile(_tier_scores(calibration)[decided, actual[decided]], rule.tier_coverage)
    in_set = _tier_scores(forecast) <= limit

    partial = actual == PARTIAL
    low, high = _quantile_range(_layers(calibration)[partial], rule.partial_coverage)
    granted = values[calibration.actual[partial]]
    margin = conformal_quantile(np.maximum(low - granted, granted - high), rule.partial_coverage)
    low, high = _quantile_range(_layers(forecast), rule.partial_coverage)
    # A negative margin shrinks an interval to its middle at most.
    reach = np.maximum((high - low) / 2 + margin, 0)
    span = values[-2] - values[1]

    prescribed = tiers(ranks, len(values))
    size: Any = sum(in_set[:, tier] | (prescribed == tier) for tier in TIERS)
    return Risks(
        tiers=in_set,
        interval=(low + high) / 2 + np.array([-reach, reach]),
        tier_risk=size * in_set.any(axis=1) / len(TIERS),
        partial_risk=np.minimum(2 * reach, span) / (span or 1) * (prescribed == PARTIAL),
    )


def set_coverage(strategy: Strategy, forecast: Forecast) -> float:
    """The least share of claims whose set holds the expert's decision. Under `Layered`, either layer may miss."""
    rule = strategy.routing
    if not isinstance(rule, Layered):
        return strategy.set_coverage
    partial = max(target.prior[1:-1].sum() for target in forecast.targets.values())
    return max(math.floor(100 * (rule.tier_coverage - (1 - rule.partial_coverage) * partial)), 0) / 100


def _layers(forecast: TargetForecast) -> Layers:
    if forecast.layers is None:
        raise EddssError(
            "the layered rule needs the hierarchical engine: choose that engine, or another rule"
        )
    return forecast.layers


@remembered
def _tier_scores(forecast: TargetForecast) -> np.ndarray:
    """(claims, tiers): the distance from the sum of the answers. NaN above the request, which no set admits."""
    highest = tiers(forecast.cap, len(forecast.scale))[:, None]
    position = np.minimum(_layers(forecast).above.sum(axis=1, keepdims=True), highest)
    return np.asfortranarray(np.where(highest >= TIERS, np.abs(position - TIERS), np.nan))


def _quantile_range(layers: Layers, coverage: float) -> tuple[np.ndarray, np.ndarray]:
    return layers.quantile((1 - coverage) / 2), layers.quantile((1 + coverage) / 2)


def _nearest_partial(forecast: TargetForecast, estimates: np.ndarray) -> np.ndarray:
    partial = forecast.scale.values[1:-1]
    return np.minimum(1 + np.searchsorted((partial[1:] + partial[:-1]) / 2, estimates), forecast.cap)
