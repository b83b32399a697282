"""The queue: finding, ordering and reserving claims. A hidden prescription shows in no column, filter or order."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, Select, func, or_, select

from eddss_core.errors import EddssError
from eddss_core.store import tables
from eddss_core.store.market import (
    ASSESSOR,
    SPECIALIST,
    Market,
    Writer,
    checked_note,
    current_state,
    held_roles,
    reading,
    writing,
)
from eddss_core.store.state import State, is_current, is_visible, pays
from eddss_core.store.tables import claims, log, now

STATUSES = (*tables.WAITING, *tables.RECORDED, tables.HISTORY)
ORDERS = {
    "money": "Most money at risk",
    "age": "Oldest first",
    "newest": "Newest first",
    "learning": "Most for the model to learn",
}
_SORTING: dict[str, tuple[Any, ...]] = {
    "money": (claims.c.at_risk.desc(), claims.c.position.desc()),
    "age": (claims.c.received, claims.c.position),
    "newest": (claims.c.received.desc(), claims.c.position.desc()),
    "learning": (claims.c.learning.desc(), claims.c.position.desc()),
}


@dataclass(frozen=True)
class Query:
    """Which claims, in which order. `text` holds words of the id, the date or any text field."""

    text: str = ""
    status: str | None = tables.OPEN
    """One of `STATUSES`; None for all."""
    route: str | None = None
    polarised: bool = False
    order: str = "money"
    """One of `ORDERS`. The money at risk is all that is requested, which needs no model."""

    def __post_init__(self) -> None:
        if self.order not in ORDERS or self.status not in (None, *STATUSES):
            raise EddssError(f"The orders are {', '.join(ORDERS)}; the statuses are {', '.join(STATUSES)}.")


def orders(state: State) -> dict[str, str]:
    """The `ORDERS` that make sense in this market and give nothing away."""
    paying = any(map(pays, state.schema.targets))
    useless = {"money": not paying, "learning": state.hides_all}
    return {order: title for order, title in ORDERS.items() if not useless.get(order)}


def has_prescription(state: State) -> ColumnElement[bool]:
    """Whether a claim's stored prescription may be shown, and is the active one or the one it was decided on."""
    settled = claims.c.status.in_(tables.RECORDED)
    return is_visible(state) & (settled | (claims.c.status != tables.HISTORY) & is_current(state))


def queue(market: Market, query: Query = Query(), limit: int = 100, offset: int = 0) -> pd.DataFrame:
    """A page of the queue.

    Its columns are `id`, `received`, `at_risk`, `status`, `note`, `reserved_by` (a colleague), `hidden`, `route`,
    `polarised`, and for each target `T_prescribed`, `T_uncertainty` and `T_decided`. What is hidden is None.
    """
    with reading(market) as db:
        state = current_state(db, market)
        standing = (log.c.market == claims.c.market) & (log.c.number == claims.c.decision)
        decision = select(log.c.body).where(standing).scalar_subquery()
        found = _matching(market, state, query).with_only_columns(
            claims,
            is_visible(state).label("visible"),
            has_prescription(state).label("known"),
            _is_free(market).label("free"),
            decision.label("body"),
        )
        rows = db.execute(found.limit(limit).offset(offset)).all()

    def described(row: Any) -> list[object]:
        said = json.loads(row.prescription) if row.known else {}
        decided = json.loads(row.body)["levels"] if row.body else {}
        cells = [row.id, row.received[:10], row.at_risk, row.status, row.note]
        cells += [None if row.free else row.reserved_by, not row.visible, said.get("route")]
        cells.append(row.polarised if said else None)
        for name in targets:
            cells += [said.get(f"{name}_prescribed"), said.get(f"{name}_uncertainty"), decided.get(name)]
        return cells

    targets = [target.column for target in state.schema.targets]
    columns = ["id", "received", "at_risk", "status", "note", "reserved_by", "hidden", "route", "polarised"]
    columns += [f"{name}_{part}" for name in targets for part in ("prescribed", "uncertainty", "decided")]
    table = pd.DataFrame([described(row) for row in rows], columns=columns, dtype=object)
    return table.astype({"at_risk": float, "hidden": bool})


def counts(market: Market, statuses: Collection[str] = STATUSES) -> dict[str, int]:
    """How many claims have each status. It takes time in proportion to their number."""
    tally = select(func.count()).select_from(claims).filter_by(market=market.name)
    with reading(market) as db:
        return {status: db.execute(tally.filter_by(status=status)).scalar_one() for status in statuses}


def upcoming(market: Market, query: Query, limit: int, skip: Collection[str] = ()) -> list[str]:
    """The ids of the first claims that no colleague has reserved."""
    with reading(market) as db:
        return list(db.scalars(_available(market, current_state(db, market), query, skip).limit(limit)))


def next_claim(market: Market, query: Query = Query(), skip: Collection[str] = ()) -> str | None:
    """Reserve the first claim that no colleague has, and return its id. None if there is none."""
    with writing(market) as writer:
        claim_id = writer.db.scalar(_available(market, writer.state, query, skip).limit(1))
        if claim_id is not None:
            reserve(writer, claim_id)
        return claim_id


def reserve(writer: Writer, claim_id: str) -> None:
    """Move the user's one reservation to this claim, if it is waiting and free. Onlookers reserve nothing."""
    market = writer.market
    if not held_roles(writer.db, market) & {ASSESSOR, SPECIALIST}:
        return
    change = claims.update().where(claims.c.market == market.name)
    writer.db.execute(change.where(claims.c.reserved_by == market.user.name).values(RELEASED))
    writer.db.execute(
        change.where(claims.c.id == claim_id, claims.c.status.in_(tables.WAITING), _is_free(market)).values(
            reserved_by=market.user.name, reserved_until=now(writer.state.settings.reserve_minutes)
        )
    )


def release(market: Market) -> None:
    """Free the claim that the user has reserved."""
    with writing(market) as writer:
        reserve(writer, "")


RELEASED = {"reserved_by": None, "reserved_until": None}


def _is_free(market: Market) -> ColumnElement[bool]:
    mine = claims.c.reserved_by == market.user.name
    return or_(claims.c.reserved_by.is_(None), mine, claims.c.reserved_until < now())


def _available(market: Market, state: State, query: Query, skip: Collection[str]) -> Select[str]:
    return _matching(market, state, query).where(_is_free(market), claims.c.id.not_in(list(skip)))


def _matching(market: Market, state: State, query: Query) -> Select[str]:
    found = select(claims.c.id).where(claims.c.market == market.name)
    if query.status:
        found = found.where(claims.c.status == query.status)
    for word in checked_note(query.text).casefold().split()[:20]:
        found = found.where(claims.c.words.contains(word, autoescape=True))
    if query.route:
        found = found.where(has_prescription(state), claims.c.route == checked_note(query.route))
    if query.polarised:
        found = found.where(has_prescription(state), claims.c.polarised)
    return found.order_by(*_SORTING[query.order if query.order in orders(state) else "age"])
