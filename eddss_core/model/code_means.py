"""Categories as the mean decision on them."""

from dataclasses import dataclass

import numpy as np

from eddss_core.model.engine import Examples

_FOLDS = 10


@dataclass(frozen=True, eq=False)
class CodeMeans:
    features: np.ndarray
    means: tuple[np.ndarray, ...]
    """For each of `features`: the mean rank for unseen, for missing and for each category."""

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """Shape (`features`, rows)."""
        pairs = zip(self.features, self.means, strict=True)
        return np.reshape(
            [means[_slots(matrix[:, at])] for at, means in pairs], (len(self.means), len(matrix))
        )


def learn_code_means(examples: Examples, features: np.ndarray, prior: float) -> tuple[CodeMeans, np.ndarray]:
    """The means, as if each category had `prior` more average claims, and the examples' own, out of fold."""
    ranks = examples.labels @ np.arange(len(examples.scale))
    fold = np.random.default_rng(examples.seed).permutation(len(ranks)) % _FOLDS
    means, own = [], np.empty((len(features), len(ranks)))
    for row, feature in enumerate(features):
        slots, size = _slots(examples.matrix[:, feature]), examples.sizes[feature] + 2
        by_fold = np.array([np.bincount(fold * size + slots, each, _FOLDS * size) for each in (ranks, None)])
        by_fold = by_fold.reshape(2, _FOLDS, size)
        whole = by_fold.sum(axis=1) + prior * np.c_[[ranks.mean(), 1]]
        means.append(whole[0] / whole[1])
        own[row] = np.divide(*(whole[:, slots] - by_fold[:, fold, slots]))
    return CodeMeans(features, tuple(means)), own


def _slots(codes: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.where(codes < 0, 0, codes + 2), nan=1).astype(int)
