"""A strategy in words."""

import zlib

from eddss_core.data.schema import Schema
from eddss_core.strategy.costs import Asymmetric, Blocks, Costs, Lean, Tilt
from eddss_core.strategy.routing import (
    DOUBTS,
    Capacity,
    Certified,
    Defer,
    Layered,
    Ranked,
    ReviewCost,
    Routing,
    Threshold,
)
from eddss_core.strategy.smoothing import Relation, Shape
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, money

PRESETS = {
    "neutral": "Neutral",
    "customer_friendly": "Customer-friendly",
    "cost_oriented": "Cost-oriented",
    "exact": "Every miss costs the same",
    "absolute": "A miss costs its size",
    "quadratic": "Large misses cost most",
}
SHAPES = {
    "generous": "Generous: towards higher levels",
    "cautious": "Cautious: towards lower levels",
    "basic": "Both ways alike",
    "prior": "Most from the commonest levels",
    "exponential": "Exponential shape",
    "binomial": "Binomial shape",
    "poisson": "Poisson shape",
    "beta": "Beta shape",
    "triangular": "Triangular shape",
}
OWN_RELATION = "Set for each level"
SET_SCORES = {"least_ambiguous": "Smallest", "adaptive": "Adaptive", "contiguous": "Without gaps"}


def describe(strategy: Strategy, schema: Schema) -> dict[str, str]:
    """A title and a short text for each part of the strategy. The text may quote the user's data."""
    gate = _share(strategy.novelty_gate)
    return {
        "Costs": _costs(strategy.costs),
        "Smoothing": _smoothing(strategy),
        "Unlikely levels": f"Never under {_share(strategy.candidate_floor)} of the likeliest level's chance",
        "Automation": _routing(strategy.routing, schema.currency),
        "An error is": f"More than {count(strategy.tolerance, 'step')} off"
        if strategy.tolerance
        else "Any miss",
        "Novel claims": f"Reviewed if among the most unusual {gate}"
        if strategy.novelty_gate
        else "Not held back",
        "Plausible levels": _sets(strategy),
        "Guardrails": "; ".join(guardrail.describe(schema) for guardrail in strategy.guardrails) or "None",
    }


def _costs(costs: Costs) -> str:
    match costs:
        case str():
            return PRESETS[costs]
        case Lean(0):
            return PRESETS["neutral"]
        case Tilt(0):
            return PRESETS["exact"]
        case Lean(lean):
            return (
                f"{PRESETS['customer_friendly' if lean > 0 else 'cost_oriented']}, {abs(lean):g} × the preset"
            )
        case Tilt(tilt):
            return f"Agreement first, tilted {abs(tilt):g} {'up' if tilt > 0 else 'down'}"
        case Asymmetric(too_low, too_high):
            return f"Too low costs {too_low:g}, too high {too_high:g}"
        case Blocks():
            return f"Set one by one: {', '.join(f'{cost:.4g}' for cost in vars(costs).values())}"
    return f"A matrix of its own {_mark(costs)}"


def _smoothing(strategy: Strategy) -> str:
    smoothing, strength = strategy.smoothing, f"strength {strategy.smoothing_strength:g}"
    if isinstance(smoothing, Shape):
        return f"{SHAPES[smoothing.shape]}, α {smoothing.alpha:g}, {strength}"
    if smoothing is None:
        return "None"
    if isinstance(smoothing, Relation):
        return f"{OWN_RELATION} {_mark(smoothing)}, {strength}"
    return f"{SHAPES[smoothing]}, {strength}"


def _sets(strategy: Strategy) -> str:
    if isinstance(strategy.routing, Layered):
        return "Those that the two layers leave open"
    claims = f"{_share(strategy.set_coverage)} of claims{' at each level' if strategy.set_by_level else ''}"
    return f"{SET_SCORES[strategy.set_score]}, holding the expert's decision in {claims}"


def _routing(rule: Routing, currency: str) -> str:
    by = ""
    if isinstance(rule, Ranked) and rule.measure != "disagreement":
        by = f" ({DOUBTS[rule.measure]})"
    match rule:
        case Certified():
            return f"At most {_share(rule.max_error)} errors, {_share(rule.confidence)} sure{by}"
        case Threshold():
            return f"Up to {_share(rule.threshold)} doubt{by}"
        case Capacity():
            return f"The surest {_share(rule.share)} of claims{by}"
        case ReviewCost():
            price, error = (money(cost, currency, 2) for cost in (rule.price, rule.error_cost))
            return f"Where a review at {price} would not pay, with {error} extra for an error"
        case Layered():
            return (
                f"Risk up to {rule.tier_risk:.2f} in the first layer (coverage {_share(rule.tier_coverage)}), "
                f"and {rule.partial_risk:.2f} in the second (coverage {_share(rule.partial_coverage)})"
            )
        case Defer():
            return f"People get up to {_share(rule.capacity)} of claims, where they do better"
    return "Where one level alone is plausible"


def _mark(numbers: object) -> str:
    """Tells apart settings that have too many numbers to write out."""
    return f"(checksum {zlib.crc32(repr(numbers).encode()):08x})"


def _share(share: float) -> str:
    return f"{100 * share:.6g} %"
