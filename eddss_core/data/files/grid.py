"""Finding the table in a grid: its header below any titles, and its claims among totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from eddss_core import wording
from eddss_core.data.findings import Finding, about_rows
from eddss_core.data.limits import check_size
from eddss_core.data.spelling import as_text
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
    check_size(columns=sum(bool(as_text(cell)) for cell in cells))
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(cells, 1):
        name = given = as_text(cell) or f"Column {position}"
        while name in names:
            repeats[given] += 1
            name = f"{given} ({repeats[given] + 1})"
        names[name] = None
    return list(names)


def without_clutter(cells: pd.DataFrame, last: bool) -> tuple[pd.DataFrame, list[Finding]]:
    """The rows that are claims, and what the others were. Only the `last` block can end in notes."""
    cells = cells.drop(index=_empty(cells))
    first, names = cells.iloc[:, 0], list(cells.columns)
    suspects = cells.index[first.isin([*_TOTAL_LABELS, names[0]])].union(cells.index[-_TAIL:] if last else [])
    rows = {
        number: _filled(row) for number, row in zip(suspects, cells.loc[suspects].to_numpy(), strict=True)
    }
    typical = np.median([len(_filled(row)) for row in cells.iloc[:20].to_numpy()] or [0])
    totals = [number for number, row in rows.items() if _is_total(row) and len(row) < max(typical, 3) + 1]
    headers = [number for number, row in rows.items() if row == names]
    notes: list[int] = []
    for number in reversed(cells.index[-_TAIL:].difference(totals) if last else []):
        row = rows[number]
        apart = number - 1 not in cells.index or re.search("[ :#]", row[0])
        if len(row) > 2 or 2 * len(row) >= typical or _is_figure(row[0]) or not apart:
            break
        notes.insert(0, number)
    found = {"of totals": totals, "repeating the header": headers, "of notes below the table": notes}
    findings = [left_out(what, numbers) for what, numbers in found.items() if numbers]
    return (cells.drop(index=totals + headers + notes) if findings else cells), findings


def left_out(what: str, rows: Sequence[int]) -> Finding:
    return about_rows("reading", f"left out {wording.count(len(rows), 'row')} {what}", None, rows)


def _empty(cells: pd.DataFrame) -> pd.Index:
    rows = np.arange(len(cells))
    for _, column in cells.items():
        part = column.iloc[rows] if len(rows) < len(cells) else column
        text = part if part.dtype == "str" else part.astype("str")
        rows = rows[(text.isna() | (text.str.strip() == "")).to_numpy()]
        if not len(rows):
            break
    return cells.index[rows]


def _filled(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if pd.isna(cell) is not True and (text := as_text(cell))]


def _is_total(row: Sequence[str]) -> bool:
    """A label such as "Total", and otherwise nothing but figures."""
    labels = [cell for cell in row if not _is_figure(cell)]
    return len(labels) == 1 and len(row) > 1 and labels[0] == row[0] and bool(_TOTAL.fullmatch(row[0]))


def _is_figure(cell: Any) -> bool:
    return isinstance(cell, date) or bool(_FIGURE.fullmatch(as_text(cell)))
