"""How far a claim lies from the claims that a model has learned from."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Novelty:
    """Scores claims by their distance from training claims."""

    centre: np.ndarray
    spread: np.ndarray
    usual: np.ndarray

    def score(self, matrix: np.ndarray) -> np.ndarray:
        """(claims,): higher is stranger."""
        return np.nan_to_num(((matrix - self.centre) / self.spread) ** 2).sum(axis=1)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """(claims,): 1 minus the conformal p-value of the score."""
        return self.usual.searchsorted(self.score(matrix)) / (len(self.usual) + 1)


def learn_novelty(matrix: np.ndarray, sizes: np.ndarray, unseen: np.ndarray, seed: int) -> Novelty:
    known = np.nan_to_num(matrix)
    novelty = Novelty(known.mean(axis=0), known.std(axis=0) + 1e-9, np.empty(0))
    return replace(novelty, usual=np.sort(novelty.score(unseen)))
