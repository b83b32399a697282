"""What a model remembers about its table, and bringing later tables into that shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from eddss_core.data.schema import Kind, Schema
from eddss_core.data.spelling import as_text
from eddss_core.errors import EddssError


@dataclass(frozen=True)
class Layout:
    """The completed schema, the features, each column's kind, and why other columns were left out."""

    schema: Schema
    features: tuple[str, ...]
    kinds: Mapping[str, Kind]
    left_out: Mapping[str, str] = field(default_factory=dict)

    @property
    def date_features(self) -> list[str]:
        return [column for column in self.features if self.kinds[column] == "date"]


def learn_layout(claims: pd.DataFrame, schema: Schema) -> Layout:
    """The layout of `claims`."""
    targets = [
        replace(t, levels=t.levels or sorted(claims[t.column].dropna().unique())) for t in schema.targets
    ]
    kinds: dict[str, Kind] = {
        c: "number" if d.kind in "iuf" else "date" if d.kind == "M" else "category"
        for c, d in claims.dtypes.items()
        if c not in schema.ignore
    }
    kinds |= {c: "category" for c in (schema.id, schema.assessor) if c}
    if schema.date:
        kinds[schema.date] = "date"
    features = tuple(c for c in kinds if c not in schema.reserved)
    return Layout(replace(schema, targets=targets), features, {**kinds, **schema.kinds})


def conform(claims: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """`claims` under the layout's headers and types."""
    if missing := [c for c in layout.features if c not in claims]:
        raise EddssError(f"the model needs these columns: {', '.join(missing)}")
    table = claims.reindex(columns=list(layout.kinds))
    for column, kind in layout.kinds.items():
        dtype = {"number": "float64", "date": "datetime64[us]", "category": "str"}[kind]
        if table[column].dtype != dtype:
            cells = table[column].map(as_text, na_action="ignore") if kind == "category" else table[column]
            table[column] = cells.astype(dtype)
    return table
