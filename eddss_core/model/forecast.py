"""What a model says about some claims: all that the fast half sees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eddss_core.data.scale import OPEN, Scale
from eddss_core.data.schema import Schema, Target
from eddss_core.model.hierarchical_layers import Layers

__all__ = ["OPEN", "Forecast", "TargetForecast", "fold"]


@dataclass(frozen=True, eq=False)
class TargetForecast:
    """How experts would decide one target. Ranks are positions on the scale, 0..K-1."""

    target: Target
    proba: np.ndarray
    """(claims, levels): the members' mean, with everything above the request folded onto the request."""
    members: np.ndarray
    """(members, claims, levels), folded likewise."""
    prior: np.ndarray
    """(levels,): each level's share of the training decisions."""
    cap: np.ndarray
    """(claims,): the highest rank that is not above the request; the top rank where there is no request."""
    amount: np.ndarray
    """(claims,): the money that a percentage is a share of; NaN where there is none."""
    actual: np.ndarray
    """(claims,): the expert's rank, capped at the request, or `OPEN`."""
    final: np.ndarray
    """(claims,): the rank after a review, capped likewise, or `OPEN`."""
    layers: Layers | None = None
    """The hierarchical engine's own outputs; None for the ensemble."""
    score: np.ndarray | None = None
    """(claims,): the engine's rating in log-odds, to which features add their parts. It steadies explanations."""

    @property
    def scale(self) -> Scale:
        return self.target.scale

    def take(self, rows: Any) -> "TargetForecast":
        """The forecast for some of the claims, chosen by positions, a mask or a slice."""
        by_claim = {name: getattr(self, name)[rows] for name in ("proba", "cap", "amount", "actual", "final")}
        layers = None if self.layers is None else self.layers[rows]
        score = None if self.score is None else self.score[rows]
        return replace(self, members=self.members[:, rows], layers=layers, score=score, **by_claim)


@dataclass(frozen=True, eq=False)
class Forecast:
    """A `TargetForecast` for each target, with what routing needs to know about the claims.

    Forecasts are immutable and compare by identity, so results can be cached on them.
    """

    schema: Schema
    ids: np.ndarray
    """(claims,): text. Empty for held-out claims, as a model holds no ids."""
    targets: Mapping[str, TargetForecast]
    fields: pd.DataFrame
    """The claims' features under the user's column names, for guardrails."""
    novelty: np.ndarray
    """(claims,): 1 minus the conformal p-value of the novelty score. Novel claims have 0.99 or more."""
    irregular: np.ndarray
    """(claims,): whether a request or amount is missing, negative or beyond nearly all past ones."""
    tuning: "Forecast | None" = None
    """The half of the held-out claims that gives the figures on screen. None on held-out claims."""
    calibration: "Forecast | None" = None
    """The half of the held-out claims that gives the sets and the certificate. None on held-out claims."""

    def __repr__(self) -> str:
        return f"<Forecast of {', '.join(self.targets)} for {len(self):,} claims>"

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> TargetForecast:
        return self.targets[self.schema.target(column).column]

    def take(self, rows: Any) -> "Forecast":
        """The forecast for some of the claims, chosen by positions, a mask or a slice."""
        return replace(
            self,
            ids=self.ids[rows],
            targets={column: forecast.take(rows) for column, forecast in self.targets.items()},
            fields=self.fields.iloc[rows],
            novelty=self.novelty[rows],
            irregular=self.irregular[rows],
        )


def fold(proba: np.ndarray, cap: np.ndarray) -> np.ndarray:
    """`proba`, shape (..., claims, levels), with the probability above each claim's cap moved onto the cap."""
    ranks = np.arange(proba.shape[-1])
    above = ranks > cap[:, None]
    excess = np.where(above, proba, 0).sum(axis=-1, keepdims=True)
    return np.where(above, 0, proba) + excess * (ranks == cap[:, None])
