"""A fitted model: from claims to forecasts."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.features import claim_ids, feature_table, fingerprints
from eddss_core.data.layout import Layout, conform
from eddss_core.data.schema import Schema, Target
from eddss_core.data.targets import amounts, caps, ranks
from eddss_core.errors import EddssError
from eddss_core.files import replacing
from eddss_core.model.coding import Coding
from eddss_core.model.engine import Estimator
from eddss_core.model.forecast import OPEN, Forecast, TargetForecast, fold
from eddss_core.model.novelty import Novelty
from eddss_core.model.training import Training


@dataclass(frozen=True, eq=False)
class TargetModel:
    """What has been learned about one target."""

    estimator: Estimator
    prior: np.ndarray
    """(levels,): each level's share of the training decisions."""
    highest_cap: int
    highest_amount: float
    """Nearly all training claims asked for no more than these."""


@dataclass(frozen=True, eq=False)
class Model:
    """How experts decide claims like the ones that it was fitted on. Immutable; compares by identity."""

    layout: Layout
    training: Training
    coding: Coding
    targets: Mapping[str, TargetModel]
    novelty: Novelty
    background: pd.DataFrame
    """The typical claims that explanations compare with."""
    trained_on: int
    """How many claims it has learned from, without the held-out ones."""
    seen: np.ndarray
    """The `fingerprints` of the training and calibration claims, on which it must not be judged."""
    tuning: Forecast
    calibration: Forecast

    def __repr__(self) -> str:
        """Short, and without the claim values that the model holds, as it may end up in a log."""
        return f"<Model of {', '.join(self.targets)}, learned from {self.trained_on:,} claims>"

    @property
    def schema(self) -> Schema:
        return self.layout.schema

    def predict(self, claims: pd.DataFrame) -> Forecast:
        """The forecast for `claims`, in their order. Decisions that they already have are carried along."""
        claims = conform(claims, self.layout)
        fields = feature_table(claims, self.layout)
        matrix = self.encode(fields)
        targets, irregular = {}, np.zeros(len(claims), bool)
        for target in self.schema.targets:
            facts = amounts(claims, target), ranks(claims, target), ranks(claims, target, final=True)
            targets[target.column] = self._forecast(target, matrix, caps(claims, target), *facts)
            irregular |= self._irregular(claims, targets[target.column])
        ids, novelty = claim_ids(claims, self.layout), self.novelty.of(matrix)
        return Forecast(self.schema, ids, targets, fields, novelty, irregular, self.tuning, self.calibration)

    def has_seen(self, claims: pd.DataFrame) -> np.ndarray:
        """Whether each claim shaped the model, its sets or its certificate."""
        return np.isin(fingerprints(conform(claims, self.layout), self.layout), self.seen)

    def encode(self, features: pd.DataFrame) -> np.ndarray:
        """A feature table as floats, (rows, features). A category is a code: -1 if unseen, NaN if missing."""
        columns = list(self.layout.features)
        return self.coding.encode(features if features.columns.tolist() == columns else features[columns])

    def decode(self, matrix: np.ndarray) -> pd.DataFrame:
        """The feature table that `matrix` stands for. Unseen categories come back as missing."""
        return self.coding.decode(matrix, self.layout.features)

    def estimate(self, column: str, matrix: np.ndarray) -> TargetForecast:
        """One target's forecast for encoded rows, taken as open claims. The fast path for explanations."""
        target, features = self.schema.target(column), self.layout.features
        cap = np.full(len(matrix), len(target.scale) - 1)
        if target.requested:
            position = features.index(target.requested)
            requests, row_request = np.unique(matrix[:, position], return_inverse=True)
            decoded = pd.DataFrame({target.requested: self.coding.decode_feature(position, requests)})
            cap = caps(decoded, target)[row_request]
        amount = np.full(len(matrix), np.nan)
        if target.amount in features:
            amount = matrix[:, features.index(target.amount)]
        undecided = np.full(len(matrix), OPEN)
        return self._forecast(target, matrix, cap, amount, undecided, undecided)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that only its owner can read. A failed write leaves an older file whole."""
        from eddss_core.model.saving import to_bytes

        try:
            with replacing(path) as draft:
                draft.write_bytes(to_bytes(self))
        except OSError as error:
            raise EddssError(f"cannot be written: {error.strerror}", file=str(path)) from None

    def _forecast(
        self, target: Target, matrix: np.ndarray, cap: np.ndarray, *facts: np.ndarray
    ) -> TargetForecast:
        learned = self.targets[target.column]
        members, layers, score = learned.estimator.estimate(matrix, cap)
        members = fold(members, cap)
        amount, actual, final = facts
        proba = members.mean(axis=0)
        return TargetForecast(
            target, proba, members, learned.prior, cap, amount, actual, final, layers, score
        )

    def _irregular(self, claims: pd.DataFrame, forecast: TargetForecast) -> np.ndarray:
        target, learned = forecast.target, self.targets[forecast.target.column]
        regular = forecast.cap <= learned.highest_cap
        if target.requested and target.scale.is_text:
            regular &= ranks(claims, Target(target.requested, target.levels)) != OPEN
        elif target.requested:
            regular &= claims[target.requested].between(*target.scale.values[[0, -1]]).to_numpy()
        if target.amount:
            regular &= (forecast.amount >= 0) & (forecast.amount <= learned.highest_amount)
        return ~regular
