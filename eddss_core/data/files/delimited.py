"""Text files with a comma, semicolon, tab or bar between cells."""

import csv
import io
import math
import re
from bisect import bisect
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, islice
from typing import BinaryIO

import charset_normalizer
import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from eddss_core import wording
from eddss_core.data.files.grid import HEAD, Block, find_header, header_names
from eddss_core.data.findings import about_rows
from eddss_core.data.limits import check_size
from eddss_core.errors import EddssError

NOT_A_TABLE = "this is no table, or holds binary data: save it as CSV, Excel (xlsx, xls), ods or Parquet"
_OTHER_FORMAT = re.compile(r"\s*(?:%PDF|<!doctype|<html|<\?xml|<table|\{\s*[\"\\]|\[\s*[\[{])", re.IGNORECASE)
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_PIECE = 1 << 16
_BLOCK = 20_000


def read_blocks(file: BinaryIO, header: int | None, rows: int | None) -> Iterator[Block]:
    """The rows below the header as text, `rows` at a time. Without `rows`, the limit on rows holds."""
    encoding = _encoding(file)
    if rows is None:
        file.seek(0)
        check_size(rows=sum(piece.count(b"\n") for piece in _pieces(file)) - 1)
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield from _blocks(text, header, rows)
    except UnicodeError:
        raise EddssError("this mixes text encodings, or is cut off: save it again as UTF-8") from None
    finally:
        # The caller's file stays open.
        text.detach()


def _blocks(text: io.TextIOWrapper, header: int | None, rows: int | None) -> Iterator[Block]:
    start = text.read(_PIECE)
    if "\0" in start or _OTHER_FORMAT.match(start):
        raise EddssError(NOT_A_TABLE)
    if len(start) == _PIECE and "\n" not in start and "\r" not in start:
        raise EddssError(f"the first line has over {_PIECE:,} characters, so it is no header")
    delimiter = _delimiter(start)
    text.seek(0)
    head = [cells for _, cells in islice(_records(text, delimiter), max(HEAD, header or 0))]
    at = find_header(head, header)
    names = header_names(head[at])
    text.seek(0)
    next(islice(_records(text, delimiter), at, None))

    number = at + 2
    while lines := list(islice(text, rows or _BLOCK)):
        if (table := _rectangular(lines, delimiter, names)) is not None:
            block = Block(table.set_axis(pd.RangeIndex(number, number + len(table))), delimiter=delimiter)
        else:
            # A row with a line break in a cell takes several lines, so these rows may reach further.
            records = _records(chain(lines, text), delimiter, number, len(names))
            block = _ragged(list(islice(records, len(lines))), delimiter, names)
        number += len(block.cells)
        check_size(rows=0 if rows else number - at - 2)
        yield block


def _rectangular(lines: list[str], delimiter: str, names: list[str]) -> pd.DataFrame | None:
    """The fast way, for lines that are one full row each; None for any others."""
    body = "".join(lines)
    if '"' in body and (body.count('"') % 2 or f'{delimiter} "' in body):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.to_pandas() if len(table) == len(lines) else None


def _ragged(part: list[tuple[int, list[str]]], delimiter: str, names: list[str]) -> Block:
    width, short = len(names), []
    for number, cells in part:
        if any(map(str.strip, cells[width:])):
            problem = (
                f"there are {len(cells)} cells under {width} headers: put text with a separator in quotes"
            )
            raise EddssError(problem, row=number)
        if 2 < len(cells) < width and any(cells):
            short.append(number)
        cells[width:] = []
        cells += [""] * (width - len(cells))
    numbers, rows = zip(*part, strict=True)
    columns = [pa.array(column, pa.large_string()) for column in zip(*rows, strict=True)]
    text = (
        f"{wording.count(len(short), 'row')} with fewer cells than headers; the last columns count as blank"
    )
    findings = (about_rows("reading", text, None, short),) if short else ()
    return Block(pa.table(columns, names).to_pandas().set_axis(pd.Index(numbers)), findings, delimiter)


def _records(
    text: Iterator[str], delimiter: str, number: int = 1, full: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. A file that stops before its last row is `full` of cells is refused."""
    line = ""

    def lines() -> Iterator[str]:
        nonlocal line
        while line := next(text, ""):
            yield line

    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True):
            is_note = len(cells) == 1 and " " in cells[0]
            if len(cells) < full and not line.endswith(("\n", "\r")) and line.strip() and not is_note:
                raise EddssError("the file is cut off in the middle of this row", row=number)
            if any("\n" in cell and cell.count(delimiter) >= max(full - 1, 4) for cell in cells):
                raise csv.Error
            full = len(cells) or full
            yield number, cells
            number += 1
    except csv.Error:
        raise EddssError("a quotation mark is not closed here, or the file is cut off", row=number) from None


def _delimiter(start: str) -> str:
    lines = [line for line in start.splitlines(keepends=True)[:30] if line.strip()]
    # Detection is slow, so it gets about 2,000 characters, in whole lines.
    enough = max(3, bisect(list(accumulate(map(len, lines))), 2000))
    sample = "".join(lines[:enough])[:16_000]
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|")) if sample else None
    return (dialect and dialect.delimiter) or ","


def _encoding(file: BinaryIO) -> str:
    """The encoding of the first piece that is more than ASCII."""
    sample = next((piece for piece in _pieces(file) if not piece.isascii() or b"\0" in piece), b"")
    while sample[-1:] >= b"\x80" and len(sample) < _PIECE + 256 and (rest := file.read(2)):
        sample += rest
    # Tables are no prose, so no reading is too messy; and what decodes as UTF-8 is UTF-8, however it scores.
    found = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = next((each for each in found if each.encoding == "utf_8" and b"\0" not in sample), found.best())
    if match is None:
        raise EddssError(NOT_A_TABLE)
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, _PIECE), b"")
