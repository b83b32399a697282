"""The segments of claims on which the model is wrong most often.

A search always finds something, so it looks at half of the claims, and the other half gives the figures.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from eddss_core.evaluation.intervals import RISK, share_interval
from eddss_core.strategy.guardrails import Condition

_MOST = 5
_SMALLEST = 15
_EXTENDED = 40
"""How many of the worst single conditions are tried with a second one."""
_CUTS = (0.1, 0.25, 0.5, 0.75, 0.9)
_MOST_CATEGORIES = 30


def weak_spots(fields: pd.DataFrame, agrees: np.ndarray) -> pd.DataFrame:
    """Segments of one or two `conditions`, the worst first.

    Each has its `share` of all claims, the `claims` that it was checked on, their `agreement` with its
    interval, and whether that is `confirmed` to be below the other claims'.
    """
    searched = np.random.default_rng(0).permutation(len(fields)) % 2 == 0
    segments = list(_search(fields[searched], ~agrees[searched]))
    rows = []
    for conditions in segments:
        inside = np.logical_and.reduce([condition.holds(fields) for condition in conditions])
        checked, others = agrees[inside & ~searched], agrees[~inside & ~searched]
        if len(checked) and len(others):
            confirmed = bdtr(checked.sum(), len(checked), agrees[~searched].mean()) < RISK / len(segments)
            interval = share_interval(checked.mean(), len(checked))
            rows.append((conditions, inside.mean(), len(checked), checked.mean(), *interval, confirmed))
    columns = ["conditions", "share", "claims", "agreement", "agreement_low", "agreement_high", "confirmed"]
    return pd.DataFrame(rows, columns=columns).sort_values(
        ["confirmed", "agreement"], ascending=[False, True]
    )


def _search(fields: pd.DataFrame, wrong: np.ndarray) -> Iterator[tuple[Condition, ...]]:
    """Takes the segment with the most errors beyond chance, sets its claims aside, and looks again."""
    conditions = list(_conditions(fields))
    masks = np.array(
        [np.ones(len(fields)), *(condition.holds(fields) for condition in conditions)], np.float32
    )
    for _ in range(_MOST):
        if masks[0].sum() < 2 * _SMALLEST:
            return
        excess = (wrong - wrong[masks[0] > 0].mean()).astype(np.float32)
        firsts = np.argsort(-_badness(masks[:1], masks, excess)[0], kind="stable")[:_EXTENDED]
        badness = _badness(masks[firsts], masks, excess)
        # A second condition has to earn its place. Column 0 is "no second condition".
        badness[:, 1:] *= 0.9
        row, second = np.unravel_index(badness.argmax(), badness.shape)
        if badness.max() <= 0:
            return
        yield tuple(conditions[position - 1] for position in (firsts[row], second) if position)
        masks *= 1 - masks[firsts[row]] * masks[second]


def _badness(firsts: np.ndarray, seconds: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """For each pair of masks, the excess errors in their overlap over the root of its size."""
    sizes = firsts @ seconds.T
    return np.where(sizes >= _SMALLEST, (firsts * excess) @ seconds.T / np.sqrt(sizes + 1), 0).round(4)


def _conditions(fields: pd.DataFrame) -> Iterator[Condition]:
    for column, values in fields.items():
        if values.hasnans:
            yield Condition(str(column), missing=True)
        if not pd.api.types.is_numeric_dtype(values):
            counts = values.value_counts().head(_MOST_CATEGORIES)
            yield from (
                Condition(str(column), one_of=(str(word),)) for word in counts.index[counts >= _SMALLEST]
            )
            continue
        known = values[np.isfinite(values)]
        for cut in known.quantile(_CUTS, interpolation="nearest").dropna().unique():
            # Three digits read better, unless the column's values differ only further down.
            short = float(f"{cut:.3g}")
            limit = short if abs(short - cut) <= 0.02 * np.ptp(known) else float(cut)
            yield from (Condition(str(column), above=limit), Condition(str(column), below=limit))
