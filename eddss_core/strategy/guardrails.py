"""Guardrails: fixed rules on a claim's own fields. They are data, and never evaluated as code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat

from eddss_core.data.features import EPOCH
from eddss_core.data.scale import Level
from eddss_core.data.schema import Schema, Target
from eddss_core.data.spelling import value_key
from eddss_core.errors import EddssError
from eddss_core.strategy.setting import Setting

_MOST_DAYS = 700_000


@dataclass(frozen=True)
class Condition(Setting):
    """A test of one field: strictly `above` or `below` a number, `one_of` some values, or `missing`."""

    column: str
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    one_of: Annotated[tuple[Level, ...], Field(min_length=1)] | None = None
    missing: bool | None = None

    def check(self) -> None:
        if self.compares + (self.one_of is not None) + (self.missing is not None) != 1:
            raise EddssError("a condition needs one test: `above` and/or `below`, `one_of`, or `missing`")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise EddssError("no number lies above the one limit and below the other", column=self.column)

    @property
    def compares(self) -> bool:
        return self.above is not None or self.below is not None

    def holds(self, fields: pd.DataFrame, *, if_blank: bool = False) -> np.ndarray:
        """Whether each claim passes the test. A blank gives `if_blank`, unless the test is for blanks."""
        if self.column not in fields:
            raise EddssError("a guardrail can only test a column that the model reads", column=self.column)
        field = fields[self.column]
        if self.missing is not None:
            return field.isna().to_numpy() == self.missing
        is_number = pd.api.types.is_numeric_dtype(field)
        if self.one_of is not None:
            if is_number and any(isinstance(value, str) for value in self.one_of):
                raise EddssError("a guardrail compares these numbers with text", column=self.column)
            spelling = float if is_number else value_key
            wanted = set(map(spelling, self.one_of))
            passes = field.isin([v for v in field.dropna().unique() if spelling(v) in wanted]).to_numpy()
        elif is_number:
            values = field.to_numpy(dtype=float)
            passes = values > (-np.inf if self.above is None else self.above)
            passes &= values < (np.inf if self.below is None else self.below)
        else:
            raise EddssError("a guardrail's `above` and `below` need a column of numbers", column=self.column)
        return passes | field.isna().to_numpy() if if_blank else passes

    def describe(self, schema: Schema) -> str:
        is_date = schema.kinds.get(self.column) == "date"
        if self.missing is not None:
            test = "missing" if self.missing else "filled in"
        elif self.one_of is not None:
            test = " or ".join(map(str, self.one_of))
        elif is_date and not schema.date:
            days = (("after", self.above, math.floor), ("before", self.below, math.ceil))
            test = " and ".join(f"{word} {_day(whole(day))}" for word, day, whole in days if day is not None)
        else:
            limits = (("over", self.above), ("under", self.below))
            test = " and ".join(f"{word} {_written(limit)}" for word, limit in limits if limit is not None)
        if is_date and schema.date and self.missing is None:
            test += " days before the claim"
        return f"{schema.name(self.column)} is {test}"


@dataclass(frozen=True)
class Guardrail(Setting):
    """When all conditions hold: prescribe `at_most` or `at_least` a level, or always `review`.

    The same level for both limits is a fixed rule. Limits apply to every target, or only to `target`.
    """

    when: Annotated[tuple[Condition, ...], Field(min_length=1)]
    at_most: Level | None = None
    at_least: Level | None = None
    review: bool = False
    target: str | None = None

    def check(self) -> None:
        if self.at_most is None and self.at_least is None and not self.review:
            raise EddssError("a guardrail needs `at_most`, `at_least` or `review = true`")

    def fires(self, fields: pd.DataFrame, *, if_blank: bool = False) -> np.ndarray:
        """Whether all conditions hold, shape (claims,)."""
        return np.logical_and.reduce([condition.holds(fields, if_blank=if_blank) for condition in self.when])

    def unknown(self, fields: pd.DataFrame) -> np.ndarray:
        """Whether a blank hides if all conditions hold, shape (claims,)."""
        return self.fires(fields, if_blank=True) & ~self.fires(fields)

    def limits(self, target: Target) -> tuple[int, int]:
        """The lowest and highest rank that the guardrail leaves to `target`."""
        lowest, highest = 0, len(target.scale) - 1
        if self.target in (None, target.column):
            lowest = lowest if self.at_least is None else _rank(target, self.at_least, upward=True)
            highest = highest if self.at_most is None else _rank(target, self.at_most, upward=False)
        if lowest > highest:
            raise EddssError(
                "no level is within a guardrail's `at_least` and `at_most`", column=target.column
            )
        return lowest, highest

    def describe(self, schema: Schema) -> str:
        """The rule in words, such as "If Mileage is over 200,000: at most 50 %"."""
        target = schema.target(self.target) if self.target else schema.targets[0]
        lowest, highest = (target.scale.labels[rank] for rank in self.limits(target))
        effects = [f"at least {lowest}"] * (self.at_least is not None)
        effects += [f"at most {highest}"] * (self.at_most is not None)
        if len(effects) == 2 and lowest == highest:
            effects = [f"exactly {lowest}"]
        if effects and self.target:
            effects[-1] += f" for {schema.name(self.target)}"
        effects += ["always review"] * self.review
        conditions = " and ".join(condition.describe(schema) for condition in self.when)
        return f"If {conditions}: {', '.join(effects)}"


def guard(
    ranks: np.ndarray, cap: np.ndarray, target: Target, guardrails: Sequence[Guardrail], fired: np.ndarray
) -> np.ndarray:
    """`ranks` within the limits that fired, shape (guardrails, claims). Ceilings and the request win."""
    lowest, highest = ranks, cap
    for guardrail, rows in zip(guardrails, fired, strict=True):
        at_least, at_most = guardrail.limits(target)
        if at_least:
            lowest = np.maximum(lowest, rows * at_least)
        if guardrail.at_most is not None:
            highest = np.where(rows, np.minimum(highest, at_most), highest)
    return np.minimum(lowest, highest)


def firing(guardrails: Sequence[Guardrail], fields: pd.DataFrame) -> np.ndarray:
    """Which guardrail fires on which claim, shape (guardrails, claims)."""
    fired = [guardrail.fires(fields) for guardrail in guardrails]
    return np.array(fired, dtype=bool).reshape(len(guardrails), len(fields))


def _written(limit: float) -> str:
    # Four digits may be a year, so they get no separator.
    return f"{limit:.12g}" if abs(limit) < 10_000 else f"{limit:,.12g}"


def _day(days: int) -> str:
    return str(EPOCH.date() + timedelta(days=min(max(days, -_MOST_DAYS), _MOST_DAYS)))


def _rank(target: Target, limit: Level, *, upward: bool) -> int:
    scale = target.scale
    if limit in scale.levels:
        return scale.levels.index(limit)
    if scale.is_text or isinstance(limit, str) or not scale.values[0] < limit < scale.values[-1]:
        levels = ", ".join(map(str, scale.levels))
        raise EddssError(f"a guardrail's limit {limit!r} is not on the scale {levels}", column=target.column)
    return int(np.searchsorted(scale.values, limit)) - (not upward)
