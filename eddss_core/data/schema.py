"""Which column of a claims table plays which role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import ConfigDict, with_config

from eddss_core.data.findings import listed
from eddss_core.data.limits import MAX_LEVELS
from eddss_core.data.scale import Level, Scale
from eddss_core.data.spelling import as_text
from eddss_core.errors import EddssError

Kind = Literal["number", "category", "date"]
_DECISION_COLUMNS = ("route", "reason", "novelty")


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Target:
    """One decision that experts take on each claim.

    `levels` run from lowest to highest. `requested` names the column with the highest level that may be
    granted, `amount` the money that a percentage is a share of, and `final` the decision after a review.
    With `paid`, the decision is derived as `paid / amount`, and `column` is only its name.
    `off_scale` says what a fit does with decisions that are no level: refuse them, move each to the nearest
    level, or skip them. `undecided` lists words, such as "Pending", that mark a claim as open, like a blank.
    """

    column: str
    levels: Sequence[Level] | None = None
    requested: str | None = None
    amount: str | None = None
    paid: str | None = None
    final: str | None = None
    off_scale: Literal["refuse", "nearest", "skip"] = "refuse"
    undecided: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.paid and not self.amount:
            raise EddssError("`paid` needs `amount`, the money that it is a share of", column=self.column)
        if self.undecided is not None:
            object.__setattr__(self, "undecided", tuple(self.undecided))
        given = range(0, 101, 10) if self.levels is None and self.paid else self.levels
        if given is None:
            return
        plain = [level.item() if isinstance(level, np.generic) else level for level in given]
        levels = tuple(as_text(level) if isinstance(level, bool) else level for level in plain)
        if any(map(pd.isna, levels)):
            raise EddssError("a blank marks an open claim, so it cannot be a level", column=self.column)
        if len(set(levels)) != len(levels) or not 2 <= len(levels) <= MAX_LEVELS:
            raise EddssError(f"a scale needs 2 to {MAX_LEVELS} different levels", column=self.column)
        object.__setattr__(self, "levels", levels)

    @property
    def scale(self) -> Scale:
        if self.levels is None:
            raise EddssError("the order of its levels is not known: give `levels`", column=self.column)
        return Scale(tuple(self.levels))


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Schema:
    """The roles of a table's columns. Columns without a role are features.

    `ignore` leaves columns out, and `keep` puts back ones that the checks would leave out. `names` gives
    readable names, `kinds` overrides the type that a column is read as, and `currency` labels money.
    `fixed` names facts that counterfactuals leave alone.
    """

    targets: Sequence[Target]
    id: str | None = None
    date: str | None = None
    assessor: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    fixed: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    currency: str = ""

    def __post_init__(self) -> None:
        for name in ("targets", "ignore", "keep", "fixed"):
            object.__setattr__(self, name, several(getattr(self, name)))
        targets = (Target(each) if isinstance(each, str) else each for each in self.targets)
        object.__setattr__(self, "targets", tuple(targets))

    @staticmethod
    def infer(claims: pd.DataFrame, targets: Sequence[str | Target] = ()) -> "Schema":
        """A proposal for the roles in `claims`. Without `targets`, those are proposed too."""
        from eddss_core.data.inference import infer_schema

        return infer_schema(claims, several(targets))

    def target(self, column: str) -> Target:
        for target in self.targets:
            if target.column == column:
                return target
        known = ", ".join(target.column for target in self.targets)
        raise EddssError(f"this is not a target; the targets are {known}", column=column)

    def with_target(self, column: str, **changes: Any) -> "Schema":
        """The schema with some settings of one target changed."""
        changed = replace(self.target(column), **changes)
        return replace(self, targets=[changed if each.column == column else each for each in self.targets])

    @property
    def outcomes(self) -> list[str]:
        """The columns that record decisions."""
        return [
            name for target in self.targets for name in (target.column, target.paid, target.final) if name
        ]

    @property
    def reserved(self) -> list[str]:
        """The columns whose role bars them from being features."""
        return [name for name in (self.id, self.date, self.assessor) if name] + self.outcomes

    @property
    def inputs(self) -> list[str]:
        """The columns that hold requests and amounts."""
        return [name for target in self.targets for name in (target.requested, target.amount) if name]

    @property
    def mentioned(self) -> list[str]:
        """Every column that the schema speaks of."""
        return [*self.reserved, *self.inputs, *self.ignore, *self.keep, *self.fixed, *self.kinds, *self.names]

    @property
    def role_kinds(self) -> dict[str, Kind]:
        """The kinds that roles demand of their columns."""
        roles: list[tuple[str | None, Kind]] = [
            (self.id, "category"),
            (self.assessor, "category"),
            (self.date, "date"),
        ]
        for target in self.targets:
            roles += [(target.amount, "number"), (target.paid, "number")]
            if target.levels is not None:
                kind: Kind = (
                    "category" if any(isinstance(level, str) for level in target.levels) else "number"
                )
                roles += [(name, kind) for name in (target.column, target.requested, target.final)]
        return {name: kind for name, kind in roles if name}

    def check(self, columns: Sequence[str]) -> None:
        """Refuse roles that contradict each other, or name a column that is not among `columns`."""
        if not self.targets:
            raise EddssError("a schema needs at least one target")
        if self.id in _DECISION_COLUMNS:
            raise EddssError("the decisions table has a column of this name: rename the id", column=self.id)
        derived = {target.column for target in self.targets if target.paid}
        for name in (*self.reserved, *self.inputs):
            if name not in columns and name not in derived:
                raise EddssError(
                    f"there is no such column; the columns are {listed(columns, 40)}", column=name
                )
            if self.reserved.count(name) + (name in self.inputs) > 1:
                raise EddssError("a column can have only one role", column=name)

    def name(self, column: str) -> str:
        """The column's readable name: the given one, or "Debt ratio" for debt_ratio and debtRatio."""
        words = column.replace("_", " ")
        if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+)+", column):
            words = re.sub(r"(?=[A-Z])", " ", column).lower()
        return self.names.get(column, words[:1].upper() + words[1:])


def several(given: Any) -> tuple[Any, ...]:
    """The items of a list, or the one name or target that stands in its place."""
    return (given,) if isinstance(given, str | Target) else tuple(given)
