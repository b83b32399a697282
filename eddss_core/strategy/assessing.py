"""Everything about a claim's decision that comes before the routing threshold."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eddss_core.model.forecast import Forecast
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.choosing import cheapest_ranks, prescribed_ranks
from eddss_core.strategy.doubt import Ranks, disagreement, expected_loss, measured
from eddss_core.strategy.guardrails import firing, guard
from eddss_core.strategy.layers import risks
from eddss_core.strategy.routing import Capacity, Defer, Layered, Ranked, ReviewCost, SetSize
from eddss_core.strategy.selector import error_chance, human_advantage
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.sets import prediction_sets


@dataclass(frozen=True, eq=False)
class Assessment:
    """Arrays with one entry for each claim. Mappings go by the target's column."""

    ranks: Ranks
    unguarded: Ranks
    """The ranks that would be prescribed without guardrails."""
    sets: Mapping[str, np.ndarray]
    """(claims, levels): whether the level is in the prediction set."""
    fired: np.ndarray
    """(guardrails, claims): whether the guardrail's conditions hold."""
    doubt: np.ndarray
    """What the routing rule ranks claims by, the surest lowest."""
    holds: Mapping[Cause, np.ndarray]
    """What sends claims to review under any rule, with the claims that it sends."""

    @property
    def eligible(self) -> np.ndarray:
        """Whether the routing rule may automate the claim."""
        return ~np.logical_or.reduce(list(self.holds.values()))


def assess(forecast: Forecast, strategy: Strategy, tuning: Forecast, calibration: Forecast) -> Assessment:
    """Apply `strategy` to `forecast`. Selectors learn from `tuning`, and sets from `calibration`."""
    for guardrail in strategy.guardrails:
        forecast.schema.target(guardrail.target or forecast.schema.targets[0].column)
    fired = firing(strategy.guardrails, forecast.fields)
    rule, unguarded, ranks, sets, layers = strategy.routing, {}, {}, {}, []
    for column, target in forecast.targets.items():
        unguarded[column] = cheapest_ranks(target, strategy)
        ranks[column] = guard(unguarded[column], target.cap, target.target, strategy.guardrails, fired)
        if isinstance(rule, Layered):
            layers.append(risks(target, calibration[column], rule, ranks[column]))
            sets[column] = layers[-1].levels(target)
        else:
            sets[column] = prediction_sets(
                target, calibration[column], strategy.set_coverage, strategy.set_score, strategy.set_by_level
            )
    holds = {
        Cause.GUARDRAIL: fired[[guardrail.review for guardrail in strategy.guardrails]].any(axis=0),
        Cause.UNCHECKED: _unchecked(forecast, strategy, ranks),
        Cause.IRREGULAR: forecast.irregular,
        Cause.NOVEL: forecast.novelty >= 1 - strategy.novelty_gate * (1 + 1e-9),
        Cause.EMPTY_SET: ~np.logical_and.reduce([levels.any(axis=1) for levels in sets.values()]),
    }
    if isinstance(rule, Layered):
        too_risky = np.any([layer.too_risky(rule) for layer in layers], axis=0)
        holds[Cause.TIER_RISK], holds[Cause.PARTIAL_RISK] = too_risky
    return Assessment(ranks, unguarded, sets, fired, _doubt(forecast, strategy, ranks, sets, tuning), holds)


def _unchecked(forecast: Forecast, strategy: Strategy, ranks: Ranks) -> np.ndarray:
    """The claims on which a blank field hides whether a guardrail would have changed something."""
    unchecked = np.zeros(len(forecast), dtype=bool)
    for guardrail in strategy.guardrails:
        rows = np.flatnonzero(guardrail.unknown(forecast.fields))
        unchecked[rows] |= guardrail.review
        for column, target in forecast.targets.items():
            now, always = ranks[column][rows], np.ones((1, len(rows)), dtype=bool)
            unchecked[rows] |= guard(now, target.cap[rows], target.target, [guardrail], always) != now
    return unchecked


def _doubt(
    forecast: Forecast, strategy: Strategy, ranks: Ranks, sets: Mapping[str, np.ndarray], tuning: Forecast
) -> np.ndarray:
    rule, tolerance, targets = strategy.routing, strategy.tolerance, forecast.targets.items()
    match rule:
        case ReviewCost():
            return expected_loss(forecast, ranks, rule.error_cost, tolerance)
        case Defer() | Ranked(measure="learned"):
            tuned = {c: prescribed_ranks(t, tuning.fields, strategy) for c, t in tuning.targets.items()}
            select = human_advantage if isinstance(rule, Defer) else error_chance
            return select(forecast, ranks, tuning, tuned, tolerance)
        case SetSize():
            # The size of the set once the prescription is added to it.
            rows = np.arange(len(forecast))
            by_target = [
                sets[column].sum(axis=1) + 1.0 - sets[column][rows, ranks[column]] for column in sets
            ]
        case Layered() | Ranked(measure="disagreement"):
            by_target = [disagreement(target, ranks[column], tolerance) for column, target in targets]
        case _:
            by_target = [measured(target, rule.measure) for _, target in targets]
    # Doubts have twelve digits. Below those, novelty parts ties, so that a capacity can be filled.
    return np.maximum.reduce(by_target) + (forecast.novelty * 1e-13 if isinstance(rule, Capacity) else 0)
