"""Workbooks: xlsx, xls and ods."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from eddss_core.data.files import sheets
from eddss_core.data.files.grid import HEAD, Block, find_header, header_names
from eddss_core.data.findings import Finding, listed
from eddss_core.data.limits import check_size
from eddss_core.errors import EddssError


def sheet_names(content: bytes) -> tuple[str, ...]:
    """The names of the sheets that hold cells."""
    with _opened(content) as book:
        return tuple(tab.name for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet)


def read_blocks(content: bytes, sheet: str | None, header: int | None) -> Iterator[Block]:
    """The rows below the header of `sheet`, or of the largest visible sheet, as one block."""
    with _opened(content) as book:
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        names = tuple(tab.name for tab in tabs)
        if sheet is not None and sheet not in names:
            raise EddssError(f'there is no sheet "{sheet}"; the sheets are {listed(names, 20)}')
        wanted = [sheet] if sheet else [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
        loaded = [
            tab for name in wanted if (tab := book.get_sheet_by_name(name, load_merged_cells=False)).height
        ]
        if not loaded:
            raise EddssError("this is empty")
        chosen = max(loaded, key=lambda tab: tab.height * tab.width)
        check_size(chosen.height - 1, chosen.width)
        top, left = chosen.start or (0, 0)
        grid: list[list[Any]] = [[] for _ in range(top)] + chosen.to_python()
        for row, column in sheets.percent_cells(content, chosen.name):
            if top <= row < len(grid) and 0 <= column - left < chosen.width:
                cell = grid[row][column - left]
                grid[row][column - left] = float(f"{100 * cell:.15g}") if type(cell) in (int, float) else cell

    at = find_header(grid[: max(HEAD + top, header or 0)], header)
    cells = pd.DataFrame(grid[at + 1 :], range(at + 2, len(grid) + 1), header_names(grid[at]), dtype=object)
    text = f'read the largest sheet, "{chosen.name}", of {listed(names, 8)}; you can choose another (--sheet)'
    findings = (Finding("reading", text),) if len(loaded) > 1 else ()
    yield Block(cells.mask(cells.to_numpy() == "").infer_objects(), findings)


@contextmanager
def _opened(content: bytes) -> Iterator[CalamineWorkbook]:
    try:
        sheets.check_unpacked(content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise EddssError("this workbook has a password: save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, EOFError):
        raise EddssError("this workbook is damaged or cut off, or it is no workbook") from None
