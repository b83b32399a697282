"""Shapley values of the real model's output, in the scale's unit, against the model's background claims."""

import weakref
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
import pandas as pd

from eddss_core.data.features import feature_table
from eddss_core.data.layout import conform
from eddss_core.errors import EddssError
from eddss_core.explanation.steadying import luck
from eddss_core.explanation.walk import Walk, plan_walk, usual_orders
from eddss_core.model.forecast import TargetForecast
from eddss_core.model.model import Model
from eddss_core.model.remembering import remembered
from eddss_core.progress import Progress, silent
from eddss_core.strategy.choosing import prescribed_ranks
from eddss_core.strategy.guardrails import Condition
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.measures import uncertainty

if TYPE_CHECKING:
    import shap

Output = Literal["prescription", "expected", "uncertainty"]
KEPT_WALKS = 128


@dataclass(frozen=True, eq=False)
class Contributions:
    """What each feature adds to each claim. A row of `values` and `base` add up to the claim's output."""

    values: np.ndarray
    """(claims, features), in the scale's unit."""
    base: float
    """The mean output of the background claims."""
    fields: pd.DataFrame
    """The claims' features, under the user's column names."""

    @property
    def features(self) -> list[str]:
        return list(self.fields.columns)

    @property
    def importance(self) -> pd.Series:
        """Each feature's mean absolute value over the claims, the largest first."""
        return pd.Series(abs(self.values).mean(axis=0), self.features).sort_values(ascending=False)


def explain(
    model: Model,
    claims: pd.DataFrame,
    target: str,
    of: Output = "prescription",
    strategy: Strategy | None = None,
) -> "shap.Explanation":
    """The Shapley values of each claim, with one value for each of the user's feature columns.

    `of` is the prescription under `strategy`, the expected decision, or the uncertainty (ordinal variance,
    0..1). The first two are in the scale's unit, which on a text scale is steps from the lowest level.
    """
    import shap

    found = contributions(model, claims, target, of, strategy)
    bases = np.full(len(found.values), found.base)
    return shap.Explanation(found.values, bases, found.fields.to_numpy(), feature_names=found.features)


def contributions(
    model: Model,
    claims: pd.DataFrame,
    target: str,
    of: Output = "prescription",
    strategy: Strategy | None = None,
    progress: Progress = silent,
) -> Contributions:
    """What `explain` gives, without importing shap."""
    return attribute(model, fields_of(model, claims), target, of, strategy, progress)


def attribute(
    model: Model,
    fields: pd.DataFrame,
    target: str,
    of: Output = "prescription",
    strategy: Strategy | None = None,
    progress: Progress = silent,
    *,
    keep: bool = True,
) -> Contributions:
    """The contributions of the rows of a feature table. Recent claims' walks are kept, whatever is asked."""
    model.schema.target(target)
    strategy = strategy or Strategy()
    walked = _walked if keep and len(fields) <= KEPT_WALKS // 4 else _walked.__wrapped__
    base, values = np.nan, np.empty(fields.shape)
    tests = [test for rule in strategy.guardrails for test in rule.when if test.column in fields]
    for row, claim in enumerate(model.encode(fields)):
        walk, forecast = walked(weakref.ref(model), target, claim.tobytes())
        on_the_way = _along(walk, model, fields, row, tests)
        worth = output(forecast, on_the_way, of, strategy)
        base, values[row] = worth[walk.stops[:, 0]].mean(), walk.steps(worth).mean(axis=0)
        # Mirrored paths have no more luck than the sketch has bias, so only single ones are steadied.
        if len(walk.orders) == len(model.background) and forecast.score is not None:
            switches = [test.holds(on_the_way) for test in tests if of == "prescription"]
            values[row] -= luck(walk, worth, forecast.score, forecast.cap, *switches)
        progress((row + 1) / len(fields), "Explaining claims")
    return Contributions(values, float(base), fields)


def _along(walk: Walk, model: Model, fields: pd.DataFrame, row: int, tests: list[Condition]) -> pd.DataFrame:
    """The fields that `tests` read, at each stop on the way to one claim. Encoding would lose unseen categories."""
    table = pd.DataFrame(index=range(len(walk.origin)))
    for column in {test.column for test in tests}:
        both = [background(model)[0][column].astype(object), fields[column].iloc[[row]].astype(object)]
        taken = walk.taken[:, fields.columns.get_loc(column)]
        table[column] = pd.concat(both).infer_objects().array.take(np.where(taken, -1, walk.origin))
    return table


def sensitivity(model: Model, fields: pd.DataFrame, target: str) -> pd.Series:
    """How far another value of each feature moves the expected decision, on the way to one claim."""
    walk, forecast = _walked(weakref.ref(model), target, model.encode(fields)[0].tobytes())
    return pd.Series(walk.step_sizes(forecast.proba @ forecast.scale.values), fields.columns)


def output(forecast: TargetForecast, fields: pd.DataFrame, of: Output, strategy: Strategy) -> np.ndarray:
    """What is explained, for each claim of the forecast."""
    match of:
        case "prescription":
            return forecast.scale.values[prescribed_ranks(forecast, fields, strategy)]
        case "expected":
            return forecast.proba @ forecast.scale.values
        case "uncertainty":
            return uncertainty(forecast.proba)
    raise EddssError(f"`of` is one of {', '.join(get_args(Output))}, not {of!r}")


def fields_of(model: Model, claims: pd.DataFrame) -> pd.DataFrame:
    """The feature table of `claims`."""
    return feature_table(conform(claims, model.layout), model.layout)


@remembered
def background(model: Model) -> tuple[pd.DataFrame, np.ndarray]:
    """The background claims' feature table, and the same encoded. Neighbours in it are rated alike."""
    fields = fields_of(model, model.background)
    matrix = model.encode(fields)
    order = np.array([model.estimate(target, matrix).score for target in model.targets]).sum(axis=0).argsort()
    return fields.iloc[order], np.ascontiguousarray(matrix[order])


@lru_cache(maxsize=KEPT_WALKS)
def _walked(alive: weakref.ref[Model], target: str, encoded: bytes) -> tuple[Walk, TargetForecast]:
    model, claim = alive(), np.frombuffer(encoded)
    assert model is not None
    others = background(model)[1]
    # The hierarchical engine's score says little about its second layer, so it cannot steady a walk.
    walk = plan_walk(claim, others, usual_orders(*others.shape, mirrored=is_hierarchical(model.tuning)))
    forecast = model.estimate(target, walk.rows(claim, others))
    return walk, replace(forecast, members=forecast.proba[None], amount=forecast.amount.copy())
