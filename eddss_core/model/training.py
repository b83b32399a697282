"""How a specialist steers what a model learns."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from pydantic import ConfigDict, with_config

from eddss_core.errors import EddssError


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`, both included. An end that is not given is open."""

    first: datetime.date | None = None
    last: datetime.date | None = None

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise EddssError(f"the period from {self.first} to {self.last} ends before it begins")


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Training:
    """What to leave out and what to stress. The default learns all decisions as they were taken."""

    without_features: Sequence[str] = ()
    without_periods: Sequence[Period] = ()
    without_assessors: Sequence[str] = ()
    rare_level_weight: float = 0.0
    """From 0, where every claim weighs the same, to 1, where every level does."""
    soft_labels: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    """For a target, the matrix whose row j replaces a decision of rank j."""
    age_smoothing: float = 0.0
    """The share of the oldest decision that is spread over the levels around it. The newest keeps all."""
    monotone: Mapping[str, Literal["raises", "lowers"]] = field(default_factory=dict)
    """For a number, the only way in which more of it may move the expected decision."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("without_features", "without_periods", "without_assessors"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        if not 0 <= self.rare_level_weight <= 1:
            raise EddssError("`rare_level_weight` must be from 0 to 1")
        if not 0 <= self.age_smoothing < 1:
            raise EddssError("`age_smoothing` must be at least 0 and below 1")
        if self.seed < 0:
            raise EddssError("`seed` must not be negative")
        if any(way not in ("raises", "lowers") for way in self.monotone.values()):
            raise EddssError('a `monotone` feature either "raises" or "lowers" the decision')
        matrices = {column: _checked(matrix, column) for column, matrix in self.soft_labels.items()}
        object.__setattr__(self, "soft_labels", matrices)


def _checked(matrix: Sequence[Sequence[float]], column: str) -> tuple[tuple[float, ...], ...]:
    rows = tuple(tuple(map(float, row)) for row in matrix)
    if not rows or any(len(row) != len(rows) or min(row) < 0 or not np.isclose(sum(row), 1) for row in rows):
        raise EddssError("soft labels need a square matrix of shares whose rows sum to 1", column=column)
    return rows
