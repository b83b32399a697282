"""Tables as CSV and Excel files in which text stays text."""

import io
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from eddss_core.data.cells.numbers import matches
from eddss_core.data.spelling import as_text

_FORMULA = r"^(?:[\s\pZ]*[=+\-@]|[\t\r])"
_NEGATIVE = r"^-\d+(\.\d+)?$"


def to_csv(frame: pd.DataFrame, *, header: bool = True) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula.

    Without `header`, the bytes continue an earlier part of the same file.
    """
    table = _flat(frame)
    for position, dtype in enumerate(table.dtypes):
        if dtype == "str":
            table.isetitem(position, _defused(table.iloc[:, position]))
    table.columns = _defused(pd.Series(table.columns, dtype="str"))
    # With both characters in the line end, a cell that holds either one is quoted.
    return table.to_csv(index=False, header=header, lineterminator="\r\n").encode()


def to_excel(frame: pd.DataFrame) -> bytes:
    """An xlsx workbook whose text cells are all stored as text, never as formulas or links."""
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda to, *cell: to.write_string(*cell) if cell[2] else None)
        _flat(frame).to_excel(writer, index=False, freeze_panes=(1, 0))
        sheet.set_column(0, len(frame.columns), 18)
    return content.getvalue()


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with nothing but numbers, dates without a time zone, and text."""
    table = frame.infer_objects()
    for position, dtype in enumerate(table.dtypes):
        cells = table.iloc[:, position]
        if isinstance(dtype, pd.DatetimeTZDtype):
            table.isetitem(position, cells.dt.tz_localize(None))
        elif dtype != "str" and dtype.kind not in "biufM":
            table.isetitem(position, cells.astype(object).map(_written, na_action="ignore").astype("str"))
    return table


def _written(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return _list(*cell)
    return cell if isinstance(cell, str) else as_text(cell)


@lru_cache(4096, typed=True)
def _list(*items: object) -> str:
    return f"[{', '.join(map(as_text, items))}]"


def _defused(text: pd.Series) -> pd.Series:
    risky = matches(pa.array(text), _FORMULA) & ~matches(pa.array(text), _NEGATIVE)
    return text.mask(risky, "'" + text) if risky.any() else text
