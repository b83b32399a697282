"""What reading and checking have to say about a table, and where in its file."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from eddss_core.data.spelling import as_text
from eddss_core.errors import EddssError
from eddss_core.plain import from_plain, to_plain

Topic = Literal[
    "reading",
    "stray",
    "leak",
    "useless",
    "duplicates",
    "levels",
    "off_scale",
    "above_request",
    "amounts",
    "size",
    "unseen",
]
_LISTED = 200


@dataclass(frozen=True)
class Finding:
    """One thing that the user should know. `rows` are the first of the `count` rows that it concerns."""

    topic: Topic
    text: str
    column: str | None = None
    count: int = 0
    rows: tuple[int, ...] = ()
    blocking: bool = False

    @property
    def detail(self) -> str:
        """The text with its rows."""
        if not self.rows:
            return self.text
        return f"{self.text} ({'row' if self.count == 1 else 'rows'} {listed(self.rows, 8, self.count, '')})"

    def error(self) -> EddssError:
        return EddssError(self.detail, column=self.column)

    def __str__(self) -> str:
        return str(self.error())


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers and dates, as far as it shows."""

    delimiter: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    currency: str = ""


@dataclass(frozen=True)
class Source:
    """What a table remembers of its file. From each index in `starts` on, a row's number is index + shift."""

    findings: tuple[Finding, ...] = ()
    notation: Notation = field(default_factory=Notation)
    starts: tuple[int, ...] = (0,)
    shifts: tuple[int, ...] = (2,)
    unread: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """In a later file: for each fact, amount or decision with stray cells, the index of their claims."""

    @staticmethod
    def of(claims: pd.DataFrame) -> "Source":
        kept = claims.attrs.get("source")
        return from_plain(Source, json.loads(kept)) if kept else Source()

    def attach(self, claims: pd.DataFrame) -> pd.DataFrame:
        # As text, because pandas deep-copies `attrs` in every operation.
        claims.attrs["source"] = json.dumps(to_plain(self))
        return claims


def file_rows(claims: pd.DataFrame, mask: Any) -> np.ndarray:
    """The numbers that a spreadsheet gives the rows in `mask`."""
    source = Source.of(claims)
    index = claims.index.to_numpy()[mask] if claims.index.dtype.kind == "i" else np.flatnonzero(mask)
    return index + np.array(source.shifts)[np.searchsorted(source.starts, index, side="right") - 1]


def about_rows(topic: Topic, text: str, column: str | None, rows: Any, blocking: bool = False) -> Finding:
    """A finding on the file's `rows`."""
    return Finding(topic, text, column, len(rows), tuple(map(int, rows[:_LISTED])), bool(blocking))


def listed(values: Iterable[object], most: int = 3, total: int | None = None, quote: str = '"') -> str:
    """The first values for a message: `"a", "b", "c" and 4 more`."""
    values = list(values)
    shown = [f"{quote}{as_text(value)[:60]}{quote}" for value in islice(values, most)]
    rest = (len(values) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest > 0 else "")
