"""Encoded claims as the learners take them."""

from dataclasses import dataclass

import numpy as np

_FEW_CATEGORIES = 32


@dataclass(frozen=True, eq=False)
class Inputs:
    """Numbers each category by how common it is, 0 for the commonest. Missing counts as a category.

    Unseen ones come last, so trees can treat a code with many values by its rarity.
    """

    ranks: tuple[np.ndarray | None, ...]
    """For each feature: the new number of each code, then of missing, then of unseen. None for a number."""

    @staticmethod
    def learn(matrix: np.ndarray, sizes: np.ndarray) -> "Inputs":
        def ranks(codes: np.ndarray, size: int) -> np.ndarray:
            counts = np.bincount(np.nan_to_num(codes, nan=size).astype(int), minlength=size + 2)
            return (-counts).argsort(kind="stable").argsort()

        return Inputs(tuple(ranks(*pair) if pair[1] else None for pair in zip(matrix.T, sizes, strict=True)))

    @property
    def few(self) -> list[int]:
        """The categorical features that trees can split freely."""
        return [
            i for i, ranks in enumerate(self.ranks) if ranks is not None and len(ranks) <= _FEW_CATEGORIES
        ]

    @property
    def many(self) -> dict[int, int]:
        """The categorical features that have too many values for that, and how many."""
        sizes = {i: len(ranks) for i, ranks in enumerate(self.ranks) if ranks is not None}
        return {i: size for i, size in sizes.items() if size > _FEW_CATEGORIES}

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """Shape (rows, features)."""
        inputs = np.array(matrix, order="F")
        for column, ranks in zip(inputs.T, self.ranks, strict=True):
            if ranks is not None:
                column[:] = ranks[np.where(np.isnan(column), -2, column).astype(int)]
        return inputs


def widened(inputs: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """`inputs` with further numbers on the right."""
    return np.vstack([inputs.T, *columns]).T
