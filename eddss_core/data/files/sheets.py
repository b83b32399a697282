"""What calamine does not tell about a workbook: how large it unpacks, and which cells are percentages."""

import io
import re
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree
from zipfile import ZipFile

from eddss_core.data.limits import MAX_SHEET_CELLS, MAX_UNPACKED_MB
from eddss_core.errors import EddssError

_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_BUILT_IN_PERCENT = {"9", "10"}


def check_unpacked(content: bytes) -> None:
    """Refuse a zipped workbook that would fill the memory: by its size, or by a cell far from the others."""
    if not content.startswith(b"PK"):
        return
    archive = ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist()) / 1e6
    if size > MAX_UNPACKED_MB:
        raise EddssError(
            f"this unpacks to {size:,.0f} MB, and the limit is {MAX_UNPACKED_MB} MB: save it as CSV"
        )
    for height, width in _spans(archive):
        if height * width > MAX_SHEET_CELLS:
            raise EddssError(
                f"a sheet spans {height:,} rows and {width:,} columns, and the limit is "
                f"{MAX_SHEET_CELLS:,} cells: delete stray cells far from the table, or save it as CSV"
            )


def _spans(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """For each sheet, how many rows and columns its filled cells reach over."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            width = 1 + max(map(_position, set(_FILLED_COLUMN.findall(xml))), default=0)
            yield max(map(int, set(_FILLED_ROW.findall(xml))), default=0), width
        elif name == "content.xml":
            spans: dict[str, tuple[int, int]] = {}
            for sheet, rows, columns, _ in _ods_cells(archive.read(name)):
                spans[sheet] = rows.stop, max(columns.stop, spans.get(sheet, (0, 0))[1])
            yield from spans.values()


def percent_cells(content: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column, from 0, of each cell that shows its number as a percentage."""
    if not content.startswith(b"PK"):
        return _in_xls(content, sheet)
    archive = ZipFile(io.BytesIO(content))
    return _in_ods(archive, sheet) if "content.xml" in archive.namelist() else _in_xlsx(archive, sheet)


def _in_xlsx(archive: ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    if "xl/styles.xml" not in archive.namelist():
        return
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    percent = _BUILT_IN_PERCENT | {
        own.get("numFmtId") for own in custom if _is_percent(own.get("formatCode", ""))
    }
    used = [
        at for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("numFmtId") in percent
    ]
    if not used:
        return
    tabs = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    link = {tab.get("name"): value for tab in tabs for key, value in tab.items() if key.endswith("}id")}[
        sheet
    ]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    path = {entry.get("Id"): entry.get("Target", "") for entry in links}[link]
    xml = archive.read(path[1:] if path.startswith("/") else f"xl/{path}")
    styled = rb'<(?:\w+:)?c(?=[^>]* s="(?:%b)")[^>]*? r="([A-Z]+)(\d+)"' % "|".join(map(str, used)).encode()
    for letters, row in re.findall(styled, xml):
        yield int(row) - 1, _position(letters)


def _in_xls(content: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        percent = {key for key, shown in book.format_map.items() if _is_percent(shown.format_str or "")}
        used = {
            style.xf_index for style in book.xf_list if style.format_key in percent and not style.is_style
        }
        tab = book.sheet_by_name(sheet) if used else None
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise EddssError(f"this workbook is damaged ({error}): save it again as xlsx") from None
    if tab is not None:
        yield from (
            cell for cell in product(range(tab.nrows), range(tab.ncols)) if tab.cell_xf_index(*cell) in used
        )


def _in_ods(archive: ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    xml = archive.read("content.xml")
    for name, rows, columns, kind in _ods_cells(xml) if b'value-type="percentage"' in xml else ():
        if (name, kind) == (sheet, "percentage"):
            yield from product(rows, columns)


def _ods_cells(xml: bytes) -> Iterator[tuple[str, range, range, str]]:
    """Each filled cell's sheet, the rows and columns that it is repeated over, and its type."""
    sheet, top = "", 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if (event, element.tag) == ("start", f"{_TABLE}table"):
            sheet, top = element.get(f"{_TABLE}name"), 0
        elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
            left, height = 0, int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if kind := cell.get(_VALUE_TYPE):
                    yield sheet, range(top, top + height), range(left, left + width), kind
                left += width
            top += height
            element.clear()


def _is_percent(number_format: str) -> bool:
    """Whether a format multiplies by 100. A quoted or escaped percent sign is only a label."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _position(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters))) - 1
