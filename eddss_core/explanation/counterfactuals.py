"""The smallest realistic changes to a claim that would move its prescription, each tried on the model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from eddss_core.explanation.dependence import Fields, dependence, differ
from eddss_core.explanation.shapley import sensitivity
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.strategy.choosing import prescribed_ranks
from eddss_core.strategy.strategy import Strategy

MOST_CHANGES = 3
_MOST_FOUND, _BEAM, _FIELDS_TRIED = 3, 5, 12
_MOST_CATEGORIES = 12
"""A field with more is a code, such as a dealer, and another code is no small change."""
_CATEGORY_COST = 0.35
"""About as far as two numbers drawn at random lie apart among the past ones."""


@dataclass(frozen=True)
class Counterfactual:
    changes: Fields
    followed: Fields
    """The dependent fields that change along."""
    rank: int
    """What would then be prescribed."""


def fixed_by_default(model: Model) -> list[str]:
    """The features to leave alone: those that the schema fixes, and codes with many values."""
    codes = model.coding.sizes > _MOST_CATEGORIES
    return [
        c for c, code in zip(model.layout.features, codes, strict=True) if code or c in model.schema.fixed
    ]


def counterfactuals(
    model: Model,
    claim: Forecast,
    target: str,
    direction: Literal[1, -1],
    strategy: Strategy,
    fixed: Collection[str] | None = None,
) -> list[Counterfactual]:
    """Up to three ways to raise (1) or lower (-1) one claim's prescription, the fewest and least changes first.

    A beam search over values that past claims have. The request and the `fixed` features stay as they are.
    """
    requests = [part.requested for part in model.schema.targets if part.requested]
    fixed = {*(fixed_by_default(model) if fixed is None else fixed), *requests}
    search = _Search(model, claim, target, direction, strategy, fixed)
    if search.rank == (claim[target].cap[0] if direction > 0 else 0):
        return []
    options = search.options()
    found: dict[frozenset[str], Fields] = {}
    beam: list[Fields] = [{}]
    for _ in range(MOST_CHANGES):
        tries = [
            {**start, column: value}
            for start in beam
            for column, values in options.items()
            if column not in start and not any(done <= {*start, column} for done in found)
            for value in values
        ]
        if not tries or len(found) >= _MOST_FOUND:
            break
        tries.sort(key=search.cost)
        moved, pull = search.trial(tries)
        for changes in (tries[row] for row in np.flatnonzero(moved)):
            found.setdefault(frozenset(changes), changes)
        strongest: dict[frozenset[str], Fields] = {}
        for changes in (tries[row] for row in np.argsort(-pull, kind="stable") if pull[row] >= 0):
            strongest.setdefault(frozenset(changes), changes)
        beam = [changes for columns, changes in strongest.items() if columns not in found][:_BEAM]
    tight = sorted(map(search.tighten, list(found.values())[: 2 * _MOST_FOUND]), key=search.cost)
    distinct = {frozenset(changes): changes for changes in reversed(tight)}
    return [search.confirm(changes) for changes in sorted(distinct.values(), key=search.cost)[:_MOST_FOUND]]


class _Search:
    """One claim, and the means to try changes on it."""

    def __init__(
        self, model: Model, claim: Forecast, target: str, direction: int, strategy: Strategy, fixed: set[str]
    ) -> None:
        self.model, self.claim, self.target, self.strategy = model, claim, target, strategy
        self.direction, self.fixed, self.known = direction, fixed, dependence(model)
        (self.fields,) = claim.fields.to_dict("records")
        self.rank = int(prescribed_ranks(claim[target], claim.fields, strategy)[0])

    def options(self) -> dict[str, list[Any]]:
        """The values to try for the fields that matter most. A blank stays blank: it has no distance."""
        guarded = [test.column for guardrail in self.strategy.guardrails for test in guardrail.when]
        weightiest = sensitivity(self.model, self.claim.fields, self.target).sort_values(ascending=False)
        barred = self.fixed | self.known.derived
        free = [c for c in [*guarded, *weightiest.index] if c not in barred and pd.notna(self.fields[c])]
        options = {}
        for column in list(dict.fromkeys(free))[:_FIELDS_TRIED]:
            if column in self.known.ordered:
                values = np.unique(
                    np.quantile(self.known.ordered[column], np.linspace(0.01, 0.99, 15), method="nearest")
                )
            else:
                shares = self.known.past[column].value_counts(normalize=True)
                values = shares.index[shares >= 0.01]
            options[column] = [value for value in values.tolist() if differ(value, self.fields[column])]
        return options

    def cost(self, changes: Fields) -> tuple[int, float]:
        place, ordered = self.known.place, self.known.ordered
        return len(changes), sum(
            abs(place(column, value) - place(column, self.fields[column]))
            if column in ordered
            else _CATEGORY_COST
            for column, value in changes.items()
        )

    def trial(self, tries: Sequence[Fields]) -> tuple[np.ndarray, np.ndarray]:
        """Whether each try moves the prescription, and its chance of an expert moving; -1 if unrealistic."""
        followed = [self.known.follow(self.fields, changes) for changes in tries]
        table, proba, ranks = self._forecast([{**a, **b} for a, b in zip(tries, followed, strict=True)])
        realistic = np.array([self.fixed.isdisjoint(along) for along in followed])
        for column in {column for changes in tries for column in changes}:
            untouched = np.array([column not in changes for changes in tries])
            realistic &= untouched | self.known.has_precedent(table, column)
        beyond = self.direction * (np.arange(proba.shape[1]) - self.rank) > 0
        return realistic & beyond[ranks], np.where(realistic, proba @ beyond, -1)

    def tighten(self, changes: Fields) -> Fields:
        """`changes` without any that it can do without, and with each number as near as it can be."""
        for column in list(changes):
            rest = {other: value for other, value in changes.items() if other != column}
            between = []
            if column in self.known.ordered:
                start, end = self.fields[column], changes[column]
                values = np.unique(self.known.ordered[column])
                values = values[(values - start) * (end - values) > 0][:: 1 if end > start else -1]
                between = values[:: len(values) // 60 + 1].tolist()
            tries = [rest, *({**changes, column: value} for value in between), changes]
            changes = tries[self.trial(tries)[0].argmax()]
        return changes

    def confirm(self, changes: Fields) -> Counterfactual:
        followed = self.known.follow(self.fields, changes)
        return Counterfactual(changes, followed, int(self._forecast([{**changes, **followed}])[2][0]))

    def _forecast(self, tries: Sequence[Fields]) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        table = self.claim.fields.iloc[np.zeros(len(tries), int)].reset_index(drop=True)
        for column in {column for changes in tries for column in changes}:
            table[column] = [changes.get(column, self.fields[column]) for changes in tries]
        forecast = self.model.estimate(self.target, self.model.encode(table))
        return table, forecast.proba, prescribed_ranks(forecast, table, self.strategy)
