"""What an engine is given to learn one target from, and what it must give back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from eddss_core.data.scale import Scale
from eddss_core.model.hierarchical_layers import Layers
from eddss_core.progress import Progress


@dataclass(frozen=True, eq=False)
class Examples:
    """The decided training claims of one target."""

    matrix: np.ndarray
    """(claims, features), as `Coding` gives it."""
    sizes: np.ndarray
    """(features,): how many categories each feature has; 0 for a number."""
    scale: Scale
    labels: np.ndarray
    """(claims, levels): 1 at the decision, or soft labels that sum to 1. Nothing lies above the cap."""
    cap: np.ndarray
    """(claims,): the highest rank that could have been granted."""
    weights: np.ndarray
    """(claims,), with mean 1."""
    directions: np.ndarray
    """(features,): 1 where more may only raise the expected decision, -1 where only lower it, else 0."""
    seed: int
    age: np.ndarray | None = None
    """(claims,): from 0 for the newest claim to 1 for the oldest, where claims have a date."""

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, rows: Any) -> "Examples":
        by_claim = {name: getattr(self, name)[rows] for name in ("matrix", "labels", "cap", "weights")}
        return replace(self, age=None if self.age is None else self.age[rows], **by_claim)


class Estimator(Protocol):
    """One target's fitted model: a frozen dataclass in this package, made of what `saving` can write."""

    def estimate(self, matrix: np.ndarray, cap: np.ndarray) -> tuple[np.ndarray, Layers | None, np.ndarray]:
        """The members' probabilities, (members, claims, levels), any `TargetForecast.layers`, and its `score`."""


Engine = Callable[[Examples, Progress], tuple[Estimator, np.ndarray | None]]
"""Learns an estimator. Also gives the examples' out-of-fold probabilities, if it has them."""
