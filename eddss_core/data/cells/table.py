"""Typing a table's columns, with the decimal mark and the order of day and month settled by the whole file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eddss_core import wording
from eddss_core.data.cells import dates
from eddss_core.data.cells.column import Cells, Column, categories, guess, kind_of_numbers, read_as
from eddss_core.data.cells.numbers import CURRENCIES, matches
from eddss_core.data.findings import Finding, Notation, about_rows, file_rows, listed
from eddss_core.data.schema import Kind
from eddss_core.errors import EddssError

_SETTING = {"number": "decimal", "date": "day_first"}
_QUESTION = {
    "number": "the mark may set off decimals or thousands: choose the decimal mark (--decimal)",
    "date": "the day or the month may come first: choose the order (--day-first or --month-first)",
}
_UNKNOWN = Notation()


class Ambiguous(EddssError):
    """Cells that can be read in two ways. `setting` names the option of `read_table` that settles it."""

    setting = ""


@dataclass(frozen=True)
class Typed:
    """The typed columns, the cells that had to be left blank, and the notation that the table showed."""

    columns: dict[str, Any]
    stray: list[Finding]
    unread: dict[str, np.ndarray]
    """For each column with stray cells, the mask of their rows."""
    notation: Notation


def type_columns(
    table: pd.DataFrame,
    kinds: Mapping[str, Kind | None],
    chosen: Notation = _UNKNOWN,
    usual: Notation = _UNKNOWN,
) -> Typed:
    """The columns named in `kinds`, as that kind or, for None, as their cells suggest.

    A column that can be read in two ways follows the user's `chosen` notation, then the table's other columns,
    then the `usual` notation of earlier files. Failing those, it raises `Ambiguous`.
    """
    read = {name: _read(name, table[name], kind) for name, kind in kinds.items()}
    parsed = {name: column for name, column in read.items() if isinstance(column, Column) and column.readings}
    own = {name: _own_choice(column) for name, column in parsed.items()}
    shown = {}
    for kind, setting in _SETTING.items():
        choices = {own[name] for name, column in parsed.items() if column.kind == kind} - {None}
        shown[setting] = choices.pop() if len(choices) == 1 else getattr(chosen, setting)

    stray, unread = [], {}
    for name, column in read.items():
        if not isinstance(column, Column):
            continue
        if column.kind == "category":
            read[name] = pd.array(categories(column.cells, unify=kinds[name] is None), dtype="str")
            continue
        setting = _SETTING[column.kind]
        hints = (
            own[name],
            getattr(chosen, setting),
            shown[setting],
            _by_custom(column),
            getattr(usual, setting),
        )
        values = _settled(table, name, column, next((hint for hint in hints if hint is not None), None))
        read[name] = values[column.cells.codes]
        if (odd := pd.isna(values) & (column.counts > 0)).any():
            stray.append(_stray(table, name, column, odd))
            unread[name] = odd[column.cells.codes]
    currency = next((column.unit for column in parsed.values() if column.unit in CURRENCIES), "")
    return Typed(read, stray, unread, replace(chosen, currency=currency, **shown))


def kind_of(name: str, cells: pd.Series) -> Kind:
    """The kind of a column that is typed already. Text stays text unless all of it is dates."""
    if cells.dtype.kind == "m":
        return "number"
    if cells.dtype.kind in "iuf":
        return kind_of_numbers(name, cells.to_numpy(dtype=float, na_value=np.nan))
    if cells.dtype.kind == "M":
        return "date"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return "category"
    if cells.dtype == "str" and not any(map(dates.MAYBE_DATE.match, cells.dropna().iloc[:20].tolist())):
        return "category"
    column = guess(name, Cells.of(cells), numbers=False)
    return (
        column.kind if column.kind == "category" or column.readable[column.counts > 0].all() else "category"
    )


def _read(name: str, cells: pd.Series, kind: Kind | None) -> Any:
    """Finished values where the file stores the right kind; else the column with its readings."""
    if cells.dtype.kind == "m" and kind in (None, "number"):
        return (cells / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)
    if cells.dtype.kind in "iuf" and (kind or kind_of(name, cells)) == "number":
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        if not np.isinf(values).any():
            return values
    if cells.dtype.kind == "M" and kind in (None, "date"):
        moments = cells.dt.tz_localize(None).to_numpy().astype("M8[us]")
        if (np.isnat(dates.plausible(moments)) == np.isnat(moments)).all():
            return moments
    if isinstance(cells.dtype, pd.CategoricalDtype):
        kind = kind or "category"
    return read_as(Cells.of(cells), kind) if kind else guess(name, Cells.of(cells))


def _own_choice(column: Column) -> Any:
    """The reading that alone makes sense of some cells, if the other one does so for hardly any."""
    (first, one), (second, other) = column.readings.items()
    for_first = column.counts[pd.isna(other) & ~pd.isna(one)].sum()
    for_second = column.counts[pd.isna(one) & ~pd.isna(other)].sum()
    return first if for_first > 10 * for_second else second if for_second > 10 * for_first else None


def _by_custom(column: Column) -> bool | None:
    """Those who write dates with dots put the day first."""
    return (column.kind == "date" and bool(matches(column.cells.text, r"^\d\d?\. ?\d").any())) or None


def _settled(table: pd.DataFrame, name: str, column: Column, choice: Any) -> np.ndarray:
    one, other = column.readings.values()
    twofold = (one != other) & ~pd.isna(one) & ~pd.isna(other)
    if not twofold.any():
        return np.fmax(one, other)
    if choice is not None:
        return column.readings[choice]
    at = twofold[column.cells.codes]
    example = column.cells.text[column.cells.codes[at.argmax()]].as_py()
    error = Ambiguous(
        f'in "{example}", {_QUESTION[column.kind]}', column=name, row=int(file_rows(table, at)[0])
    )
    error.setting = _SETTING[column.kind]
    raise error


def _stray(table: pd.DataFrame, name: str, column: Column, unread: np.ndarray) -> Finding:
    rows = file_rows(table, unread[column.cells.codes])
    examples = listed(column.cells.text.filter(unread)[:3].to_pylist(), total=int(unread.sum()))
    text = f"{wording.count(len(rows), 'cell')} cannot be read as a {column.kind}: {examples}"
    return about_rows("stray", text, name, rows, blocking=2 * len(rows) > column.counts.sum())
