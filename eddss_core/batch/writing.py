"""Writing decisions tables, one after another, to one file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eddss_core.data.exporting import to_csv, to_excel
from eddss_core.data.features import digest_ids
from eddss_core.data.limits import MAX_EXCEL_ROWS
from eddss_core.errors import EddssError

_GROUP_ROWS = 20_000


def write_tables(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the tables of `score_chunk`, in the format that the name ends in."""
    WRITERS[path.suffix.lower()](_with_distinct_digests(tables), path)


def _with_distinct_digests(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Identical claims without an id are numbered through the whole file, and not within each chunk."""
    seen = np.empty(0, np.uint64)
    for table in tables:
        if (unnamed := table.index.to_numpy(bool)).any():
            ids = table.iloc[:, 0].to_numpy(object, copy=True)
            digests = np.array([int(text.partition("-")[0], 16) for text in ids[unnamed]], np.uint64)
            earlier = seen.searchsorted(digests, "right") - seen.searchsorted(digests)
            ids[unnamed] = digest_ids(digests, earlier)
            table.isetitem(0, pd.array(ids, dtype="str"))
            seen = np.insert(seen, seen.searchsorted(ordered := np.sort(digests)), ordered)
        yield table.reset_index(drop=True)


def _write_csv(tables: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(to_csv(table, header=not position) for position, table in enumerate(tables))


def _write_excel(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """A workbook is built in memory, so it takes only so many claims."""
    first = next(_gathered(tables, MAX_EXCEL_ROWS + 1))
    if sum(map(len, first)) > MAX_EXCEL_ROWS:
        raise EddssError(f"a workbook takes at most {MAX_EXCEL_ROWS:,} claims: write .csv or .parquet")
    path.write_bytes(to_excel(pd.concat(first)))


def _write_parquet(tables: Iterable[pd.DataFrame], path: Path) -> None:
    # Small tables go together, as a writer keeps a record of each row group in memory.
    gathered = _gathered(tables, _GROUP_ROWS)
    groups = (pa.Table.from_pandas(pd.concat(some), preserve_index=False) for some in gathered)
    first = next(groups)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group.cast(first.schema))


def _gathered(tables: Iterable[pd.DataFrame], least: int) -> Iterator[list[pd.DataFrame]]:
    """The tables in runs of at least so many rows, but for the last."""
    some, rows = [], 0
    for table in tables:
        some.append(table)
        if (rows := rows + len(table)) >= least:
            yield some
            some, rows = [], 0
    if some:
        yield some


WRITERS = {".csv": _write_csv, ".xlsx": _write_excel, ".parquet": _write_parquet}
