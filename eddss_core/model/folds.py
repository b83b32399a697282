"""The folds that give an ensemble its members, and every example a forecast from a member that never saw it."""

from collections.abc import Sequence

import numpy as np

Fold = tuple[np.ndarray, np.ndarray]
"""The rows that one member learns from, and the rows that check it."""

MEMBERS = 5
_MOST_ROWS = 60_000


def make_folds(rows: int, rng: np.random.Generator) -> list[Fold]:
    """Random folds. On very large data each member learns from a part, and together they cover all."""
    parts = np.array_split(rng.permutation(rows), min(MEMBERS, rows))
    others = (np.concatenate(parts[i + 1 :] + parts[:i]) for i in range(len(parts)))
    most = max(_MOST_ROWS, len(parts[0]))
    return [(np.sort(rest[:most]), np.sort(part)) for rest, part in zip(others, parts, strict=True)]


def out_of_fold(folds: Sequence[Fold], checked: Sequence[np.ndarray]) -> np.ndarray:
    """The members' results for the rows that check them, put back into the order of all rows."""
    results = np.concatenate(checked)
    results[np.concatenate([rows for _, rows in folds])] = results.copy()
    return results
