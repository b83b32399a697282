"""The segments of claims on which the model is wrong most often.

A search always finds something, so it looks at half of the claims, and the other half gives the figures.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from eddss_core.evaluation.intervals import RISK, share_interval

_MOST = 5
_SMALLEST = 15
_EXTENDED = 40
"""How many of the worst single conditions are tried with a second one."""


def weak_spots(passes: np.ndarray, agrees: np.ndarray) -> pd.DataFrame:
    """Segments of one or two `conditions`, the worst first. `passes` is (conditions, claims).

    Each has its `share` of all claims, the `claims` that it was checked on, their `agreement` with its
    interval, and whether that is `confirmed` to be below the average.
    """
    searched = np.random.default_rng(0).permutation(len(agrees)) % 2 == 0
    segments, rows = list(_search(passes[:, searched], ~agrees[searched])), []
    for conditions in segments:
        inside = passes[conditions].all(axis=0)
        if len(checked := agrees[inside & ~searched]):
            confirmed = bdtr(checked.sum(), len(checked), agrees[~searched].mean()) < RISK / len(segments)
            interval = share_interval(checked.mean(), len(checked))
            rows.append((conditions, inside.mean(), len(checked), checked.mean(), *interval, confirmed))
    columns = ["conditions", "share", "claims", "agreement", "agreement_low", "agreement_high", "confirmed"]
    table = pd.DataFrame(rows, columns=columns).astype({"confirmed": bool})
    return table.sort_values(["confirmed", "agreement"], ascending=[False, True], ignore_index=True)


def _search(passes: np.ndarray, wrong: np.ndarray) -> Iterator[list[int]]:
    """Takes the segment with the most errors beyond chance, sets its claims aside, and looks again."""
    # Row 0 stands for no condition, and so marks the claims that are left.
    masks = np.vstack([np.ones(len(wrong), np.float32), passes])
    for _ in range(_MOST):
        if masks[0].sum() < 2 * _SMALLEST or not np.ptp(wrong[masks[0] > 0].astype(int)):
            return
        excess = (wrong - wrong[masks[0] > 0].mean()).astype(np.float32)
        firsts = np.argsort(-_badness(masks[:1], masks, excess)[0], kind="stable")[:_EXTENDED]
        badness = _badness(masks[firsts], masks, excess)
        badness[:, 1:] *= 0.9  # A second condition has to earn its place.
        row, second = np.unravel_index(badness.argmax(), badness.shape)
        if badness.max() <= 0:
            return
        yield [int(position) - 1 for position in (firsts[row], second) if position]
        masks *= 1 - masks[firsts[row]] * masks[second]


def _badness(firsts: np.ndarray, seconds: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """For each pair of masks, the excess errors in their overlap over the root of its size."""
    sizes = firsts @ seconds.T
    return np.where(sizes >= _SMALLEST, (firsts * excess) @ seconds.T / np.sqrt(sizes + 1), 0).round(4)
