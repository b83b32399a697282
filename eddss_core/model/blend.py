"""Blending two forecasts. The mean of two calibrated ones is too timid, so it is sharpened."""

from dataclasses import dataclass

import numpy as np

from eddss_core.model.engine import Examples
from eddss_core.model.objectives import log_loss

_MOST_ROWS = 10_000


@dataclass(frozen=True)
class Blend:
    share: float
    """Of the second forecast."""
    power: float

    def of(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """From two arrays of shape (..., levels) to one."""
        blended = (first + self.share * (second - first)) ** self.power
        return blended / blended.sum(axis=-1, keepdims=True)


def learn_blend(first: np.ndarray, second: np.ndarray, examples: Examples) -> Blend:
    """The likeliest blend of out-of-fold forecasts.

    With few examples it stays near an even one, which is the sharper the more the two differ.
    """
    from scipy.optimize import minimize

    rows = np.s_[:: -(-len(examples) // _MOST_ROWS)]
    first, second, examples = first[rows], second[rows], examples.take(rows)
    apart = np.abs(first - second).sum(axis=1).mean() / 2

    def loss(point: np.ndarray) -> float:
        share, power = point
        prior = 30 * (power - 1 - apart) ** 2 - 4 * np.log(share * (1 - share))
        return prior + log_loss(Blend(share, power).of(first, second), examples)

    best = minimize(loss, [0.3, 1.1], bounds=[(0.01, 0.95), (0.7, 1.6)], options={"ftol": 1e-4})
    return Blend(*best.x.tolist())
