"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from eddss_core.data.files.grid import Block, header_names
from eddss_core.data.limits import check_size
from eddss_core.errors import EddssError


def read_blocks(file: BinaryIO, rows: int | None) -> Iterator[Block]:
    """The rows, `rows` at a time or all at once, numbered as if a header stood above them."""
    try:
        table = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        columns = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        check_size(0 if rows else table.metadata.num_rows, len(columns))
        first = 2
        for batch in table.iter_batches(rows, columns=columns) if rows else [table.read(columns)]:
            # Whole numbers stay whole beside blanks, or long codes would lose digits.
            cells = batch.rename_columns(header_names(batch.column_names)).to_pandas(
                ignore_metadata=True, types_mapper={pa.int64(): pd.Int64Dtype()}.get
            )
            yield Block(cells.set_axis(pd.RangeIndex(first, first + len(cells))))
            first += len(cells)
    except (pa.ArrowException, OSError):
        raise EddssError("this Parquet file is damaged or cut off") from None
