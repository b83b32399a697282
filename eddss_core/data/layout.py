"""What a model remembers about its table, and bringing later tables into that shape."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eddss_core.data import checks
from eddss_core.data.cells.column import Cells, categories
from eddss_core.data.cells.table import kind_of, type_columns
from eddss_core.data.findings import Finding, Notation, Source, listed
from eddss_core.data.levels import with_levels
from eddss_core.data.limits import check_size
from eddss_core.data.schema import Kind, Schema
from eddss_core.data.spelling import folded, header_key, value_key
from eddss_core.data.targets import marked_open
from eddss_core.errors import EddssError

_DTYPES = {"number": np.dtype(float), "date": np.dtype("M8[us]"), "category": pd.StringDtype(na_value=np.nan)}


class MissingColumns(EddssError):
    """A table lacks columns that the model needs. `spare` are its columns that the model does not know."""

    missing: tuple[str, ...] = ()
    spare: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """The completed schema, the features, and the kind of each column that is used."""

    schema: Schema
    features: tuple[str, ...]
    kinds: Mapping[str, Kind]
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why the checks left each column out."""
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each text feature's values, commonest first, as the training table spells them."""
    notation: Notation = field(default_factory=Notation)
    findings: tuple[Finding, ...] = ()

    @property
    def date_features(self) -> list[str]:
        return [column for column in self.features if self.kinds[column] == "date"]

    def unknown(self, headers: Iterable[str]) -> list[str]:
        """The headers that the training table did not have."""
        known = set(map(header_key, [*self.kinds, *self.left_out, *self.schema.ignore]))
        return [header for header in headers if header_key(header) not in known]

    @cached_property
    def _known(self) -> dict[str, frozenset[str | None]]:
        return {column: frozenset([*values, None]) for column, values in self.categories.items()}

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        return {column: _by_key(values) for column, values in self.categories.items()}


def as_table(claims: object) -> pd.DataFrame:
    """`claims`, or an error that says how to make a table of them."""
    if not isinstance(claims, pd.DataFrame):
        raise EddssError(
            "the claims must be a DataFrame: read a file with `read_table`, and take one claim as `claims.iloc[[0]]`"
        )
    return claims


def learn_layout(claims: pd.DataFrame, schema: Schema) -> Layout:
    """The layout of `claims`, without the columns that the checks leave out. Raises what blocks a fit."""
    layout = survey(claims, schema)
    for finding in layout.findings:
        if finding.blocking:
            raise finding.error()
    return layout


def survey(claims: pd.DataFrame, schema: Schema) -> Layout:
    """The layout of `claims` with all its findings, even those that block a fit."""
    check_size(*as_table(claims).shape)
    source = Source.of(claims)
    claims = _renamed(claims, schema.mentioned)
    schema.check(list(claims.columns))
    roles = schema.role_kinds
    kinds = {
        name: roles.get(name) or schema.kinds.get(name) or kind_of(name, claims[name])
        for name in claims
        if name not in schema.ignore or name in schema.reserved or name in schema.inputs
    }
    table = _typed(opened(claims[list(kinds)], schema), kinds, source.notation)
    ordered = {name: cells for name, cells in claims.items() if getattr(cells.dtype, "ordered", False)}
    schema = replace(schema, targets=[with_levels(_with(table, ordered), each) for each in schema.targets])
    requests = [target.requested for target in schema.targets]
    candidates = [
        name
        for name in kinds
        if name not in schema.reserved and (name not in schema.ignore or name in requests)
    ]
    findings = checks.check_claims(table, schema, candidates)
    left_out = {f.column: f.text for f in findings if f.column and f.topic in ("leak", "useless")}
    features = tuple(name for name in candidates if name not in left_out)
    kinds = {name: kind for name, kind in kinds.items() if name not in left_out or name in schema.inputs}
    read = [finding for finding in source.findings if finding.column is None or finding.column in kinds]
    # One schema may serve files with more or fewer columns, but a slip in a name must not pass unseen.
    read += [
        Finding("reading", f"`{setting}` names it, but there is no such column", name)
        for setting in ("ignore", "keep")
        for name in getattr(schema, setting)
        if name not in claims
    ]
    categories = {name: _distinct(table[name]) for name in features if kinds[name] == "category"}
    # A date feature becomes a number of days, so whoever has only the schema must be told that it is a date.
    dates = {name: kinds[name] for name in features if kinds[name] == "date"}
    schema = replace(schema, kinds={**schema.kinds, **dates})
    return Layout(schema, features, kinds, left_out, categories, source.notation, (*read, *findings))


