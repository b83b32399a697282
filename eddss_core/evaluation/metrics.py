"""How close decisions and probabilities come to the experts' decisions.

`actual` and `decided` are ranks, shape (claims,), so distances are in steps. `proba` is (claims, levels).
"""

import numpy as np
import pandas as pd

_BINS = 10


def likeliest(proba: np.ndarray) -> np.ndarray:
    """The rank that is right most often."""
    return proba.argmax(axis=1)


def median(proba: np.ndarray) -> np.ndarray:
    """The rank with the least expected absolute error; the lower one on a tie."""
    return (proba.cumsum(axis=1)[:, :-1] < 0.5 - 1e-12).sum(axis=1)


def nearest_to_mean(proba: np.ndarray) -> np.ndarray:
    """The rank with the least expected squared error; the lower one on a tie."""
    return np.ceil(proba @ np.arange(proba.shape[1]) - 0.5).astype(int)


def steps(actual: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """How many steps each decision is from the expert's."""
    return np.abs(np.asarray(decided, dtype=float) - actual)


def accuracy(actual: np.ndarray, decided: np.ndarray) -> float:
    """The share of decisions that are the expert's."""
    return float(np.mean(steps(actual, decided) == 0))


def one_off_accuracy(actual: np.ndarray, decided: np.ndarray) -> float:
    """The share of decisions at most one step from the expert's."""
    return float(np.mean(steps(actual, decided) <= 1))


def mae(actual: np.ndarray, decided: np.ndarray) -> float:
    """Mean absolute error."""
    return float(np.mean(steps(actual, decided)))


def mse(actual: np.ndarray, decided: np.ndarray) -> float:
    """Mean squared error."""
    return float(np.mean(steps(actual, decided) ** 2))


def _mae_by_level(actual: np.ndarray, decided: np.ndarray) -> np.ndarray:
    claims = np.bincount(actual)
    return np.bincount(actual, steps(actual, decided))[claims > 0] / claims[claims > 0]


def average_mae(actual: np.ndarray, decided: np.ndarray) -> float:
    """The MAE of each level that experts chose, averaged: rare levels count as much as common ones."""
    return float(_mae_by_level(actual, decided).mean())


def worst_mae(actual: np.ndarray, decided: np.ndarray) -> float:
    """The MAE of the level that is missed by most."""
    return float(_mae_by_level(actual, decided).max())


def kappa(actual: np.ndarray, decided: np.ndarray) -> float:
    """Quadratic weighted kappa: 1 less the MSE over that of the same decisions shuffled; NaN if that is 0."""
    shuffled = np.var(actual) + np.var(decided) + (np.mean(actual) - np.mean(decided)) ** 2
    return 1 - mse(actual, decided) / float(shuffled) if shuffled else np.nan


def log_loss(actual: np.ndarray, proba: np.ndarray) -> float:
    """Mean negative natural logarithm of the expert's level's probability, floored as scikit-learn does."""
    return float(-np.log(np.maximum(proba[np.arange(len(actual)), actual], np.finfo(float).eps)).mean())


def _excess(actual: np.ndarray, proba: np.ndarray) -> np.ndarray:
    return proba - np.eye(proba.shape[1])[actual]


def brier(actual: np.ndarray, proba: np.ndarray) -> float:
    """Brier score, summed over the levels: 0..2."""
    return float((_excess(actual, proba) ** 2).sum(axis=1).mean())


def rps(actual: np.ndarray, proba: np.ndarray) -> float:
    """Ranked probability score, summed over the scale's cuts: the MAE, for probabilities of 0 and 1."""
    return float((_excess(actual, proba).cumsum(axis=1) ** 2).sum(axis=1).mean())


def reliability(actual: np.ndarray, proba: np.ndarray) -> pd.DataFrame:
    """By tenths of the likeliest level's chance: the mean `stated`, the share `observed`, the `claims`."""
    claims = pd.DataFrame({"stated": proba.max(axis=1), "observed": likeliest(proba) == actual})
    bins = claims.groupby(np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], claims["stated"]))
    return bins.mean().assign(claims=bins.size()).reset_index(drop=True)


def calibration_error(actual: np.ndarray, proba: np.ndarray) -> float:
    """Expected calibration error: the mean gap between the stated chance and the share observed."""
    bins = reliability(actual, proba)
    return float(np.average((bins["stated"] - bins["observed"]).abs(), weights=bins["claims"]))
