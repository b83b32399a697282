"""A model and a strategy, tried on the model's tuning claims: what every part of the evidence starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from eddss_core.data.features import claim_ids, feature_table
from eddss_core.data.layout import conform
from eddss_core.data.targets import ranks
from eddss_core.errors import EddssError
from eddss_core.model.fitting import split_claims
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.model.splitting import Split
from eddss_core.strategy.deciding import Decisions, decide
from eddss_core.strategy.strategy import Strategy

EXPLAINED = 200


@dataclass(frozen=True, eq=False)
class Source:
    """The claims that a model was fitted on, which hold what a model does not: ids, dates, other columns."""

    claims: pd.DataFrame
    """Conformed, and with the columns that the model ignores."""
    ids: np.ndarray
    split: Split

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """The tuning claims, in the order of `Model.tuning`."""
        return self.claims.iloc[self.split.tuning].reset_index(drop=True)


def source_of(model: Model, claims: pd.DataFrame) -> Source | None:
    """`claims` as the source of `model`; None if it was fitted on another table."""
    conformed = conform(claims, model.layout)
    try:
        split = split_claims(conformed, model)
    except EddssError:
        return None
    tuning = conformed.iloc[split.tuning]
    features = model.encode(feature_table(tuning, model.layout)), model.encode(model.tuning.fields)
    decisions = [
        (ranks(tuning, target), model.tuning[target.column].actual) for target in model.schema.targets
    ]
    if not all(np.array_equal(given, known, equal_nan=True) for given, known in [features, *decisions]):
        return None
    others = claims.rename(columns=str).drop(columns=conformed.columns, errors="ignore")
    table = pd.concat([conformed, others], axis="columns")
    return Source(table, claim_ids(conformed, model.layout), split)


@dataclass(frozen=True, eq=False)
class Trial:
    """Immutable, and compared by identity, so that results can be cached on it."""

    model: Model
    strategy: Strategy
    source: Source | None = None
    explained: int = EXPLAINED
    """How many claims are explained to find what drives the model. Checks of explanations take fewer."""

    @property
    def held_out(self) -> Forecast:
        return self.model.tuning

    @cached_property
    def decisions(self) -> Decisions:
        """What the tuning claims would get as new claims: sets and threshold come from the other half."""
        return decide(
            replace(self.held_out, tuning=self.held_out, calibration=self.model.calibration), self.strategy
        )

    @cached_property
    def columns(self) -> pd.DataFrame:
        """All that is known about the tuning claims, but for their ids."""
        if self.source is None:
            return self.held_out.fields
        return self.source.held_out.drop(columns=[self.model.schema.id], errors="ignore")

    def sample(self, claims: int) -> pd.DataFrame:
        """The features of so many tuning claims (at least one, at most all), drawn the same each time."""
        rows = np.random.default_rng(0).permutation(len(self.held_out))[: max(claims, 1)]
        return self.held_out.fields.iloc[rows].reset_index(drop=True)

    def agrees(self, column: str, ranks: np.ndarray | None = None) -> np.ndarray:
        """Whether each prescription, or each of `ranks`, is the expert's, within the tolerance."""
        decided = self.decisions.ranks[column] if ranks is None else ranks
        return np.abs(decided - self.held_out[column].actual) <= self.strategy.tolerance
