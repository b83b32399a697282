"""One claim as the user may see it now, or as it was seen when it was decided."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Row, select

from eddss_core.data.layout import Layout
from eddss_core.data.scale import Level
from eddss_core.data.targets import ranks
from eddss_core.errors import EddssError
from eddss_core.explanation.snapshot import Snapshot
from eddss_core.model.forecast import OPEN
from eddss_core.store import tables
from eddss_core.store.log import Entry, read_entry
from eddss_core.store.market import OVERSEERS, Market, NotFound, current_state, reading, writing
from eddss_core.store.queue import Query, reserve, upcoming
from eddss_core.store.records import as_table
from eddss_core.store.snapshots import Key, as_snapshot, prepare_later, snapshot
from eddss_core.store.state import State, is_visible
from eddss_core.store.tables import CURRENT_VERSION, claims, log, now, versions

AHEAD = 3
"""How many claims are explained before anybody asks for them."""


@dataclass(frozen=True, eq=False)
class Case:
    """A claim on the user's desk. Hand it back to `decide`, which records it as it was shown."""

    key: Key
    status: str
    layout: Layout
    fields: str
    caps: dict[str, int]
    """For each target, the highest rank that may be granted."""
    snapshot: Snapshot | None
    """None while the prescription is hidden."""
    blind: bool
    first: Entry | None
    """The decision that was entered before the prescription was shown."""
    decision: Entry | None
    """The recorded decision that stands."""
    reserved_by: str | None
    """The colleague who is working on it."""
    note: str

    @property
    def id(self) -> str:
        return self.key.claim

    @property
    def waiting(self) -> bool:
        return self.status in tables.WAITING

    @property
    def changed_since(self) -> bool:
        """Whether a new version of the claim arrived after its decision."""
        return self.decision is not None and self.decision.body["version"] != self.key.version

    @cached_property
    def claim(self) -> pd.DataFrame:
        """The claim as a conformed table of one row."""
        return as_table([json.loads(self.fields)], self.layout)

    @property
    def granted(self) -> dict[str, Level] | None:
        """The levels of the standing decision, whether it was recorded here or came with the claim."""
        if self.status != tables.HISTORY:
            return self.decision.levels if self.decision else None
        taken = [(target, ranks(self.claim, target)[0]) for target in self.layout.schema.targets]
        return {target.column: target.scale.levels[rank] for target, rank in taken if rank != OPEN}


def open_claim(market: Market, claim_id: str, *, reserving: bool = True) -> Case:
    """The claim with its explanation, unless that is hidden. It is reserved for the user, if it is free."""
    with reading(market) as db:
        state = current_state(db, market)
        row = claim_row(db, market, state, claim_id)
        first, decision = (read_entry(db, market, n) if n else None for n in (row.first, row.decision))
    held = row.reserved_by if (row.reserved_until or "") > now() else None
    colleague = held if held != market.user.name else None
    # Pages open the claim again on every rerun, and few of those need a write.
    fresh = held and row.reserved_until > now(state.settings.reserve_minutes / 2)
    if reserving and row.status in tables.WAITING and not (colleague or fresh):
        with writing(market) as writer:
            reserve(writer, claim_id)

    as_decided = decision if decision and decision.body["version"] == row.version else None
    key = _key(as_decided) if as_decided else Key(claim_id, row.version, **state.active)
    shown = None
    if row.visible:
        shown = _as_seen(market, as_decided) if as_decided else snapshot(market, key)
    caps = caps_of(row)
    return Case(
        key,
        row.status,
        state.layout,
        row.fields,
        caps,
        shown,
        row.blind,
        first,
        decision,
        colleague,
        row.note,
    )


def look_ahead(market: Market, query: Query, skip: tuple[str, ...] = ()) -> None:
    """Start explaining the claims that `next_claim` will give, and return at once."""
    prepare_later(market, upcoming(market, query, AHEAD + 1, skip))


def reopen(market: Market, number: int) -> tuple[Entry, Snapshot]:
    """A decision in the log with its claim as it was shown.

    Where no person saw the explanation, it is made from the version, model and strategy that the entry names.
    """
    with reading(market, *OVERSEERS) as db:
        entry = read_entry(db, market, number)
    if "prescribed" not in entry.body:
        raise EddssError(f"Entry {number} is not a decision.")
    return entry, _as_seen(market, entry)


def claim_row(db: Connection, market: Market, state: State, claim_id: str) -> Row[Any]:
    """The claim's row with its current `fields`, and whether its prescription is `visible`."""
    query = (
        select(claims, versions.c.fields, is_visible(state).label("visible"))
        .join(versions, CURRENT_VERSION)
        .where(claims.c.market == market.name, claims.c.id == claim_id)
    )
    row = db.execute(query).first() if tables.storable(claim_id) == claim_id else None
    if row is None:
        raise NotFound(f"There is no claim {claim_id[:80]!r}.")
    return row


def caps_of(row: Row[Any]) -> dict[str, int]:
    return {column: terms["cap"] for column, terms in json.loads(row.terms).items()}


def _key(entry: Entry) -> Key:
    return Key(entry.claim, entry.body["version"], entry.body["model"], entry.body["strategy"])


def _as_seen(market: Market, entry: Entry) -> Snapshot:
    with reading(market) as db:
        shown = db.scalar(select(log.c.shown).filter_by(market=market.name, number=entry.number))
    return as_snapshot(shown) if shown else snapshot(market, _key(entry))
