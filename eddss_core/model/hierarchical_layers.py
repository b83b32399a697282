"""What the hierarchical engine's two layers say about claims (Haas 2025).

The first layer puts a claim in a *tier*: the lowest level, one in between, or the highest. The second gives
quantiles of the level for claims in between.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eddss_core.errors import EddssError

NO, PARTIAL, FULL = TIERS = range(3)
QUANTILES = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
YES = np.array(TIERS)[:, None] > np.arange(2)
"""(tiers, 2): the right answers to the first layer's questions."""


@dataclass(frozen=True, eq=False)
class Layers:
    above: np.ndarray
    """(claims, 2): the first layer's answers, 0..1, to "more than NO?" and "more than PARTIAL?"."""
    quantiles: np.ndarray
    """(claims, `QUANTILES`): in the scale's unit, rising, and within the partial levels that may be granted."""
    weights: np.ndarray
    """(tiers, 2): the `question_weights` that the first layer was fitted with."""

    def __getitem__(self, rows: Any) -> "Layers":
        return replace(self, above=self.above[rows], quantiles=self.quantiles[rows])

    def quantile(self, share: float) -> np.ndarray:
        """(claims,): interpolated between the fitted quantiles, and the outermost one beyond them."""
        mix = np.interp(share, QUANTILES, np.arange(len(QUANTILES)))
        return self.quantiles @ (1 - np.abs(np.arange(len(QUANTILES)) - mix)).clip(0)


def tiers(ranks: np.ndarray, levels: int) -> np.ndarray:
    """The tier of each rank on a scale of so many levels."""
    return (ranks > 0).astype(int) + (ranks == levels - 1)


def question_weights(costs: np.ndarray) -> np.ndarray:
    """What a wrong answer to each question costs in each tier, (tiers, 2), from costs between levels.

    This is the reduction of Li and Lin (2007), on the mean costs between tiers. The largest weight is 1.
    """
    member = np.eye(len(TIERS))[tiers(np.arange(len(costs)), len(costs))]
    share = member / member.sum(axis=0).clip(1)
    between = share.T @ costs @ share
    between[PARTIAL, PARTIAL] = costs.diagonal() @ share[:, PARTIAL]
    weights = np.abs(np.diff(between))
    return (weights / (weights.max() or 1)).round(9)


def check_learnable(costs: np.ndarray) -> None:
    """Raise an `EddssError` unless the first layer has something to learn from costs between levels."""
    if len(costs) < len(TIERS):
        raise EddssError("the hierarchical engine needs a scale with levels between the lowest and highest")
    weights = question_weights(costs)
    if not ((weights * YES).any(axis=0) & (weights * ~YES).any(axis=0)).all():
        raise EddssError(
            "the hierarchical engine needs costs that tell apart the lowest level, the highest and those between"
        )
