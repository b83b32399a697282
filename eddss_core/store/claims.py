"""Reading stored claims as tables, with the decisions that stand on them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import ColumnElement, Connection, select

from eddss_core.data.layout import Layout
from eddss_core.data.scale import Level
from eddss_core.data.schema import Schema
from eddss_core.model.splitting import Split
from eddss_core.store import log, tables
from eddss_core.store.market import OVERSEERS, Market, current_state, held_roles, reading
from eddss_core.store.models import model_history
from eddss_core.store.records import as_table
from eddss_core.store.state import is_visible
from eddss_core.store.tables import CURRENT_VERSION, claims, versions


@dataclass(frozen=True, eq=False)
class Decided:
    """Decided claims in the order in which they arrived, indexed by id."""

    claims: pd.DataFrame
    """Each as it was when it was decided, with the standing decision and the person who took it."""
    automatic: np.ndarray
    imported: np.ndarray
    """Whether it came with its decision."""
    unswayed: np.ndarray
    """Whether it is a blind check, or was decided before the model was shown to anyone."""
    blind: dict[str, dict[str, Level]]
    """What was entered before the prescription was shown, for each blind check that was decided unchanged."""


def open_claims(market: Market, ids: Sequence[str] | None = None) -> pd.DataFrame:
    """The waiting claims whose prescriptions may be shown, indexed by id. It never holds a blind check."""
    with reading(market) as db:
        state = current_state(db, market)
        waiting: ColumnElement[bool] = claims.c.status.in_(tables.WAITING)
        if ids is not None:
            waiting &= claims.c.id.in_([tables.storable(claim_id) for claim_id in ids])
        return read_claims(db, market, state.layout, waiting, is_visible(state))


def decided_claims(market: Market) -> pd.DataFrame:
    """The claims that people decided, indexed by id. Assessors are not told who did."""
    with reading(market) as db:
        layout = current_state(db, market).layout
        decided = read_decided(db, market, layout)
        table = decided.claims[~decided.automatic]
        if not held_roles(db, market) & set(OVERSEERS):
            table = table[[column for column in layout.kinds if column != layout.schema.assessor]]
    return table


def fitted_claims(market: Market, model: int | None = None) -> tuple[pd.DataFrame, Split]:
    """All columns of the claims that a model was fitted on, indexed by id, and their positions in its split.

    The tuning and calibration claims stand in the order of the model's own forecasts. The default is the active model.
    """
    parts = model_history(market, model)["part"]
    with reading(market, *OVERSEERS) as db:
        table = read_decided(db, market, current_state(db, market).layout).claims.reindex(parts.index)
    return table, Split(*(np.flatnonzero(parts == part.name) for part in fields(Split)))


def read_claims(
    db: Connection, market: Market, layout: Layout, *conditions: ColumnElement[bool]
) -> pd.DataFrame:
    """The current version of the claims that meet the conditions, indexed by id."""
    query = select(claims.c.id, versions.c.fields).join(versions, CURRENT_VERSION)
    rows = db.execute(query.where(claims.c.market == market.name, *conditions).order_by(claims.c.position))
    found = dict(rows.all())
    return as_table(map(json.loads, found.values()), layout).set_axis(pd.Index(found, dtype=str))


def read_decided(db: Connection, market: Market, layout: Layout) -> Decided:
    entries = log.read_entries(db, market, tables.log.c.kind.in_([log.BLIND_CHECK, *log.STANDING]))
    standing = {entry.claim: entry for entry in entries}
    blind = {
        entry.claim: entry.levels
        for entry in entries
        if entry.kind == log.BLIND_CHECK and entry.body["version"] == standing[entry.claim].body["version"]
    }
    # A blind check counts from its first answer on: those that wait for a second are the disagreements.
    settled = claims.c.status.not_in(tables.WAITING) | claims.c.blind & claims.c.first.is_not(None)
    query = (
        select(claims.c.id, claims.c.version, claims.c.status, claims.c.before_model)
        .add_columns(versions.c.version.label("number"), versions.c.fields)
        .join(versions, (versions.c.market == claims.c.market) & (versions.c.claim == claims.c.id))
        .where(claims.c.market == market.name, settled)
        .order_by(claims.c.position)
    )
    rows, found = [], []
    for row in db.execute(query):
        entry = None if row.status == tables.HISTORY else standing[row.id]
        if row.number == (entry.body["version"] if entry else row.version):
            record = json.loads(row.fields)
            if entry:
                record |= _cells(record, layout.schema, entry.levels)
                record |= {layout.schema.assessor: entry.who} if layout.schema.assessor else {}
            rows.append(row)
            found.append(record)
    return Decided(
        as_table(found, layout).set_axis(pd.Index([row.id for row in rows], dtype=str)),
        _mask(row.status == tables.AUTOMATIC for row in rows),
        _mask(row.status == tables.HISTORY for row in rows),
        _mask(row.before_model or row.id in blind for row in rows),
        blind,
    )


def relabel(table: pd.DataFrame, schema: Schema, levels: Mapping[str, Mapping[str, Level]]) -> None:
    """Write decisions into a table of claims, in place. `levels` has them by claim id."""
    rows = table.loc[list(levels)].to_dict("index")
    cells = pd.DataFrame([_cells(rows[id_], schema, levels[id_]) for id_ in levels], index=list(levels))
    for column in cells:
        table.loc[cells.index, column] = cells[column].astype(table[column].dtype)


def _cells(claim: Mapping[Any, Any], schema: Schema, levels: Mapping[str, Level]) -> dict[str, Any]:
    """The cells in which a claims file would record `levels` for the claim."""
    cells: dict[str, Any] = {}
    for target in schema.targets:
        if target.paid:
            cells[target.paid] = claim.get(target.amount, np.nan) * float(levels[target.column]) / 100
        else:
            cells[target.column] = levels[target.column]
    return cells


def _mask(values: Iterable[bool]) -> np.ndarray:
    return np.fromiter(values, dtype=bool)
