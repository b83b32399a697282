"""How well an uncertainty finds the wrong decisions (Malinin 2019).

Claims go to a person from the most uncertain on, and then count as right. Claims of equal uncertainty
go together, so that nothing here depends on the order of the rows.
"""

import numpy as np


def rejection_curve(uncertainty: np.ndarray, loss: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean loss, over all claims, that is left once each of `shares` of them is rejected."""
    _, ties, sizes = np.unique(-np.asarray(uncertainty, dtype=float), return_inverse=True, return_counts=True)
    removed = np.append(0, np.bincount(ties, loss).cumsum())
    return np.interp(shares, np.append(0, sizes.cumsum()) / len(ties), removed[-1] - removed) / len(ties)


def rejection_ratio(uncertainty: np.ndarray, loss: np.ndarray) -> float:
    """The area between the rejection curve and the random one, over the same area for the oracle.

    1 is perfect and 0 no better than chance. NaN where all losses are equal, as there is nothing to find.
    """
    return float(resampled_ratios(uncertainty, loss, np.ones((1, len(loss))))[0])


def resampled_ratios(uncertainty: np.ndarray, loss: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each resample's rejection ratio. `counts`, (resamples, claims), is how often it draws each claim."""
    loss = np.asarray(loss, dtype=float)
    oracle = _area(loss, loss, counts)
    varied = oracle > 1e-9 * counts.sum(axis=1) * np.abs(loss).max(initial=0)
    return np.divide(_area(uncertainty, loss, counts), oracle, out=np.full(len(counts), np.nan), where=varied)


def _area(uncertainty: np.ndarray, loss: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Up to a factor, the sum of each loss times its claim's mid-rank, counted from the middle."""
    order = np.argsort(uncertainty)
    ranked = np.asarray(uncertainty)[order]
    first, last = np.searchsorted(ranked, ranked), np.searchsorted(ranked, ranked, side="right")
    drawn = counts[:, order]
    below = np.pad(drawn.cumsum(axis=1), ((0, 0), (1, 0)))
    return (drawn * (below[:, first] + below[:, last] - below[:, -1:])) @ loss[order]


def auc(score: np.ndarray, positive: np.ndarray) -> float:
    """The chance that a positive claim scores above another one: for a yes/no loss, the ratio on 0..1."""
    return (1 + rejection_ratio(score, positive)) / 2
