"""Claims between table rows and the JSON that the store keeps."""

from collections.abc import Iterable
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from eddss_core.data.layout import Layout, conform
from eddss_core.data.spelling import header_key


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row's values that are not missing, spelled the same whatever type their column has."""
    names = [str(name) for name in table.columns]
    cells = table.to_numpy(dtype=object)
    return [
        {name: _plain(value) for name, value, gap in zip(names, row, gaps, strict=True) if not gap}
        for row, gaps in zip(cells.tolist(), pd.isna(cells).tolist(), strict=True)
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return (
        _plain(value.item())
        if isinstance(value, np.generic) and not isinstance(value, timedelta)
        else str(value)
    )


def with_other_columns(claims: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """`claims` conformed, followed by the columns that the model does not use, which a later one may."""
    conformed, used = conform(claims, layout), set(map(header_key, layout.kinds))
    others = [column for column in claims.columns if header_key(column) not in used]
    return pd.concat([conformed, claims[others]], axis=1) if others else conformed


def as_table(fields: Iterable[dict[str, Any]], layout: Layout) -> pd.DataFrame:
    """Stored claims as the table that they came from."""
    rows = list(fields)
    columns: dict[str, Any] = {}
    for column in dict.fromkeys([*layout.kinds, *sorted(set().union(*rows))]):
        cells = np.fromiter((row.get(column) for row in rows), object, len(rows))
        match layout.kinds.get(column):
            case "date":
                columns[column] = pd.to_datetime(cells, format="ISO8601", errors="coerce").as_unit("us")
            case "number":
                columns[column] = pd.to_numeric(cells, errors="coerce").astype(float)
            case "category":
                columns[column] = pd.array(cells, "str")
            case _:
                columns[column] = pd.Series(cells.tolist())
    return pd.DataFrame(columns)
