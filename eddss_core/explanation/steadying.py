"""A control variate that takes most of the luck of the orders out of a walk.

Features add up almost exactly in the model's score, and the output follows the score. So the output is
sketched as its mean over the stops with about the same score and the same request and guardrails. The sketch runs
no tree, and can be walked in many orders. What the walk's own few orders get wrong on it is taken off the result.
"""

from functools import cache

import numpy as np
import pandas as pd

from eddss_core.explanation.walk import Walk, mirrored_orders

_PATHS = 3200
_CELL = 0.125
"""The width, in log-odds, within which scores count as the same."""
_FARTHEST = 64
_STRETCH = round(4 * _FARTHEST / _CELL)
"""Cells for each state: those of the scores, and as many to spare for paths that overshoot."""
_MOST_STATES = 256
_TRUST = 0.85
"""The share of the sketch's error that is taken off. The sketch misses interactions, so all would be too much."""


def luck(walk: Walk, worth: np.ndarray, score: np.ndarray, *switches: np.ndarray) -> np.ndarray:
    """How far the walk's orders overrate each feature, given each stop's `worth` and `score`. It adds up to zero.

    Each of `switches` is something else that the worth rests on and that one feature settles, such as the cap.
    """
    state = np.zeros(len(score), int)
    for switch in switches:
        positions, kinds = pd.factorize(switch, sort=True)
        if (state.max() + 1) * len(kinds) <= _MOST_STATES:
            state = state * len(kinds) + positions
    # Each state has a stretch of one axis to itself, so that a switch is one more step along that axis.
    place = score.clip(-_FARTHEST, _FARTHEST) / _CELL + _STRETCH * state + _STRETCH // 2
    cells, occupied = pd.factorize(place.astype(int), sort=True)
    means = np.bincount(cells, worth) / np.bincount(cells)
    sketch = means[((occupied[1:] + occupied[:-1]) / 2).searchsorted(np.arange(_STRETCH * (state.max() + 1)))]

    sketched, (orders, picks) = means[cells], _many_orders(*walk.orders.shape)
    starts = np.resize(walk.stops[:, 0], orders.shape[1])
    between = place[starts] + walk.steps(place).take(picks[:-1]).cumsum(axis=0)
    ends = np.full(len(starts), sketched[walk.stops[0, -1]])
    along = np.vstack([sketched[starts], sketch.take(between.astype(int), mode="clip"), ends])
    by_many = np.bincount(orders.ravel(), np.diff(along, axis=0).ravel()) / len(starts)
    return _TRUST * (walk.steps(sketched).mean(axis=0) - by_many)


@cache
def _many_orders(paths: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Orders, in columns, that take the walk's paths in turn, and where their steps stand in `Walk.steps`."""
    orders = mirrored_orders(paths * max(_PATHS // (2 * paths), 1), features, seed=1)
    by_step = np.ascontiguousarray(orders.T)
    return by_step, by_step + np.arange(len(orders)) % paths * features
