"""Label smoothing as a matrix `S`, whose row j is the soft label of level j.

Training on soft labels with cross-entropy leads to `proba @ S`, so smoothing needs no refit.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Discriminator, Tag
from scipy.special import betainc, binom, factorial

from eddss_core.errors import EddssError
from eddss_core.model.soft_labels import geometric_labels
from eddss_core.strategy.setting import Setting, Share

ShapeName = Literal[
    "basic", "cautious", "generous", "prior", "exponential", "binomial", "poisson", "beta", "triangular"
]


@dataclass(frozen=True)
class Shape(Setting):
    """A named smoothing. `alpha` is the most that it takes from any level."""

    shape: ShapeName
    alpha: Share = 0.5


@dataclass(frozen=True)
class Relation(Setting):
    """For each level, the share `alpha` that it gives away, and the share of that which goes `down`."""

    alpha: tuple[Share, ...]
    down: tuple[Share, ...]

    def check(self) -> None:
        if len(self.alpha) != len(self.down) or len(self.alpha) < 2:
            raise EddssError("a relation needs one `alpha` and one `down` for each level")


def _form(smoothing: Any) -> str:
    if isinstance(smoothing, dict):
        return "table" if "shape" in smoothing else "relation"
    return {Shape: "table", Relation: "relation"}.get(type(smoothing), "name")


Smoothing = Annotated[
    Annotated[Literal["none", ShapeName], Tag("name")]
    | Annotated[Shape, Tag("table")]
    | Annotated[Relation, Tag("relation")],
    Discriminator(_form),
]


def smoothing_matrix(smoothing: Smoothing | None, strength: float, prior: np.ndarray) -> np.ndarray:
    """`S`, shape (levels, levels), with rows that sum to 1. `strength` scales every alpha."""
    levels = len(prior)
    if smoothing is None or smoothing == "none":
        return np.eye(levels)
    if isinstance(smoothing, str):
        smoothing = Shape(smoothing)
    ranks = np.arange(levels)
    if isinstance(smoothing, Shape):
        alpha = smoothing.alpha * strength
        if smoothing.shape in ("basic", "prior"):
            by_level = prior / prior.max() if smoothing.shape == "prior" else np.ones(levels)
            return geometric_labels(ranks, alpha * by_level, levels)
        if smoothing.shape not in ("cautious", "generous"):
            shape = _weights(smoothing.shape, levels)
            return (1 - alpha) * np.eye(levels) + alpha * shape / shape.sum(axis=1, keepdims=True)
        smoothing = _one_sided(smoothing, levels)
    if len(smoothing.alpha) != levels:
        raise EddssError(
            f"the smoothing relation is for {len(smoothing.alpha)} levels, but the scale has {levels}"
        )
    return geometric_labels(ranks, strength * np.array(smoothing.alpha), levels, np.array(smoothing.down))


def as_relation(matrix: np.ndarray) -> Relation:
    """The relation that moves as much as `matrix` does, and in the same directions, to whole per cents."""
    alpha = 1 - matrix.diagonal()
    down = np.divide(np.tril(matrix, -1).sum(axis=1), alpha, out=np.full(len(alpha), 0.5), where=alpha > 1e-9)
    return Relation(tuple(alpha.round(2)), tuple(down.round(2)))


def _one_sided(shape: Shape, levels: int) -> Relation:
    """The relation that `cautious` or `generous` stands for."""
    rising = tuple(np.linspace(0, shape.alpha, levels).round(12))
    if shape.shape == "cautious":
        return Relation(rising, (1.0,) * levels)
    return Relation(rising[::-1], (0.0,) * levels)


def _weights(shape: str, levels: int) -> np.ndarray:
    """Unnormalised soft labels of the shapes surveyed in Haas 2025, chapter 2.2.4.4."""
    to = np.arange(levels)
    own = to[:, None]
    match shape:
        case "exponential":
            return np.exp(-np.abs(to - own))
        case "binomial":
            chance = 0.1 + 0.8 * own / (levels - 1)
            return binom(levels - 1, to) * chance**to * (1 - chance) ** (levels - 1 - to)
        case "poisson":
            # A rate halfway between two counts has a single peak, on the lower one.
            return (own + 0.5) ** to / factorial(to)
        case "beta":
            # The mean is the middle of the level's interval, and the standard deviation half its width.
            mean = (own + 0.5) / levels
            size = mean * (1 - mean) * (2 * levels) ** 2 - 1
            return np.diff(betainc(mean * size, (1 - mean) * size, np.linspace(0, 1, levels + 1)))
        case _:
            # A triangle that leaves a fifth on each neighbour, and nothing further out.
            return np.select([to == own, np.abs(to - own) == 1], [0.6, 0.2], 0)
