"""Walks from each background claim to the claim at hand, one feature at a time.

A feature's Shapley value is the mean change that its step makes. Each order is also walked in reverse, which
makes the result exact for interactions of two features (Mitchell and others, JMLR 2022).
"""

import itertools
import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

EXACT_FEATURES = 5
"""Up to this many features, every order is walked."""
_STEPS = 5000


@dataclass(frozen=True, eq=False)
class Walk:
    """Paths from background claims to one claim. A *stop* is a distinct row on the way."""

    orders: np.ndarray
    """(paths, features): the order in which each path takes on the claim's values."""
    stops: np.ndarray
    """(paths, features + 1): the stop before each step, and the last one."""
    origin: np.ndarray
    """(stops,): the background claim that the stop is made from."""
    taken: np.ndarray
    """(stops, features): whether the stop has the claim's value."""

    def rows(self, claim: np.ndarray, background: np.ndarray, stops: slice = slice(None)) -> np.ndarray:
        return np.where(self.taken[stops], claim, background[self.origin[stops]])

    def shapley(self, worth: np.ndarray) -> tuple[float, np.ndarray]:
        """The background's mean and each feature's Shapley value, given a `worth` for each stop."""
        along = worth[self.stops]
        return along[:, 0].mean(), np.bincount(self.orders.ravel(), np.diff(along).ravel()) / len(along)

    def step_sizes(self, worth: np.ndarray) -> np.ndarray:
        """Each feature's mean absolute step, over the paths on which its value changes."""
        sizes = np.bincount(self.orders.ravel(), abs(np.diff(worth[self.stops])).ravel())
        return sizes / np.maximum(np.bincount(self.orders.ravel(), np.diff(self.stops).ravel() != 0), 1)


def plan_walk(claim: np.ndarray, background: np.ndarray, steps: int = _STEPS) -> Walk:
    count, features = background.shape
    orders, places = _orders(count, features, steps)
    origin = np.arange(len(orders)) % count
    keys = _keys(np.vstack([background, claim]))
    changes = np.take_along_axis((keys[-1] - keys[:-1])[origin], orders, axis=1)
    along = np.column_stack([keys[:-1].sum(axis=1)[origin], changes]).cumsum(axis=1)
    stops, distinct = pd.factorize(along.ravel())
    found = np.empty(len(distinct), int)
    found[stops] = np.arange(len(stops))
    path, step = np.divmod(found, features + 1)
    return Walk(orders, stops.reshape(along.shape), origin[path], places[path] < step[:, None])


def _keys(matrix: np.ndarray) -> np.ndarray:
    bits = np.where(np.isnan(matrix), np.nan, matrix + 0.0).view(np.uint64).ravel()
    salt = np.tile(np.arange(matrix.shape[1], dtype=np.uint64), len(matrix))
    return pd.util.hash_array(pd.util.hash_array(bits) + salt).reshape(matrix.shape)


@cache
def _orders(count: int, features: int, steps: int) -> tuple[np.ndarray, np.ndarray]:
    if features <= EXACT_FEATURES:
        orders = np.repeat(list(itertools.permutations(range(features))), count, axis=0)
    else:
        pairs = math.ceil(steps / (2 * count * features))
        forward = np.random.default_rng(0).random((pairs * count, features)).argsort(axis=1)
        orders = np.vstack([forward, forward[:, ::-1]])
    return orders, orders.argsort(axis=1)
