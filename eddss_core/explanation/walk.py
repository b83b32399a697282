"""Walks from each background claim to the claim at hand, one feature at a time.

A feature's Shapley value is the mean change that its step makes, over all orders of the features. Only a few
orders can be walked on the model, so each is balanced by its reverse (Mitchell and others, JMLR 2022).
"""

import itertools
import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

EXACT_FEATURES = 5
"""Up to this many features, every order is walked."""
_MIRRORED_FEATURES = 20
"""Up to this many, each background claim is walked in both directions. With more, it gets a single path."""
_STEPS = 5000
"""The fewest steps that mirrored paths take together."""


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

    def rows(self, claim: np.ndarray, background: np.ndarray) -> np.ndarray:
        """The stops as encoded claims."""
        return np.where(self.taken, claim, background[self.origin])

    def steps(self, worth: np.ndarray) -> np.ndarray:
        """(paths, features): the change that each feature makes on each path, given a `worth` for each stop."""
        changes = np.empty(self.orders.shape)
        np.put_along_axis(changes, self.orders, np.diff(worth[self.stops]), axis=1)
        return changes

    def step_sizes(self, worth: np.ndarray) -> np.ndarray:
        """Each feature's mean absolute step, over the paths on which its value changes."""
        moves = self.steps(np.arange(len(worth))) != 0
        return abs(self.steps(worth)).sum(axis=0) / np.maximum(moves.sum(axis=0), 1)


def plan_walk(claim: np.ndarray, background: np.ndarray, orders: np.ndarray) -> Walk:
    """The walk whose paths take the background claims in turn, each in one of `orders`."""
    count, features = background.shape
    origin = np.arange(len(orders)) % count
    keys = _keys(np.vstack([background, claim]))
    changes = np.take_along_axis((keys[-1] - keys[:-1])[origin], orders, axis=1)
    along = np.column_stack([keys[:-1].sum(axis=1)[origin], changes]).cumsum(axis=1)
    stops, distinct = pd.factorize(along.ravel())
    found = np.empty(len(distinct), int)
    found[stops] = np.arange(len(stops))
    path, step = np.divmod(found, features + 1)
    return Walk(
        orders, stops.reshape(along.shape), origin[path], orders.argsort(axis=1)[path] < step[:, None]
    )


@cache
def usual_orders(count: int, features: int, mirrored: bool = False) -> np.ndarray:
    """The orders for `count` background claims, the same for every claim, so that explanations repeat.

    Where each has a single path, which `mirrored` rules out, neighbours share an order and its reverse.
    """
    if features <= EXACT_FEATURES:
        return np.repeat(list(itertools.permutations(range(features))), count, axis=0)
    if mirrored or features <= _MIRRORED_FEATURES:
        rounds = math.ceil(_STEPS / (2 * count * features))
        return mirrored_orders(rounds * count, features, seed=0)
    pairs = np.split(mirrored_orders((count + 1) // 2, features, seed=0), 2)
    return np.stack(pairs, axis=1).reshape(-1, features)[:count]


def mirrored_orders(pairs: int, features: int, seed: int) -> np.ndarray:
    """So many random orders, and then their reverses."""
    forward = np.random.default_rng(seed).random((pairs, features)).argsort(axis=1)
    return np.vstack([forward, forward[:, ::-1]])


def _keys(matrix: np.ndarray) -> np.ndarray:
    """A hash of each cell. Their sums tell rows apart, and follow a path by addition."""
    bits = np.where(np.isnan(matrix), np.nan, matrix + 0.0).view(np.uint64).ravel()
    salt = np.tile(np.arange(matrix.shape[1], dtype=np.uint64), len(matrix))
    return pd.util.hash_array(pd.util.hash_array(bits) + salt).reshape(matrix.shape)
