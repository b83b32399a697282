"""The rules that say which claims may be decided without a person.

Each rule gives every claim a *doubt*, and automates those whose doubt is at most a threshold. Thresholds come
from held-out claims, so a claim's route never depends on the claims that are scored along with it.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from eddss_core.errors import EddssError
from eddss_core.strategy.setting import Chance, Cost, Setting, Share
from eddss_core.uncertainty.measures import MEASURES

DOUBTS = {
    "disagreement": "Chance that the expert disagrees",
    "learned": "Learned from past errors",
    **{key: measure.title for key, measure in MEASURES.items()},
}
"""What claims can be ranked by, with titles."""


def _known(measure: str) -> str:
    if measure not in DOUBTS:
        raise EddssError(f"{measure!r} is none of {', '.join(DOUBTS)}")
    return measure


@dataclass(frozen=True)
class Ranked(Setting):
    """A rule whose doubt is a `measure` of the specialist's choice, one of `DOUBTS`."""

    measure: Annotated[str, AfterValidator(_known)] = field(default="disagreement", kw_only=True)


@dataclass(frozen=True)
class Certified(Ranked):
    """Automate all that can be shown, with `confidence`, to keep errors at or under `max_error`."""

    max_error: Chance = 0.02
    confidence: Chance = 0.9
    rule: Literal["certified"] = field(default="certified", repr=False)


@dataclass(frozen=True)
class Threshold(Ranked):
    """Automate where the measure, on its scale of 0..1, is at most `threshold` for every target."""

    threshold: Share = 0.1
    rule: Literal["threshold"] = field(default="threshold", repr=False)


@dataclass(frozen=True)
class Capacity(Ranked):
    """Automate up to a `share` of all claims, the surest first."""

    share: Share = 0.5
    rule: Literal["capacity"] = field(default="capacity", repr=False)


@dataclass(frozen=True)
class ReviewCost(Setting):
    """Automate where the expected loss is below the `price` of a review (Chow 1970).

    The loss is the money paid too much or too little, plus `error_cost` for a wrong decision.
    """

    price: Cost = 25.0
    error_cost: Cost = 0.0
    rule: Literal["review_cost"] = field(default="review_cost", repr=False)


@dataclass(frozen=True)
class SetSize(Setting):
    """Automate where each target's prediction set holds the prescription and nothing else."""

    rule: Literal["set_size"] = field(default="set_size", repr=False)


@dataclass(frozen=True)
class Defer(Setting):
    """Send people the claims on which they beat the model, up to `capacity`, a share of all claims."""

    capacity: Share = 0.3
    rule: Literal["defer"] = field(default="defer", repr=False)


@dataclass(frozen=True)
class Layered(Setting):
    """The hierarchical engine's own rule: each layer has a conformal set, and a limit on that set's risk.

    The tiers are no, partial and full. The coverages are 1 - ε in Haas (2025), and the risks are δ.
    """

    tier_coverage: Chance = 0.85
    tier_risk: Share = 1 / 3
    partial_coverage: Chance = 0.7
    partial_risk: Share = 0.125
    rule: Literal["layered"] = field(default="layered", repr=False)


Routing = Annotated[
    Certified | Threshold | Capacity | ReviewCost | SetSize | Defer | Layered, Field(discriminator="rule")
]