def conform(claims: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The layout's columns of `claims`, in its spellings, as float64, text or dates.

    A missing feature is an error. Other missing columns come back blank, so claims without targets are open.
    """
    columns = list(layout.kinds)
    table = (
        claims if list(as_table(claims).columns) == columns else _used(match_headers(claims, layout), layout)
    )
    table = _typed(opened(table, layout.schema), layout.kinds, layout.notation)
    changed = {
        name: pd.Series(None, table.index, _DTYPES[kind])
        for name, kind in layout.kinds.items()
        if name not in table
    }
    for name, known in layout._known.items():
        cells = table[name]
        if unknown := [value for value in pa.array(cells.array).unique().to_pylist() if value not in known]:
            spelled = _respelled(unknown, layout._spellings[name])
            if any(value != spelling for value, spelling in spelled.items()):
                changed[name] = cells.mask(cells.isin(unknown), cells.map(spelled).astype("str"))
    return _with(table, changed)[columns] if changed else table


def match_headers(
    claims: pd.DataFrame, layout: Layout, columns: Mapping[str, str | None] = {}
) -> pd.DataFrame:
    """`claims` under the layout's headers. `columns` maps renamed ones by hand."""
    claims = _renamed(claims, [*layout.kinds, *filter(None, columns.values())])
    for name, header in columns.items():
        if name not in layout.kinds or (header is not None and header not in claims):
            raise EddssError(
                "there is no such column to map", column=header if name in layout.kinds else name
            )
    if columns:
        claims = _with(
            claims, {name: claims[header] if header else np.nan for name, header in columns.items()}
        )
    needed = [*layout.features, *filter(None, [layout.schema.date] if layout.date_features else [])]
    if missing := [name for name in needed if name not in claims]:
        spare = [name for name in layout.unknown(claims.columns) if name not in columns.values()]
        renamed = (
            f". If one was renamed, map it (--column OLD=NEW): the model does not know {listed(spare, 8)}"
            if spare
            else ""
        )
        error = MissingColumns(
            f"the model needs columns that are missing here: {listed(missing, 30)}{renamed}"
        )
        error.missing, error.spare = tuple(missing), tuple(spare)
        raise error
    mapped = [header for header in columns.values() if header and header not in layout.kinds]
    return claims.drop(columns=mapped) if mapped else claims


def opened(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """`table`, typed or not, with the targets' words for "undecided" blank."""
    worded = [target for target in schema.targets if target.undecided and target.column in table]
    blanked = {target.column: table[target.column].mask(marked_open(table, target)) for target in worded}
    return _with(table, blanked) if blanked else table


def _used(claims: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    return claims[[name for name in layout.kinds if name in claims]]


def _renamed(claims: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
    """`claims` with headers that differ from a wanted one only in case or spacing spelled like it."""
    headers = list(map(str, claims.columns))
    if repeated := [header for header, count in Counter(headers).items() if count > 1]:
        raise EddssError("two columns have this name", column=repeated[0])
    names = set(wanted)
    absent = {header_key(name): name for name in sorted(names.difference(headers))}
    spelled = [header if header in names else absent.pop(header_key(header), header) for header in headers]
    return claims if spelled == list(claims.columns) else claims.set_axis(spelled, axis="columns")


def _typed(table: pd.DataFrame, kinds: Mapping[str, Kind], usual: Notation) -> pd.DataFrame:
    changed: dict[str, Any] = {}
    unread: dict[str, Kind] = {}
    for name, dtype in zip(table.columns.tolist(), table.dtypes, strict=True):
        if kinds[name] == "number" and dtype.kind in "iuf":
            values = np.asarray(table[name].array, float)
            if dtype != _DTYPES["number"] or np.isinf(values).any():
                changed[name] = np.where(np.isinf(values), np.nan, values)
        elif dtype != _DTYPES[kinds[name]]:
            unread[name] = kinds[name]
    if unread:
        typed = type_columns(table, unread, usual=usual)
        if typed.stray:
            raise typed.stray[0].error()
        changed |= typed.columns
    return _with(table, changed) if changed else table


def _with(table: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name, values in columns.items():
        table[name] = values
    return table


def _distinct(cells: pd.Series) -> tuple[str, ...]:
    """The values, each in its commonest spelling. Codes of a letter or two are told apart by case."""
    counts = pa.array(cells).drop_null().value_counts()
    counted = zip(
        (-counts.field("counts").to_numpy()).tolist(), counts.field("values").to_pylist(), strict=True
    )
    spellings: dict[str, str] = {}
    for _, value in sorted(counted):
        spellings.setdefault(folded(value) if len(value) > 2 else value, value)
    return tuple(spellings.values())


def _by_key(values: Iterable[str]) -> dict[str, str]:
    rarest_first = list(values)[::-1]
    digits = {"1": "Yes", "0": "No"} if set(rarest_first) == {"Yes", "No"} else {}
    return digits | {key(value): value for key in (value_key, folded) for value in rarest_first}


def _respelled(values: list[str], spellings: Mapping[str, str]) -> dict[str, str | None]:
    tidy = categories(Cells.of(pd.Series(values, dtype="str")), unify=False).to_pylist()
    return {
        value: text and (spellings.get(folded(text)) or spellings.get(value_key(text), text))
        for value, text in zip(values, tidy, strict=True)
    }
