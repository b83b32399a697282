"""How unlike the training claims a claim is: how far from the nearest ones, and whether a value is new."""

from dataclasses import dataclass, replace

import numpy as np

from eddss_core.model.inputs import Inputs
from eddss_core.model.space import Space, squared_distances

_GROUPS, _GROUP_SIZE = 3, 300
_FEW_VALUES = 32
_ROWS_IN_CACHE = 512


@dataclass(frozen=True, eq=False)
class Novelty:
    inputs: Inputs
    space: Space
    groups: np.ndarray
    """(groups, claims, axes): training claims. Each group's nearest is quicker to find than the nearest few."""
    unit: float
    """The standard deviation of ordinary claims' distances."""
    values: tuple[tuple[int, np.ndarray, float], ...]
    """For a category, or a number with few values: its position, its values, and the surprise at a new one."""
    bounds: np.ndarray
    """(2, features): the least and the most that a number can be."""
    gaps: np.ndarray
    """(features,): False for a number that no training claim lacked, so that lacking it is out of bounds."""
    beyond: float
    """The surprise at a number that is out of bounds."""
    usual: np.ndarray
    """The scores of held-out claims, rising."""

    def score(self, matrix: np.ndarray) -> np.ndarray:
        """(claims,): higher is stranger."""
        odd = (matrix < self.bounds[0]) | (matrix > self.bounds[1]) | (np.isnan(matrix) & ~self.gaps)
        score = self._distance(matrix) / self.unit + self.beyond * odd.any(axis=1)
        for position, known, surprise in self.values:
            column = matrix[:, position]
            score += surprise * ~(np.isin(column, known) | (np.isnan(column) & np.isnan(known[-1])))
        return score

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """(claims,): 1 minus the conformal p-value of the score."""
        return self.usual.searchsorted(self.score(matrix)) / (len(self.usual) + 1)

    def _distance(self, matrix: np.ndarray) -> np.ndarray:
        points, distance = _points(matrix, self.inputs, self.space), np.empty(len(matrix))
        for start in range(0, len(matrix), _ROWS_IN_CACHE):
            some = points[start : start + _ROWS_IN_CACHE]
            nearest = [squared_distances(some, group).min(axis=0) for group in self.groups]
            distance[start : start + len(some)] = np.sqrt(nearest, dtype=float).mean(axis=0)
        return distance


def learn_novelty(matrix: np.ndarray, sizes: np.ndarray, unseen: np.ndarray, seed: int) -> Novelty:
    """The novelty of claims against those in `matrix`, calibrated on the `unseen` ones."""
    inputs = Inputs.learn(matrix, sizes)
    space = Space.learn(inputs.of(matrix), inputs)
    shuffled = matrix[np.random.default_rng(seed).permutation(len(matrix))[: (_GROUPS + 1) * _GROUP_SIZE]]
    size = max(len(shuffled) // (_GROUPS + 1), 1)
    groups = _points(shuffled, inputs, space)[np.resize(np.arange(len(shuffled)), (_GROUPS, size))]
    values = []
    for position, column in enumerate(matrix.T):
        known, counts = np.unique(column, return_counts=True)
        if sizes[position] or len(known) <= _FEW_VALUES:
            # Good and Turing's estimate: a new value is about as likely as the values seen only once.
            values.append((position, known, float(np.log((len(column) + 1) / ((counts == 1).sum() + 1)))))
    gaps, beyond = np.isnan(matrix).any(axis=0) | (sizes > 0), float(np.log(len(matrix) + 1))
    novelty = Novelty(
        inputs, space, groups, 1.0, tuple(values), _bounds(matrix, sizes), gaps, beyond, np.empty(0)
    )
    novelty = replace(novelty, unit=max(float(novelty._distance(shuffled[-size:]).std()), 0.1))
    return replace(novelty, usual=np.sort(novelty.score(unseen)))


def _bounds(matrix: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The range seen, widened by a quarter on each side to let prices drift, but not past zero."""
    lowest, highest = np.fmin.reduce(matrix), np.fmax.reduce(matrix)
    margin = (highest - lowest) / 4
    lower = np.maximum(lowest - margin, np.where(lowest < 0, -np.inf, 0))
    return np.where(sizes > 0, np.nan, [lower, highest + margin])


def _points(matrix: np.ndarray, inputs: Inputs, space: Space) -> np.ndarray:
    """On a grid of sixteenths single precision is exact, so a claim's score is the same in any batch."""
    return np.rint(16 * space.points(inputs.of(matrix))) / 16
