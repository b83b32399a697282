"""Decisions, requests and amounts as arrays, one entry a claim."""

import numpy as np
import pandas as pd

from eddss_core.data.scale import OPEN, Scale
from eddss_core.data.schema import Schema, Target
from eddss_core.data.spelling import as_text, value_key

_OFF_SCALE = -2
_SLACK = 1e-6


def ranks(claims: pd.DataFrame, target: Target, final: bool = False) -> np.ndarray:
    """The experts' ranks, or those after review, capped at the request. `OPEN` where there is none."""
    return np.minimum(uncapped_ranks(claims, target, final), caps(claims, target))


def is_open(claims: pd.DataFrame, schema: Schema) -> np.ndarray:
    """Whether each conformed claim waits for its decision.

    One with any decision on it, even one that is no level, must never be decided and paid again.
    """
    return np.all([claims[target.paid or target.column].array.isna() for target in schema.targets], axis=0)


def is_decided(claims: pd.DataFrame, schema: Schema) -> np.ndarray:
    """Whether each claim has a decision to learn from."""
    return np.any([uncapped_ranks(claims, target) != OPEN for target in schema.targets], axis=0)


def marked_open(claims: pd.DataFrame, target: Target) -> np.ndarray:
    """Whether each claim's decision is one of the target's words for "undecided", and no level."""
    worded = _by_spelling(claims[target.column], Scale(tuple(target.undecided or ()))) >= 0
    return worded if target.levels is None else worded & off_scale(claims, target)


def uncapped_ranks(claims: pd.DataFrame, target: Target, final: bool = False) -> np.ndarray:
    """The ranks as they were recorded, even above the request. `OPEN` where there is none."""
    return np.maximum(_recorded(claims, target, final), OPEN)


def off_scale(claims: pd.DataFrame, target: Target, final: bool = False) -> np.ndarray:
    """Whether a decision is recorded that is no level of the scale."""
    return _recorded(claims, target, final) == _OFF_SCALE


def caps(claims: pd.DataFrame, target: Target) -> np.ndarray:
    """The highest rank that is not above each request; the top rank where there is no request."""
    scale = target.scale
    top = len(scale) - 1
    if target.requested not in claims:
        return np.full(len(claims), top)
    if scale.is_text:
        asked = _by_spelling(claims[target.requested], scale)
        return np.where(asked < 0, top, asked)
    # NaN sorts last, so a missing request lands on the top rank.
    below = np.searchsorted(scale.values, _numbers(claims[target.requested]) + _SLACK, side="right")
    return np.maximum(below - 1, 0)


def amounts(claims: pd.DataFrame, target: Target) -> np.ndarray:
    """The money that the target is a share of; NaN where there is none."""
    return _numbers(claims[target.amount]) if target.amount in claims else np.full(len(claims), np.nan)


def absurd(amounts: np.ndarray) -> np.ndarray:
    """Whether each amount is over 100 times what 99 % of the amounts (but never the largest) stay within."""
    sizes = np.abs(amounts)
    known = sizes[sizes > 0]
    if len(known) < 10:
        return np.zeros(len(amounts), dtype=bool)
    return sizes > 100 * np.quantile(known, 0.99, method="lower")


def _recorded(claims: pd.DataFrame, target: Target, final: bool) -> np.ndarray:
    column = target.final if final else target.paid or target.column
    if column not in claims:
        return np.full(len(claims), OPEN)
    scale, cells = target.scale, claims[column]
    if column == target.paid:
        whole = amounts(claims, target)
        share = 100 * _numbers(cells) / np.where(whole > 0, whole, np.nan)
        return np.select([np.isnan(share), share < 0], [OPEN, _OFF_SCALE], _nearest(share, scale))
    if scale.is_text:
        return _by_spelling(cells, scale)
    values = _numbers(cells)
    nearest = _nearest(values, scale)
    reach = np.diff(scale.values).max() / 2 if target.off_scale == "nearest" else 0
    fits = np.abs(values - scale.values[nearest]) <= reach + _SLACK
    return np.select([cells.isna().to_numpy(), fits], [OPEN, nearest], _OFF_SCALE)


def _nearest(values: np.ndarray, scale: Scale) -> np.ndarray:
    return np.searchsorted((scale.values[1:] + scale.values[:-1]) / 2, values, side="right")


def _numbers(cells: pd.Series) -> np.ndarray:
    numeric = cells if cells.dtype == float else pd.to_numeric(cells, errors="coerce")
    return numeric.to_numpy(dtype=float, na_value=np.nan)


def _by_spelling(cells: pd.Series, scale: Scale) -> np.ndarray:
    exact = {as_text(level): rank for rank, level in enumerate(scale.levels)}
    loose = {value_key(level): rank for rank, level in enumerate(scale.levels)}
    codes, values = pd.factorize(cells)
    found = [exact.get(as_text(value), loose.get(value_key(value), _OFF_SCALE)) for value in values]
    return np.array([*found, OPEN])[codes]
