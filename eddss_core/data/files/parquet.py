"""Parquet files, and folders of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from eddss_core.data.files.grid import Block, header_names
from eddss_core.data.limits import check_size
from eddss_core.errors import EddssError


def read_blocks(file: BinaryIO | Path, rows: int | None) -> Iterator[Block]:
    """The rows, `rows` at a time or all at once, numbered as if a header stood above them."""
    first = 2
    try:
        for batch in _in_folder(file, rows) if isinstance(file, Path) else _in_file(file, rows):
            batch = batch.drop_columns(
                [name for name in batch.column_names if name.startswith("__index_level_")]
            )
            # Whole numbers stay whole beside blanks, or long codes would lose digits.
            cells = batch.rename_columns(header_names(batch.column_names)).to_pandas(
                ignore_metadata=True, types_mapper={pa.int64(): pd.Int64Dtype()}.get
            )
            yield Block(cells.set_axis(pd.RangeIndex(first, first + len(cells))))
            first += len(cells)
    except (pa.ArrowException, OSError):
        raise EddssError("this is damaged or cut off, or it is not Parquet") from None


def _in_file(file: BinaryIO, rows: int | None) -> Any:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file, pre_buffer=False)
    check_size(0 if rows else table.metadata.num_rows, len(table.schema_arrow))
    return table.iter_batches(rows) if rows else [table.read()]


def _in_folder(folder: Path, rows: int | None) -> Iterator[Any]:
    from pyarrow import dataset

    parts = dataset.dataset(folder, format="parquet", partitioning="hive")
    if not parts.files:
        raise EddssError("this folder holds no Parquet files")
    check_size(0 if rows else parts.count_rows(), len(parts.schema))
    if rows is None:
        yield parts.to_table()
        return
    for part in parts.get_fragments():
        yield from part.to_batches(parts.schema, batch_size=rows, batch_readahead=0)
