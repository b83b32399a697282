"""Past claims that resemble a claim in what matters for its decision."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.features import claim_ids, feature_table
from eddss_core.data.layout import conform
from eddss_core.data.targets import ranks
from eddss_core.explanation.dependence import dependence
from eddss_core.explanation.shapley import sensitivity
from eddss_core.model.forecast import OPEN, Forecast
from eddss_core.model.model import Model

_NOTICEABLE = 0.03
"""The distance in a number below which two claims are alike in it."""
_MOST_DIFFERENCES = 3


@dataclass(frozen=True)
class Precedent:
    claim_id: str
    date: pd.Timestamp | None
    ranks: Mapping[str, int]
    """For each target, the decision that stood in the end, or `OPEN`."""
    differences: Mapping[str, object]
    """Its values in the fields in which it differs most, the weightiest first."""


class Precedents:
    """Decided claims, ready to be searched."""

    def __init__(self, model: Model, history: pd.DataFrame) -> None:
        self.model, self.history = model, history
        claims = conform(history, model.layout)
        final = {t.column: (ranks(claims, t, final=True), ranks(claims, t)) for t in model.schema.targets}
        stood = {column: np.where(last == OPEN, first, last) for column, (last, first) in final.items()}
        decided = np.logical_or.reduce([decisions != OPEN for decisions in stood.values()])
        self._ranks = {column: decisions[decided] for column, decisions in stood.items()}
        self._ids = claim_ids(claims, model.layout)[decided]
        self._dates = claims[model.schema.date][decided] if model.schema.date else None
        self._fields = feature_table(claims[decided], model.layout)
        self._places = {c: self._place(c, self._fields[c]) for c in dependence(model).ordered}

    def like(self, claim: Forecast, count: int = 5) -> list[Precedent]:
        """The nearest to one claim, without the claim itself.

        The distance is Gower's, on the quantiles of numbers, with each field weighted by how much it moves
        this claim's expected decisions.
        """
        weights = pd.Series(1e-6, claim.fields.columns)
        for column, target in claim.targets.items():
            weights += sensitivity(self.model, claim.fields, column) / np.ptp(target.scale.values)
        distance = sum(weight * self._gaps(claim, column, slice(None)) for column, weight in weights.items())
        nearest = np.argsort(distance, kind="stable")[: count + 1]
        nearest = nearest[self._ids[nearest] != claim.ids[0]][:count]
        gaps = pd.DataFrame({column: self._gaps(claim, column, nearest) for column in weights.index}, nearest)
        gaps = gaps.where(gaps > _NOTICEABLE) * weights
        return [
            self._precedent(row, gaps.loc[row].dropna().nlargest(_MOST_DIFFERENCES).index) for row in nearest
        ]

    def _place(self, column: str, values: pd.Series) -> np.ndarray:
        return np.where(values.isna(), np.nan, dependence(self.model).place(column, values))

    def _gaps(self, claim: Forecast, column: str, rows: slice | np.ndarray) -> np.ndarray:
        """How far `rows` lie from the claim in one field. Two claims drawn at random lie about 1 apart."""
        own, theirs = claim.fields[column], self._fields[column].iloc[rows]
        if own.isna().all():
            return theirs.notna().to_numpy(float)
        if column in self._places:
            return np.nan_to_num(3 * abs(self._places[column][rows] - self._place(column, own)), nan=1)
        return (theirs != own.iloc[0]).to_numpy(float)

    def _precedent(self, row: int, differing: pd.Index) -> Precedent:
        date = None if self._dates is None or pd.isna(self._dates.iloc[row]) else self._dates.iloc[row]
        decisions = {column: int(decided[row]) for column, decided in self._ranks.items()}
        return Precedent(self._ids[row], date, decisions, {c: self._fields[c].iloc[row] for c in differing})
