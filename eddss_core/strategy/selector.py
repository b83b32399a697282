"""Selectors that learn from the tuning claims who errs where (Franc, Prusa and Voracek 2023).

They are logistic regressions on a few signals: quick enough for a slider, and too small to overfit.
"""

import numpy as np
from scipy.special import expit, logit

from eddss_core.errors import EddssError
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.doubt import Ranks, decided, decomposed, disagreement, wrong

MIN_REVIEWED = 30


def error_chance(
    forecast: Forecast, ranks: Ranks, tuning: Forecast, tuned: Ranks, tolerance: int
) -> np.ndarray:
    """The learned chance that a claim's prescriptions differ from the expert's."""
    rows = decided(tuning)
    seen, errors = _signals(tuning, tuned, tolerance)[rows], wrong(tuning, tuned, tolerance)[rows]
    return _learned_chance(seen, errors, _signals(forecast, ranks, tolerance))


def human_advantage(
    forecast: Forecast, ranks: Ranks, tuning: Forecast, tuned: Ranks, tolerance: int
) -> np.ndarray:
    """The model's chance of missing the reviewed decision, less the assessor's: -1..1."""
    rows = decided(tuning) & decided(tuning, "final")
    if rows.sum() < MIN_REVIEWED:
        raise EddssError(
            f"deferring needs {MIN_REVIEWED} held-out claims with both an assessor's and a reviewed "
            f"(`final`) decision, and there are {rows.sum()}"
        )
    seen, new = _signals(tuning, tuned, tolerance)[rows], _signals(forecast, ranks, tolerance)
    assessed = {column: target.actual for column, target in tuning.targets.items()}
    model, assessor = (
        _learned_chance(seen, wrong(tuning, decider, tolerance, "final")[rows], new)
        for decider in (tuned, assessed)
    )
    return model - assessor


def _signals(forecast: Forecast, ranks: Ranks, tolerance: int) -> np.ndarray:
    signals = [forecast.novelty]
    for column, target in forecast.targets.items():
        _, aleatoric, epistemic = decomposed(target)
        signals += [
            logit(disagreement(target, ranks[column], tolerance).clip(1e-4, 1 - 1e-4)),
            np.sqrt(aleatoric),
            np.sqrt(epistemic),
            ranks[column] == 0,
            ranks[column] == target.cap,
            np.log1p(np.nan_to_num(target.amount).clip(0)),
        ]
    return np.column_stack(signals)


def _learned_chance(seen: np.ndarray, errors: np.ndarray, new: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    if errors.all() or not errors.any():
        return np.full(len(new), float(errors.all()))
    centre, spread = seen.mean(axis=0), np.maximum(seen.std(axis=0), 1e-3)
    fitted = LogisticRegression(C=0.1, solver="newton-cholesky").fit((seen - centre) / spread, errors)
    return expit((new - centre) / spread @ fitted.coef_[0] + fitted.intercept_[0]).round(12)
