"""What a submitted claim must look like. JSON has numbers and ISO dates, so no notation is guessed."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import pandas as pd
from fastapi.exceptions import RequestValidationError
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    create_model,
)

from eddss_core.data.layout import Layout
from eddss_core.data.limits import MAX_COLUMNS
from eddss_core.data.spelling import as_text, header_key
from eddss_core.store.market import MAX_NAME, MAX_NOTE
from eddss_core.store.tables import storable

MAX_BATCH = 1000
_MAX_NUMBER = 2**53


def _scalar(value: Any) -> Any:
    if isinstance(value, str):
        if len(value) > MAX_NOTE or storable(value) != value:
            raise ValueError(f"Text may have at most {MAX_NOTE:,} characters, and no NUL")
    elif value is not None and not (isinstance(value, int | float) and abs(value) <= _MAX_NUMBER):
        raise ValueError("Give text, a finite number up to 2^53, true, false or null")
    return value


def _moment(text: Any) -> datetime:
    """The time on the sender's own clock, as in a file."""
    try:
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
    except (TypeError, ValueError):
        raise ValueError("Give a date such as 2025-03-31, with or without a time") from None
    if not 1900 <= moment.year <= 2200:
        raise ValueError("The year must be 1900 to 2200")
    return moment


def _id(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError("Give the id as text or a whole number")
    return str(value)


Scalar = Annotated[
    Any, AfterValidator(_scalar), WithJsonSchema({"type": ["string", "number", "boolean", "null"]})
]
Claim = Annotated[
    dict[Annotated[str, Field(min_length=1, max_length=MAX_NAME)], Scalar],
    Field(max_length=MAX_COLUMNS, description="The claim's fields. `GET /market` names them."),
]
_Id = Annotated[Any, AfterValidator(_id), WithJsonSchema({"type": "string", "minLength": 1})]
_Date = Annotated[Any, AfterValidator(_moment), WithJsonSchema({"type": "string", "format": "date"})]
_KINDS: dict[str, Any] = {
    "number": Annotated[float, Field(strict=True)] | None,
    "date": _Date | None,
    "category": Scalar,
}


def claim_model(layout: Layout) -> type[BaseModel]:
    """A market's claim. A feature may be null but not absent, so that a misspelt name cannot pass for a gap."""
    schema = layout.schema
    needed = {*layout.features, schema.id, schema.date if layout.date_features else None}
    return _model(
        tuple(
            (column, _Id if column == schema.id else _KINDS[kind], column in needed)
            for column, kind in layout.kinds.items()
            if column not in schema.outcomes
        )
    )


@lru_cache(maxsize=64)
def _model(columns: tuple[tuple[str, Any, bool], ...]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        f"field {position}": (kind, Field(... if needed else None, alias=column, title=column))
        for position, (column, kind, needed) in enumerate(columns)
    }
    return create_model("Claim", __config__=ConfigDict(extra="allow"), **fields)


def as_frame(claims: Sequence[dict[str, Any]], layout: Layout, *, batch: bool) -> pd.DataFrame:
    """The claims as a table, or an error that names each wrong field."""
    model, rows = claim_model(layout), []
    faults: list[dict[str, Any]] = []
    spelled = {header_key(column): column for column in layout.kinds}
    for position, claim in enumerate(claims):
        place = ("body", "claims", position) if batch else ("body",)
        fields = {}
        for name, value in claim.items():
            column = name if name in layout.kinds else spelled.get(header_key(name), name)
            if column in fields:
                faults.append({"loc": (*place, name), "msg": "This field is given twice", "type": "repeated"})
            fields[column] = value
        try:
            rows.append(model.model_validate(fields).model_dump(by_alias=True))
        except ValidationError as error:
            faults += [{**fault, "loc": (*place, *fault["loc"])} for fault in error.errors()]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if len(columns) > MAX_COLUMNS:
        faults.append({"loc": ("body",), "msg": f"At most {MAX_COLUMNS} field names", "type": "too_long"})
    if faults:
        raise RequestValidationError(faults)
    names = dict.fromkeys([*layout.kinds, *columns])
    return pd.DataFrame({name: _cells([row.get(name) for row in rows], name, layout) for name in names})


def _cells(values: list[Any], name: str, layout: Layout) -> Any:
    """Typed as `conform` wants them, which saves it the work of reading each as from a file."""
    blank = all(value is None for value in values)
    match layout.kinds.get(name) if blank or name not in layout.schema.outcomes else None:
        case "category" if name in layout.categories or all(map(_is_tidy, values)):
            return pd.array([None if value is None else as_text(value) for value in values], "str")
        case "number":
            return np.array(values, float)
        case "date":
            return np.array(values, "M8[us]")
    return pd.Series(values, dtype=object)


def _is_tidy(value: Any) -> bool:
    """Whether reading a cell that is no feature, such as the id, could not change its spelling."""
    return value is None or bool(re.fullmatch(r"[A-Za-z_-]*\d[\w-]*", str(value), re.ASCII))
