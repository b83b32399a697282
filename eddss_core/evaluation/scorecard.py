"""Every metric by name, and all of them for one set of decisions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eddss_core import wording
from eddss_core.evaluation import metrics


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    function: Callable[[np.ndarray, np.ndarray], float]
    of_probabilities: bool = False
    is_share: bool = False

    def show(self, value: float) -> str:
        return wording.percent(value, 1) if self.is_share else wording.number(value, 3)


METRICS = {
    "accuracy": Metric("Same as the expert", "accuracy ↑", metrics.accuracy, is_share=True),
    "one_off_accuracy": Metric(
        "At most one step off", "one-off accuracy ↑", metrics.one_off_accuracy, is_share=True
    ),
    "mae": Metric("Steps off on average", "MAE", metrics.mae),
    "mse": Metric("Squared steps off", "MSE", metrics.mse),
    "average_mae": Metric("Steps off, each level alike", "average per-level MAE", metrics.average_mae),
    "worst_mae": Metric("Steps off at the worst level", "worst per-level MAE", metrics.worst_mae),
    "kappa": Metric("Agreement beyond chance", "quadratic weighted kappa ↑", metrics.kappa),
    "log_loss": Metric("Surprise at the decisions", "log loss", metrics.log_loss, of_probabilities=True),
    "brier": Metric("Error of the chances", "Brier score", metrics.brier, of_probabilities=True),
    "rps": Metric(
        "Error of the chances, by distance", "ranked probability score", metrics.rps, of_probabilities=True
    ),
    "calibration_error": Metric(
        "Stated chance off by",
        "expected calibration error",
        metrics.calibration_error,
        of_probabilities=True,
        is_share=True,
    ),
}


def scorecard(actual: np.ndarray, decided: np.ndarray, proba: np.ndarray | None) -> dict[str, float]:
    """The value of each of `METRICS`. Those that judge probabilities are NaN where there are none."""
    judged = {key: proba if metric.of_probabilities else decided for key, metric in METRICS.items()}
    return {
        key: np.nan if what is None else METRICS[key].function(actual, what) for key, what in judged.items()
    }
