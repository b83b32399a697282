"""A strategy: everything that a business chooses, as one immutable value."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from eddss_core.data.schema import MAX_LEVELS
from eddss_core.errors import EddssError
from eddss_core.strategy.costs import Costs
from eddss_core.strategy.guardrails import Guardrail
from eddss_core.strategy.routing import Certified, Routing
from eddss_core.strategy.setting import Chance, Setting, Share
from eddss_core.strategy.smoothing import Relation, Shape, Smoothing
from eddss_core.uncertainty.sets import SetScore

MAX_GUARDRAILS = 100


@dataclass(frozen=True, kw_only=True)
class Strategy(Setting):
    """How a forecast becomes prescriptions and routes. One strategy serves all targets."""

    costs: Costs = "neutral"
    smoothing: Smoothing | None = None
    smoothing_strength: Annotated[float, Field(ge=0, le=100)] = 1.0
    candidate_floor: Share = 0.1
    """A level is prescribed only if it is at least this many times as likely as the likeliest."""
    set_coverage: Chance = 0.9
    set_score: SetScore = "least_ambiguous"
    set_by_level: bool = False
    """Whether the coverage holds for each level by itself, and not only on average."""
    tolerance: Annotated[int, Field(ge=0, lt=MAX_LEVELS)] = 0
    """The steps by which a prescription may differ from the expert's decision without being an error."""
    novelty_gate: Share = 0.01
    """A claim is novel, and goes to review, if no more than this share of past claims is as unusual."""
    routing: Routing = field(default_factory=Certified)
    guardrails: Annotated[tuple[Guardrail, ...], Field(max_length=MAX_GUARDRAILS)] = ()

    def check(self) -> None:
        if self.smoothing == "none":
            object.__setattr__(self, "smoothing", None)
        if self.smoothing is None:
            return
        smoothing = self.smoothing if isinstance(self.smoothing, Shape | Relation) else Shape(self.smoothing)  # type: ignore[arg-type]
        alpha = np.max(smoothing.alpha)
        if alpha * self.smoothing_strength > 1:
            raise EddssError(
                "the smoothing would take more from a level than it has: "
                f"its strength can be {1 / alpha:.3g} at most"
            )
