"""Reading claims from CSV, Excel, ods and Parquet files as people save them."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from eddss_core.data.cells.table import type_columns
from eddss_core.data.files import delimited, parquet, workbook
from eddss_core.data.files.grid import Block, left_out, without_clutter
from eddss_core.data.findings import Finding, Notation, Source
from eddss_core.data.layout import Layout, conform, match_headers, opened
from eddss_core.data.limits import check_size
from eddss_core.data.schema import Kind
from eddss_core.data.spelling import header_key
from eddss_core.errors import EddssError, about_file

File = str | PathLike[str] | BinaryIO
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Options:
    """What settles a file that does not speak for itself."""

    sheet: str | None = None
    """The workbook's sheet; by default the largest."""
    header: int | None = None
    """The header's row, counted from 1."""
    decimal: str | None = None
    """ "." or ",", for columns that leave it open."""
    day_first: bool | None = None
    """Whether 03/04/2024 is in April, for columns that leave it open."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Columns to read as "number", "category" or "date"."""
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """For a column of the layout, its header in this file, or None to leave it blank."""
    others: bool = False
    """Whether the columns that the layout does not use are read too, after its own."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise EddssError('the decimal mark is "." or ","')


def read_table(
    file: File, *, name: str | None = None, layout: Layout | None = None, **options: Any
) -> pd.DataFrame:
    """The claims in a file, typed. With a model's `layout`, its columns and types are used instead of guessed.

    `options` are those of `Options`. `Source.of(claims).findings` tells what was left out or left blank.
    """
    (claims,) = _read(file, name, layout, None, Options(**options))
    return claims


def read_chunks(file: File, layout: Layout, rows: int = 50_000, **options: Any) -> Iterator[pd.DataFrame]:
    """The claims of `read_table`, about `rows` at a time. CSV and Parquet files of any length are streamed."""
    return _read(file, None, layout, rows, Options(**options))


def _read(
    file: File, name: str | None, layout: Layout | None, rows: int | None, options: Options
) -> Iterator[pd.DataFrame]:
    is_path = isinstance(file, str | PathLike)
    with about_file(name or (file if is_path else getattr(file, "name", "the file"))), ExitStack() as stack:
        try:
            opened = Path(file) if isinstance(file, str | PathLike) else file
            stream = (
                stack.enter_context(opened.open("rb"))
                if isinstance(opened, Path) and not opened.is_dir()
                else opened
            )
        except OSError as error:
            raise EddssError(f"cannot be read: {error.strerror}") from None
        blocks: Any = stack.enter_context(closing(_blocks(stream, rows, options)))  # type: ignore[type-var]
        if rows is None:
            blocks = _joined(list(blocks))
        done, sums, earlier = 0, pd.Series(dtype=float), None
        for block, following in pairwise(chain(blocks, [None])):
            assert block is not None
            claims = _typed(block, following is None, done, layout, options, earlier)
            if following is None:
                claims = _without_sums(claims, sums)
            else:
                sums = sums.add(claims.select_dtypes("number").sum(), fill_value=0)
                earlier = _combined(Source.of(claims).notation, earlier)
            done += len(claims)
            if len(claims):
                yield _finished(claims, layout)
        if not done:
            raise EddssError("there is a header, but no claims below it")


def _blocks(stream: BinaryIO | Path, rows: int | None, options: Options) -> Iterator[Block]:
    """The file's blocks, in the format that its first bytes name."""
    if isinstance(stream, Path):
        return parquet.read_blocks(stream, rows)
    stream = stream if stream.seekable() else io.BytesIO(stream.read())
    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    if magic == b"PAR1":
        return parquet.read_blocks(stream, rows)
    if magic in _WORKBOOKS:
        return workbook.read_blocks(stream.read(), options.sheet, options.header)
    return delimited.read_blocks(stream, options.header, rows)


def _joined(blocks: list[Block]) -> list[Block]:
    if len(blocks) < 2:
        return blocks
    findings = tuple(finding for block in blocks for finding in block.findings)
    return [replace(blocks[0], cells=pd.concat(block.cells for block in blocks), findings=findings)]


