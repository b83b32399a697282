"""Finding the table in a grid: its header below any titles, and its claims among totals and notes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eddss_core import wording
from eddss_core.data.cells.numbers import matches
from eddss_core.data.findings import Finding, about_rows
from eddss_core.data.limits import MAX_COLUMNS, check_size
from eddss_core.data.spelling import NO_VALUE, as_text
from eddss_core.errors import EddssError

HEAD = 60
"""How many rows from the top are searched for the header."""
_TAIL = 10
_FIGURE = re.compile(r"[-+(]?[€$£]? ?\d[\d.,:/'’ \-]*(?:[€$£%)]|EUR)?")
_TOTALS = (
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "average",
)
_TOTAL = re.compile(rf"(?:{'|'.join(_TOTALS)})\b.{{0,20}}", re.IGNORECASE)
_TOTAL_LABELS = [
    case(label) + end
    for label in _TOTALS
    for case in (str.capitalize, str.title, str.upper)
    for end in ("", ":")
]


@dataclass(frozen=True)
class Block:
    """Consecutive rows below the header, untyped, indexed by their numbers in the file."""

    cells: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    delimiter: str | None = None


def find_header(head: Sequence[Sequence[Any]], row: int | None) -> int:
    """The position of the header among the first rows: the given `row`, or the first that spans the table."""
    filled = [{at for at, cell in enumerate(cells) if as_text(cell)} for cells in head]
    if not any(filled):
        raise EddssError("this is empty")
    if row is not None:
        if not 1 <= row <= len(head) or not filled[row - 1]:
            raise EddssError("there is no header here", row=row)
        return row - 1
    widest = max(map(len, filled))
    check_size(columns=widest)
    wide = [at for at, cells in enumerate(filled) if len(cells) > min(widest - 1, max(1, 0.6 * widest))]
    named = [at for at in wide[:3] if 3 * sum(map(_is_figure, head[at])) < len(filled[at])]
    if not named or (named[0] != wide[0] and len(filled[named[0]]) <= len(filled[wide[0]])):
        problem = "this looks like a claim, not a header: add a header, or name its row (--header-row)"
        raise EddssError(problem, row=wide[0] + 1)
    # A line such as "Market: | North" may span most of a narrow table, but the header spans more.
    first = named[0]
    titled = len(named) > 1 and len(filled[first]) <= 2 < len(filled[named[1]]) and 0 in filled[first]
    return named[1] if titled else first


def header_names(cells: Sequence[Any]) -> list[str]:
    """A different name for each column. Blank headers become "Column 3", and repeated ones "Cost (2)"."""
    check_size(columns=max((at for at, cell in enumerate(cells, 1) if as_text(cell)), default=0))
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(cells[:MAX_COLUMNS], 1):
        name = given = as_text(cell) or f"Column {position}"
        while name in names:
            repeats[given] += 1
            name = f"{given} ({repeats[given] + 1})"
        names[name] = None
    return list(names)


def without_clutter(
    cells: pd.DataFrame, first: bool, last: bool, known: Collection[Collection[str]] = ()
) -> tuple[pd.DataFrame, list[Finding]]:
    """The rows that are claims, and what the others were.

    `first` and `last` place the block in its file. `known` holds the values of a model's text features.
    """
    empty = _rows_of(cells, r"\s\pZ\-–—")
    dashes = empty.difference(_rows_of(cells.loc[empty], r"\s\pZ")) if len(empty) else empty
    cells = cells.drop(index=empty) if len(empty) else cells
    names = list(cells.columns)
    top, tail = cells.index[:_TAIL], cells.index[-_TAIL:] if last else cells.index[:0]
    suspects = cells.index[cells.iloc[:, 0].isin([*_TOTAL_LABELS, names[0]])].union(top).union(tail)
    columns = (map(_text, column.tolist()) for _, column in cells.loc[suspects].items())
    rows = dict(zip(suspects, zip(*columns, strict=True), strict=True))
    filled = {number: list(filter(None, row)) for number, row in rows.items()}
    typical = max((len(filled[number]) for number in top), default=0)
    labels = {number: row[0] for number, row in filled.items() if _is_total(row)}
    # "Average" or "Total loss" is a category where the model knows it, or where it heads a full row among claims.
    full = [number for number, row in filled.items() if len(row) >= typical]
    end = max(
        [number for number in tail if 2 * len(filled[number]) > typical and number not in labels], default=0
    )
    values = {label for label in set(labels.values()) if any(label in each for each in known)}
    values |= {labels[number] for number in full if number in labels and (number < end or not last)}
    totals = [number for number, label in labels.items() if label not in values]
    notes: list[int] = []
    for number in reversed(tail.difference(totals)):
        row = filled[number]
        apart = number - 1 not in cells.index or re.search(r"[ :#]|^\W+$", row[0])
        if len(row) > 2 or 2 * len(row) >= typical or _is_figure(row[0]) or not apart:
            break
        notes.insert(0, number)
    found = {
        "of units": list(top[:1]) if first and _starts_with_units([rows[number] for number in top]) else [],
        "repeating the header": [number for number, row in rows.items() if list(row) == names],
        "of totals": totals,
        "of notes below the table": notes,
    }
    clutter = list(set().union(*found.values()))
    found["of dashes"] = list(dashes)
    findings = [left_out(what, numbers) for what, numbers in found.items() if numbers]
    return (cells.drop(index=clutter) if clutter else cells), findings


def left_out(what: str, rows: Sequence[int]) -> Finding:
    return about_rows("reading", f"left out {wording.count(len(rows), 'row')} {what}", None, rows)


def _rows_of(cells: pd.DataFrame, characters: str) -> pd.Index:
    """The rows that hold nothing but `characters`, a class of a regular expression."""
    rows = np.arange(len(cells))
    for _, column in cells.items():
        part = column.iloc[rows] if len(rows) < len(cells) else column
        rows = rows[~matches(pa.array(part.astype("str")), f"[^{characters}]")]
        if not len(rows):
            break
    return cells.index[rows]


def _text(cell: Any) -> str:
    return "" if not isinstance(cell, str) and pd.isna(cell) is True else as_text(cell)


def _starts_with_units(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has no digits, and mostly words such as "km" over columns of figures."""
    if len(rows) < 3 or any(re.search(r"\d", cell) for cell in rows[0]):
        return False
    columns = [column for column in zip(*rows, strict=True) if column[0].lower() not in NO_VALUE]
    below = [[cell for cell in column[1:] if cell.lower() not in NO_VALUE] for column in columns]
    return 2 * sum(bool(cells) and all(map(_is_figure, cells)) for cells in below) > len(columns)


def _is_total(row: Sequence[str]) -> bool:
    """A label such as "Total", and otherwise nothing but figures."""
    labels = [cell for cell in row if not _is_figure(cell)]
    return len(labels) == 1 and len(row) > 1 and labels[0] == row[0] and bool(_TOTAL.fullmatch(row[0]))


def _is_figure(cell: Any) -> bool:
    return isinstance(cell, date) or bool(_FIGURE.fullmatch(as_text(cell)))
