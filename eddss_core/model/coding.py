"""A table of features as a matrix of numbers, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

UNSEEN = -1
"""The code of a category that no training claim had. A missing value is NaN."""
_LARGEST = 1e30  # Fits single precision, and its square fits double.


@dataclass(frozen=True, eq=False)
class Coding:
    """One matrix column for each feature: a number as it is, a category as its position in `categories`."""

    categories: tuple[tuple[str, ...] | None, ...]
    """For each feature, the categories of the training claims; None for a number."""

    @staticmethod
    def learn(table: pd.DataFrame) -> "Coding":
        return Coding(
            tuple(
                None if pd.api.types.is_numeric_dtype(column) else tuple(sorted(set(_words(column)[1])))
                for _, column in table.items()
            )
        )

    @property
    def sizes(self) -> np.ndarray:
        """(features,): how many categories each feature has; 0 for a number."""
        return np.array([0 if known is None else max(len(known), 1) for known in self.categories])

    @cached_property
    def _codes(self) -> list[dict[str, int]]:
        return [{word: code for code, word in enumerate(known or ())} for known in self.categories]

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """`table`, with the columns in the order learned, as floats of shape (rows, features)."""
        matrix = np.empty(table.shape, order="F")
        for position, (_, column) in enumerate(table.items()):
            if self.categories[position] is None:
                matrix[:, position] = column.array.to_numpy(float, na_value=np.nan)
            else:
                found, words = _words(column)
                codes = [self._codes[position].get(word, UNSEEN) for word in words]
                matrix[:, position] = np.array([*codes, np.nan])[found]
        matrix[np.isinf(matrix)] = np.nan
        return matrix.clip(-_LARGEST, _LARGEST, out=matrix)

    def decode(self, matrix: np.ndarray, names: tuple[str, ...]) -> pd.DataFrame:
        """The table that `matrix` stands for. Unseen categories come back as missing."""
        return pd.DataFrame({name: self.decode_feature(i, matrix[:, i]) for i, name in enumerate(names)})

    def decode_feature(self, position: int, values: np.ndarray) -> np.ndarray | pd.Categorical:
        known = self.categories[position]
        if known is None:
            return values
        return pd.Categorical.from_codes(
            np.nan_to_num(values, nan=UNSEEN).astype(int), pd.Index(known, dtype="str")
        )


def _words(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the column's distinct values (-1 where missing), and those values as text."""
    found, values = column.array.factorize()
    return found, [str(value) for value in np.asarray(values, object)]
