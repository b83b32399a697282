"""Which uncertainty measure finds a strategy's wrong prescriptions best.

Claims are ranked as routing ranks them, by their most doubtful target, and their losses cover all targets.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from eddss_core.evaluation.intervals import RISK
from eddss_core.evaluation.metrics import steps
from eddss_core.evaluation.rank_test import RankTest, rank_test
from eddss_core.evaluation.rejection import rejection_curve, rejection_ratio, resampled_ratios
from eddss_core.evaluation.trial import Trial
from eddss_core.model.forecast import Forecast
from eddss_core.progress import Progress, silent
from eddss_core.strategy.assessing import assess
from eddss_core.strategy.doubt import wrong
from eddss_core.strategy.routing import Certified, Ranked, Threshold
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.measures import MEASURES

CANDIDATES = ("disagreement", *MEASURES)
IN_USE = "in_use"
"""Stands for whatever the strategy's own routing rule ranks claims by."""
ERRORS_A_FOLD = 5
FEWEST_FOLDS = 20
"""With fewer, no pair of measures could be told apart once the test allows for all the pairs."""
_MOST_FOLDS = 30
_RESAMPLES = 200
_SHARES = np.linspace(0, 1, 51)


@dataclass(frozen=True, eq=False)
class Contest:
    """The measures compared on one loss."""

    ratios: pd.DataFrame
    """For each candidate, the best first: its rejection `ratio`, from `ratio_low` to `ratio_high`."""
    curves: pd.DataFrame
    """The loss left at each rejected share, for each candidate, `IN_USE`, "oracle" and "random"."""
    in_use: float
    clearly_better: bool
    """Whether the best candidate beats the one in use by more than picking the best of many explains."""
    test: RankTest | None
    """None where there are too few errors to fill the folds."""

    @property
    def best(self) -> str:
        return self.ratios.index[0]


def contests(trial: Trial, progress: Progress = silent) -> dict[str, Contest]:
    """The contest for "errors", "mae" and "mse". A loss that is the same on all claims has none."""
    held_out, strategy, ranks = trial.held_out, trial.strategy, trial.decisions.ranks
    missed = np.array([steps(target.actual, ranks[column]) for column, target in held_out.targets.items()])
    errors = wrong(held_out, ranks, strategy.tolerance)
    losses = {"errors": errors.astype(float), "mae": missed.mean(axis=0), "mse": (missed**2).mean(axis=0)}
    doubts = {name: _doubt(held_out, strategy, name) for name in CANDIDATES} | {IN_USE: trial.decisions.doubt}
    results = {}
    for done, (name, loss) in enumerate(losses.items()):
        progress(done / len(losses), "Comparing the uncertainty measures")
        if np.ptp(loss):
            results[name] = contest(doubts, loss)
    return results


def contest(doubts: Mapping[str, np.ndarray], loss: np.ndarray) -> Contest:
    """Compare `doubts`, one of them `IN_USE`. Intervals come from resampling claims, alike for all doubts."""
    rng = np.random.default_rng(0)
    counts = rng.multinomial(len(loss), np.full(len(loss), 1 / len(loss)), _RESAMPLES)
    resampled = pd.DataFrame({name: resampled_ratios(doubt, loss, counts) for name, doubt in doubts.items()})
    ratios = pd.DataFrame(
        {
            "ratio": {name: round(rejection_ratio(doubt, loss), 9) for name, doubt in doubts.items()},
            "ratio_low": resampled.quantile(RISK / 2),
            "ratio_high": resampled.quantile(1 - RISK / 2),
        }
    )
    in_use = float(ratios.loc[IN_USE, "ratio"])
    ratios = ratios.drop(index=IN_USE).sort_values("ratio", ascending=False, kind="stable")
    noise = (resampled[ratios.index[0]] - resampled[IN_USE]).std()
    clearly_better = ratios["ratio"].iloc[0] - in_use > ndtri(1 - RISK / len(ratios)) * noise

    rankings = {**doubts, "oracle": loss, "random": np.zeros(len(loss))}
    curves = pd.DataFrame(
        {name: rejection_curve(by, loss, _SHARES) for name, by in rankings.items()}, _SHARES
    )
    by_fold = [
        {name: rejection_ratio(doubts[name][fold], loss[fold]) for name in ratios.index}
        for fold in _folds(loss > 0, rng)
    ]
    test = rank_test(pd.DataFrame(by_fold)) if by_fold else None
    return Contest(ratios, curves, in_use, bool(clearly_better), test)


def ranked_by(strategy: Strategy, measure: str, held_out: Forecast) -> Strategy:
    """`strategy`, routing by `measure`. A threshold moves so as to pass as many claims as before.

    A rule that takes no measure gives way to the certified one.
    """
    rule = strategy.routing if isinstance(strategy.routing, Ranked) else Certified()
    if isinstance(rule, Threshold):
        passing = (_doubt(held_out, strategy, rule.measure) <= rule.threshold).sum()
        thresholds = np.append(0, np.sort(_doubt(held_out, strategy, measure)))
        rule = replace(rule, threshold=float(thresholds[passing]))
    return replace(strategy, routing=replace(rule, measure=measure))


def _doubt(held_out: Forecast, strategy: Strategy, measure: str) -> np.ndarray:
    return assess(held_out, replace(strategy, routing=Certified(measure=measure)), held_out, held_out).doubt


def _folds(errors: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Disjoint sets of claims that share the errors, and the claims without one, evenly."""
    count = min(_MOST_FOLDS, min(errors.sum(), (~errors).sum()) // ERRORS_A_FOLD)
    dealt = np.lexsort([rng.random(len(errors)), errors])
    return [dealt[fold::count] for fold in range(count)] if count >= FEWEST_FOLDS else []
