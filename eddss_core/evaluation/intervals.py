"""Confidence intervals, for one figure or for whole columns of them."""

from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

RISK = 0.05
"""The chance that an interval misses, or that a difference is declared where there is none."""


def share_interval(share: Any, claims: Any, risk: float = RISK) -> tuple[Any, Any]:
    """Wilson's interval for a share of `claims` claims. It stays honest near 0 and 1."""
    pull = ndtri(1 - risk / 2) ** 2 / claims
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.maximum((share + pull / 2 - half) / (1 + pull), 0), np.minimum(
        (share + pull / 2 + half) / (1 + pull), 1
    )


def mean_interval(mean: Any, error: Any, claims: Any, risk: float = RISK) -> tuple[Any, Any]:
    """Student's interval for a mean with standard error `error`; NaN for a single claim."""
    half = stdtrit(claims - 1, 1 - risk / 2) * error
    return mean - half, mean + half