def _typed(
    block: Block, last: bool, start: int, layout: Layout | None, options: Options, earlier: Notation | None
) -> pd.DataFrame:
    """The block's claims, indexed from `start`. `earlier` is the notation of the file's earlier blocks."""
    cells, clutter = without_clutter(
        block.cells, start == 0, last, layout.categories.values() if layout else ()
    )
    shift = cells.index.to_numpy() - np.arange(start, start + len(cells))
    changes = np.flatnonzero(np.diff(shift, prepend=-1))
    source = Source(starts=tuple((changes + start).tolist()), shifts=tuple(shift[changes].tolist()))
    cells = source.attach(cells.set_axis(pd.RangeIndex(start, start + len(cells))))

    kinds: Mapping[str, Kind | None]
    if layout:
        cells = opened(match_headers(cells, layout, options.columns), layout.schema)
        kinds = {name: layout.kinds.get(name) for name in cells if options.others or name in layout.kinds}
    else:
        given = {header_key(name): kind for name, kind in options.kinds.items()}
        kinds = {name: given.get(header_key(name)) for name in cells if not _is_spacer(name, cells[name])}
        check_size(columns=len(kinds))
        if len(kinds) < 2 and len(cells):
            raise EddssError("there is only one column: separate cells by commas, semicolons or tabs")
    # Another delimiter is a sign of another program, whose habits are not known.
    alike = layout and layout.notation.delimiter == block.delimiter
    usual = _combined(earlier or Notation(), layout.notation if layout and alike else None)
    typed = type_columns(cells, kinds, Notation(block.delimiter, options.decimal, options.day_first), usual)
    # Whether a column is of another kind altogether shows at the start, and not in a short last block.
    stray = [_blanked(finding, refusing=start == 0) for finding in typed.stray]
    vital = (*layout.features, *layout.schema.inputs, *layout.schema.outcomes) if layout else ()
    unread = {name: tuple(cells.index[mask].tolist()) for name, mask in typed.unread.items() if name in vital}
    source = replace(
        source, findings=(*block.findings, *clutter, *stray), notation=typed.notation, unread=unread
    )
    return source.attach(pd.DataFrame(typed.columns, cells.index))


def _combined(notation: Notation, fallback: Notation | None) -> Notation:
    known = {name: value for name, value in vars(notation).items() if value is not None}
    return replace(fallback or notation, **known)


def _blanked(finding: Finding, refusing: bool) -> Finding:
    if finding.blocking and refusing:
        raise finding.error()
    return replace(finding, text=f"{finding.text}; left blank", blocking=False)


def _is_spacer(name: str, cells: pd.Series) -> bool:
    return bool(re.fullmatch(r"Column \d+", name)) and bool((cells.isna() | (cells == "")).all())


def _without_sums(claims: pd.DataFrame, earlier: pd.Series) -> pd.DataFrame:
    """The claims without a last row that has no label, but only the sums of its columns."""
    last = claims.iloc[-1:].dropna(axis="columns")
    if last.empty or len(last.columns) == len(claims.columns) or (last.dtypes != "float64").any():
        return claims
    above = claims[last.columns].iloc[:-1]
    # The third of three claims is often the sum of the others by chance, as in 1, 2, 3.
    if claims.index[-1] < 3:
        return claims
    sums = above.sum() + earlier.reindex(last.columns, fill_value=0)
    if (np.isclose(sums, last.iloc[0], rtol=1e-4) & (sums > above.max().fillna(0))).mean() < 0.5:
        return claims
    source = Source.of(claims)
    finding = left_out("of totals", [claims.index[-1] + source.shifts[-1]])
    return replace(source, findings=(*source.findings, finding)).attach(claims.iloc[:-1])


def _finished(claims: pd.DataFrame, layout: Layout | None) -> pd.DataFrame:
    """The claims conformed to the layout or, without one, with whole numbers as integers."""
    if layout:
        others = claims[[name for name in claims if name not in layout.kinds]]
        return Source.of(claims).attach(pd.concat([conform(claims, layout), others], axis="columns"))
    for name in claims.columns[claims.dtypes == "float64"]:
        values = claims[name].to_numpy()
        if (np.rint(values) == values).all() and np.abs(values).max() < 2**53:
            claims[name] = values.astype(np.int64)
    return claims


def sheet_names(content: bytes) -> tuple[str, ...]:
    """The sheets of a workbook; none for any other file."""
    return workbook.sheet_names(content) if content.startswith(_WORKBOOKS) else ()
