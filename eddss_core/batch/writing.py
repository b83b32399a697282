"""Writing decisions tables, one after another, to one file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eddss_core.data.exporting import to_csv
from eddss_core.data.features import digest_ids

_GROUP_ROWS = 20_000


def write_tables(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the tables of `score_chunk`: as Parquet if the name says so, and else as CSV."""
    write = _write_parquet if path.suffix.lower() == ".parquet" else _write_csv
    write(_with_distinct_digests(tables), path)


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


def _write_parquet(tables: Iterable[pd.DataFrame], path: Path) -> None:
    groups = (pa.Table.from_pandas(pd.concat(some), preserve_index=False) for some in _gathered(tables))
    first = next(groups)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group.cast(first.schema))


def _gathered(tables: Iterable[pd.DataFrame]) -> Iterator[list[pd.DataFrame]]:
    """Small tables together, as a writer keeps a record of each row group in memory."""
    some, rows = [], 0
    for table in tables:
        some.append(table)
        if (rows := rows + len(table)) >= _GROUP_ROWS:
            yield some
            some, rows = [], 0
    if some:
        yield some
