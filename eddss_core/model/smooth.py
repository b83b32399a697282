"""A smooth score: kernel ridge regression of the rank. With few claims it sees trends that trees turn into steps."""

from dataclasses import dataclass, replace

import numpy as np

from eddss_core.model.engine import Examples
from eddss_core.model.folds import Fold, out_of_fold
from eddss_core.model.space import squared_distances

_LANDMARKS, _MOST_ROWS = 250, 1000
_SHARPNESS, _PENALTIES = (0.05, 0.2, 0.8), (0.01, 0.06, 0.35, 2)
_LINEAR_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Smooth:
    """A linear function of a claim's point, plus a Gaussian bump around each of some training claims."""

    landmarks: np.ndarray
    sharpness: float
    weights: np.ndarray
    """(landmarks + axes + 1, members)."""

    def predict(self, points: np.ndarray) -> np.ndarray:
        """Shape (members, rows)."""
        return (self.basis(points) @ self.weights).T

    def basis(self, points: np.ndarray) -> np.ndarray:
        points = points.astype(float)
        bumps = np.exp(-self.sharpness * squared_distances(points, self.landmarks).T)
        return np.column_stack([bumps, points, np.ones(len(points))])


def learn_smooth(
    points: np.ndarray, examples: Examples, folds: list[Fold], rng: np.random.Generator
) -> tuple[Smooth, np.ndarray]:
    """The score of the sharpness and penalty that do best out of fold, and its out-of-fold values."""
    from scipy.linalg import cho_factor, cho_solve

    landmarks = points[rng.permutation(len(points))[:_LANDMARKS]].astype(float)
    variance = points.var(axis=0).sum(dtype=float) + 1e-9
    # Each member learns from the other members' parts, so sums over each part are all that is needed.
    parts = [rng.permutation(checking)[:_MOST_ROWS] for _, checking in folds]
    roots, ranks = np.sqrt(examples.weights), examples.labels @ np.arange(len(examples.scale))
    ranks -= ranks.mean()
    tried = []
    for sharpness in _SHARPNESS:
        smooth = Smooth(landmarks, sharpness / variance, np.empty(0))
        tables = (np.c_[smooth.basis(points[rows]), ranks[rows]] * roots[rows, None] for rows in parts)
        products = np.array([table.T @ table for table in tables])
        others, count = products.sum(axis=0) - products, len(landmarks)
        roughness = np.diag(
            np.r_[np.full(count, 1e-6), np.full(points.shape[1], variance / _LINEAR_SHARE), 1e-3]
        )
        roughness[:count, :count] += smooth.basis(landmarks)[:, :count]
        for penalty in _PENALTIES:
            weights = [
                cho_solve(cho_factor(sums[:-1, :-1] + penalty * roughness), sums[:-1, -1]) for sums in others
            ]
            residuals = np.c_[weights, -np.ones(len(folds))]
            error = np.einsum("mi,mij,mj", residuals, products, residuals)
            tried.append((error, replace(smooth, weights=np.column_stack(weights))))
    best = min(tried, key=lambda pair: pair[0])[1]
    return best, out_of_fold(folds, [best.predict(points[rows])[i] for i, (_, rows) in enumerate(folds)])
