"""What a strategy does on decided claims: figures with their sampling errors, and the claims that change."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eddss_core.data.targets import absurd
from eddss_core.errors import EddssError
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast
from eddss_core.model.remembering import remembered
from eddss_core.strategy.deciding import Decisions, decide
from eddss_core.strategy.doubt import Ranks, decided, pays, wrong
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure with each claim's influence on it, so that a difference gets a paired standard error."""

    value: float
    influence: np.ndarray

    @property
    def error(self) -> float:
        """The standard error: how much the figure would vary over other samples of as many claims."""
        return float(np.linalg.norm(self.influence))

    @property
    def margin(self) -> float:
        """Half the width of the 95 % confidence interval."""
        return 1.96 * self.error

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure(self.value - other.value, self.influence - other.influence)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A strategy's result on the claims that are decided. Shares are 0..1.

    Money is summed over the claims as if every prescription were followed, with absurd amounts left out.
    It is NaN where no target is a percentage of an amount.
    """

    claims: int
    decisions: Decisions
    automation: Figure
    agreement: Figure
    """The share of claims on which every target is within the tolerance of the expert's decision."""
    automatic_agreement: Figure
    """The same among automatic claims; NaN where there are none."""
    mean_level: Figure
    """The mean prescription, from 0 for the lowest level to 1 for the highest."""
    too_low: Figure
    too_high: Figure
    payout: Figure
    expert_payout: Figure
    underpayment: Figure
    """The money prescribed below the experts' decisions, as a positive sum."""
    overpayment: Figure
    confusion: Mapping[str, np.ndarray]
    """For each target, counts of shape (expert's level, prescribed level)."""
    set_apart: np.ndarray
    """The absurd amounts, largest first."""

    @property
    def has_money(self) -> bool:
        return not math.isnan(self.payout.value)

    @property
    def spending(self) -> float:
        """What a goal is about: the payout, or without money the mean level."""
        return (self.payout if self.has_money else self.mean_level).value


def outcome(forecast: Forecast, strategy: Strategy) -> Outcome:
    """What `strategy` does on the decided claims of `forecast`. On held-out claims, that is a preview."""
    return judge(forecast, decide(forecast, strategy), strategy.tolerance)


def judge(forecast: Forecast, decisions: Decisions, tolerance: int) -> Outcome:
    """`decisions` against those that the experts took."""
    rows = decided(forecast)
    if not rows.any():
        raise EddssError("no claim has a decision on every target, so there is nothing to compare with")
    targets = [(target, decisions.ranks[column]) for column, target in forecast.targets.items()]
    agrees = ~wrong(forecast, decisions.ranks, tolerance)
    steps = np.array([ranks - target.actual for target, ranks in targets])
    paid = money(forecast, decisions.ranks)
    granted = money(forecast, {column: target.actual for column, target in forecast.targets.items()})
    odd = [target.amount[_absurd(target) & rows] for target, _ in targets if pays(target)]
    return Outcome(
        claims=int(rows.sum()),
        decisions=decisions,
        automation=_mean(decisions.automatic, rows),
        agreement=_mean(agrees, rows),
        automatic_agreement=_mean(agrees, rows & decisions.automatic),
        mean_level=_mean(mean_level(forecast, decisions.ranks), rows),
        too_low=_mean(steps.min(axis=0) < 0, rows),
        too_high=_mean(steps.max(axis=0) > 0, rows),
        payout=_total(paid, rows),
        expert_payout=_total(granted, rows),
        underpayment=_total((granted - paid).clip(0), rows),
        overpayment=_total((paid - granted).clip(0), rows),
        confusion={target.target.column: _confusion(target, ranks) for target, ranks in targets},
        set_apart=np.sort(np.concatenate([[], *odd]))[::-1],
    )


def money(forecast: Forecast, ranks: Ranks) -> np.ndarray:
    """What `ranks` pay, shape (paying targets, claims). Missing, negative and absurd amounts pay nothing."""
    paying = [(target, ranks[column]) for column, target in forecast.targets.items() if pays(target)]
    paid = [target.scale.values[chosen] / 100 * _fair_amounts(target) for target, chosen in paying]
    return np.reshape(paid, (len(paying), len(forecast)))


def mean_level(forecast: Forecast, ranks: Ranks) -> np.ndarray:
    """How far up their scales each claim's `ranks` are, 0..1, on average over the targets."""
    values = {column: target.scale.values for column, target in forecast.targets.items()}
    return np.mean([(on[ranks[column]] - on[0]) / np.ptp(on) for column, on in values.items()], axis=0)


@remembered
def _absurd(forecast: TargetForecast) -> np.ndarray:
    return absurd(forecast.amount)


@remembered
def _fair_amounts(forecast: TargetForecast) -> np.ndarray:
    return np.where((forecast.amount > 0) & ~_absurd(forecast), forecast.amount, 0)


def _mean(values: np.ndarray, rows: np.ndarray) -> Figure:
    if not rows.any():
        return Figure(math.nan, np.full(len(rows), math.nan))
    mean = float(values[rows].mean())
    return Figure(mean, (values - mean) * rows / rows.sum())


def _total(by_target: np.ndarray, rows: np.ndarray) -> Figure:
    mean = _mean(by_target.sum(axis=0), rows & bool(len(by_target)))
    return Figure(mean.value * int(rows.sum()), mean.influence * rows.sum())


def _confusion(forecast: TargetForecast, ranks: np.ndarray) -> np.ndarray:
    levels = len(forecast.scale)
    cells = (forecast.actual.astype(int) * levels + ranks)[forecast.actual != OPEN]
    return np.bincount(cells, minlength=levels**2).reshape(levels, levels)
