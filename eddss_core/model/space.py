"""Claims as points, for the learners that go by distance."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from eddss_core.model.inputs import Inputs

_FARTHEST = 6
_MOST_MARKS = 32
_OFTEN = 0.02


@dataclass(frozen=True, eq=False)
class Space:
    """One axis for each number, in standard deviations, and one for each common category or common gap."""

    numbers: np.ndarray
    """The positions of the inputs that are numbers."""
    centre: np.ndarray
    spread: np.ndarray
    """Both without the outermost values, so that one absurd amount cannot flatten its axis."""
    marked: np.ndarray
    marks: np.ndarray
    """Each further axis is 1 where the input at `marked` equals `marks`, which is NaN for a gap."""

    @staticmethod
    def learn(inputs: np.ndarray, kinds: Inputs) -> "Space":
        numbers, moments, marks = [], [], []
        for position, (column, ranks) in enumerate(zip_longest(inputs.T, kinds.ranks)):
            if ranks is not None:
                repeated = np.flatnonzero(np.bincount(column.astype(int)) > 1)
                marks += [(position, code) for code in repeated[:_MOST_MARKS]]
                continue
            known = column[~np.isnan(column)]
            if len(known) < (1 - _OFTEN) * len(column):
                marks.append((position, np.nan))
            if len(known):
                usual = known.clip(*np.quantile(known, [0.005, 0.995], method="nearest"))
                numbers.append(position)
                moments.append((usual.mean(), usual.std() or known.std() or 1))
        centre, spread = np.reshape(moments, (-1, 2)).T
        marked, values = np.reshape(marks, (-1, 2)).T
        return Space(np.array(numbers, int), centre, spread, marked.astype(int), values.astype(np.float32))

    def standard(self, inputs: np.ndarray) -> np.ndarray:
        """`inputs` with each number on its axis, where a missing one lies at the centre."""
        standard = inputs.copy(order="F")
        numbers = (inputs[:, self.numbers] - self.centre) / self.spread
        standard[:, self.numbers] = numbers.clip(-_FARTHEST, _FARTHEST)
        return np.nan_to_num(standard, copy=False)

    def points(self, inputs: np.ndarray) -> np.ndarray:
        """Shape (rows, axes), in single precision."""
        cells = inputs.T[self.marked]
        marks = (cells == self.marks[:, None]) | (np.isnan(cells) & np.isnan(self.marks)[:, None])
        return np.concatenate([self.standard(inputs).T[self.numbers], marks], dtype=np.float32).T


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Shape (others, points). Rounding may leave a distance of nothing slightly below 0."""
    squares = others @ (-2 * points.T)
    squares += (points**2).sum(axis=1)
    squares += (others**2).sum(axis=1)[:, None]
    return squares
