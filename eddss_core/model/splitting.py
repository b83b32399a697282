"""Which claims a model learns from, and which are held out to judge it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.schema import Schema
from eddss_core.data.targets import ranks
from eddss_core.errors import EddssError
from eddss_core.model.forecast import OPEN
from eddss_core.model.training import Training

HELD_OUT_SHARE = 0.3
MOST_HELD_OUT = 12_000


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a claims table, each in rising order. Open and left-out claims are in none of them."""

    training: np.ndarray
    tuning: np.ndarray
    calibration: np.ndarray


def split(
    claims: pd.DataFrame, schema: Schema, training: Training, held_out_from: np.ndarray | None = None
) -> Split:
    """The split of conformed claims: the newest are held out, and halved at random.

    A claim that is decided on only some targets cannot judge a route, so it is always trained on.
    """
    decided = np.array([ranks(claims, target) != OPEN for target in schema.targets])
    usable = decided.any(axis=0) & ~_left_out(claims, schema, training)
    eligible = usable & decided.all(axis=0)
    if held_out_from is not None:
        eligible &= checked_mask(held_out_from, claims, "held_out_from")
    if eligible.sum() < 2:
        raise EddssError(
            f"only {eligible.sum()} claims can be held out to judge the model: "
            "at least 2 must be decided on every target, and not left out"
        )
    rng = np.random.default_rng(training.seed)
    candidates = rng.permutation(np.flatnonzero(eligible))
    if schema.date:
        candidates = candidates[ages(claims, schema)[candidates].argsort(kind="stable")]
    count = np.clip(round(HELD_OUT_SHARE * usable.sum()), 2, MOST_HELD_OUT)
    held_out = rng.permutation(candidates[:count])
    usable[held_out] = False
    return Split(np.flatnonzero(usable), np.sort(held_out[::2]), np.sort(held_out[1::2]))


def ages(claims: pd.DataFrame, schema: Schema) -> np.ndarray:
    """(claims,): from 0 for the newest claim to 1 for the oldest, and for those without a date."""
    dates = _role(claims, schema.date, "date")
    days = ((dates.max() - dates) / pd.Timedelta(days=1)).to_numpy(float)
    return np.nan_to_num(days / (np.nanmax(days, initial=0) or 1), nan=1)


def checked_mask(mask: np.ndarray, claims: pd.DataFrame, name: str) -> np.ndarray:
    mask = np.asarray(mask)
    if mask.dtype != bool or mask.shape != (len(claims),):
        raise EddssError(f"`{name}` must hold True or False for each of the {len(claims):,} claims")
    return mask


def _left_out(claims: pd.DataFrame, schema: Schema, training: Training) -> np.ndarray:
    left_out = np.zeros(len(claims), bool)
    for period in training.without_periods:
        days = _role(claims, schema.date, "date").dt.normalize()
        first, last = pd.Timestamp(period.first or days.min()), pd.Timestamp(period.last or days.max())
        left_out |= days.between(first, last).to_numpy()
    for assessor in training.without_assessors:
        theirs = (_role(claims, schema.assessor, "assessor").astype("str") == assessor).to_numpy()
        if not theirs.any():
            raise EddssError(f'no claim has the assessor "{assessor}"', column=schema.assessor)
        left_out |= theirs
    return left_out


def _role(claims: pd.DataFrame, column: str | None, role: str) -> pd.Series:
    if column not in claims:
        raise EddssError(f"this way of training needs each claim's {role}: name its column in the schema")
    return claims[column]
