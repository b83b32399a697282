"""The decisions table: one row a claim, built without a loop over claims."""

from typing import Any

import numpy as np
import pandas as pd

from eddss_core.model.forecast import Forecast, TargetForecast
from eddss_core.model.remembering import remembered
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.deciding import Decisions, decide
from eddss_core.strategy.doubt import decomposed, pays
from eddss_core.strategy.strategy import Strategy

_ROUTES = pd.CategoricalDtype(["automatic", "review"])


def prescribe(forecast: Forecast, strategy: Strategy | None = None, *, preview: bool = False) -> pd.DataFrame:
    """What `strategy` decides: one row a claim, in the order and with the index of the claims.

    The columns are the id, `route`, `reason`, `novelty` and, for each target T, `T_prescribed`, `T_expected`,
    `T_set`, `T_uncertainty`, `T_aleatoric`, `T_epistemic` and, for a percentage of an amount, `T_payout`.
    `preview` estimates sets and routes from the tuning claims alone, as drafts do.
    """
    strategy = strategy or Strategy()
    decisions = decide(forecast, strategy, preview=preview)
    ids, novelty = _claim_columns(forecast)
    columns: dict[str, Any] = {
        forecast.schema.id or "id": ids,
        "route": pd.Categorical.from_codes((~decisions.automatic).view(np.int8), dtype=_ROUTES),
        "reason": reasons(forecast, strategy, decisions),
        "novelty": novelty,
    }
    for column, target in forecast.targets.items():
        ranks, (expected, total, aleatoric, epistemic) = decisions.ranks[column], _target_columns(target)
        columns |= {
            f"{column}_prescribed": pd.Series(pd.Series(target.scale.levels).array.take(ranks), copy=False),
            f"{column}_expected": expected,
            f"{column}_set": _level_lists(decisions.sets[column], target.scale.levels),
            f"{column}_uncertainty": total,
            f"{column}_aleatoric": aleatoric,
            f"{column}_epistemic": epistemic,
        }
        if pays(target):
            columns[f"{column}_payout"] = payout(target, ranks)
    return pd.DataFrame(columns, copy=False).set_axis(forecast.fields.index)


def payout(forecast: TargetForecast, ranks: np.ndarray) -> np.ndarray:
    """The money that each rank pays. NaN where the amount is missing or negative."""
    return forecast.scale.values[ranks] * _amounts(forecast) / 100


def reasons(forecast: Forecast, strategy: Strategy, decisions: Decisions) -> pd.Categorical:
    """Each claim's reason for its route. A guardrail that asks for the review is quoted."""
    texts, codes = [cause.reason(strategy.routing) for cause in Cause], decisions.causes
    for guardrail, rows in zip(strategy.guardrails, decisions.fired, strict=True):
        if guardrail.review and (text := f"{guardrail.describe(forecast.schema)}.") not in texts:
            codes = np.where(rows & (codes == Cause.GUARDRAIL.value), np.int8(len(texts)), codes)
            texts.append(text)
    return pd.Categorical.from_codes(codes, texts, validate=False)


def _level_lists(sets: np.ndarray, levels: tuple[Any, ...]) -> pd.Series:
    """A list of levels for each claim. Few sets occur, so claims with the same set share one list."""
    bits: np.ndarray = np.zeros(len(sets), dtype=np.uint16 if len(levels) <= 16 else np.uint32)
    for column in sets.T[::-1]:
        bits += bits + column
    codes, distinct = pd.factorize(bits)
    lists = ([level for rank, level in enumerate(levels) if key >> rank & 1] for key in distinct.tolist())
    return pd.Series(np.fromiter(lists, dtype=object).take(codes), dtype=object, copy=False)


# What no strategy changes is kept as Series, which pandas copies before a table's owner writes to them.
@remembered
def _claim_columns(forecast: Forecast) -> tuple[pd.Series, pd.Series]:
    return pd.Series(forecast.ids, dtype=str), pd.Series(forecast.novelty)


@remembered
def _target_columns(forecast: TargetForecast) -> list[pd.Series]:
    return [pd.Series(values) for values in (forecast.proba @ forecast.scale.values, *decomposed(forecast))]


@remembered
def _amounts(forecast: TargetForecast) -> np.ndarray:
    return np.where(forecast.amount >= 0, forecast.amount, np.nan)
