"""Past decisions worth a second look: implausible ones, and pockets where experts split into two camps.

`proba` has for each target the chances, shape (claims, levels), forecast without the claim's own decision.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.features import feature_table
from eddss_core.data.layout import Layout
from eddss_core.data.scale import OPEN
from eddss_core.data.targets import ranks
from eddss_core.evaluation.metrics import likeliest
from eddss_core.evaluation.weak_spots import weak_spots
from eddss_core.explanation.rules import conditions
from eddss_core.model.model import Model
from eddss_core.strategy.guardrails import Condition
from eddss_core.uncertainty.measures import polarised

IMPLAUSIBLE = 0.02
"""A decision is disputed where the model gives less than this chance to it and to all that lie further out."""


@dataclass(frozen=True, eq=False)
class Pocket:
    conditions: tuple[Condition, ...]
    claims: int
    """How many claims meet the conditions."""
    split: pd.Index
    """The ids of those on which experts are polarised."""


def plausibility(claims: pd.DataFrame, layout: Layout, proba: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """For each claim the `chance` of its least plausible decision, with the ranks `T_decided` and `T_usual`.

    The chance is that of a decision at least as far out on that side, so a rare level next to the usual one
    counts for less than the opposite end of the scale.
    """
    table: dict[str, np.ndarray] = {}
    chance = np.ones(len(claims))
    for target in layout.schema.targets:
        decided, chances = ranks(claims, target), proba[target.column]
        gaps = np.arange(chances.shape[1]) - decided[:, None]
        tail = np.minimum((chances * (gaps <= 0)).sum(axis=1), (chances * (gaps >= 0)).sum(axis=1))
        chance = np.fmin(chance, np.where(decided == OPEN, np.nan, tail))
        table |= {f"{target.column}_decided": decided, f"{target.column}_usual": likeliest(chances)}
    return pd.DataFrame({"chance": chance, **table}, index=claims.index)


def pockets(model: Model, claims: pd.DataFrame, proba: Mapping[str, np.ndarray]) -> list[Pocket]:
    """Segments in which polarised claims gather, each confirmed on claims that the search did not see."""
    split = np.any([polarised(chances) for chances in proba.values()], axis=0)
    fields, (tests, _) = feature_table(claims, model.layout), conditions(model.calibration)
    passes = np.array([test.holds(fields) for test in tests]).reshape(len(tests), len(claims))
    segments, found = weak_spots(passes, ~split), []
    for rows in segments["conditions"][segments["confirmed"]]:
        inside = passes[rows].all(axis=0)
        found.append(
            Pocket(tuple(tests[row] for row in rows), int(inside.sum()), claims.index[inside & split])
        )
    return sorted(found, key=lambda pocket: -len(pocket.split))
