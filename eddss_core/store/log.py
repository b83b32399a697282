"""Reading the audit log. It is the only record of decisions: payments and retraining read it too."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Row, func, or_, select

from eddss_core.data.scale import Level
from eddss_core.data.schema import Schema
from eddss_core.store.market import OVERSEERS, Market, NotFound, checked_note, reading
from eddss_core.store.tables import log

BLIND_CHECK, FIRST = "blind check", "first decision"
DECISION, AUTOMATIC, CORRECTION = STANDING = ("decision", "automatic decision", "correction")
PARKED, ESCALATED, RETURNED, FEEDBACK, RULING = "parked", "escalated", "returned", "feedback", "ruling"
CLAIMS, MODEL, STRATEGY = "claims loaded", "model added", "strategy saved"
ACTIVATION, STAGE, SETTINGS = "activation", "stage change", "settings change"
ROLE, TOKEN = "role change", "token change"
KINDS = (
    *(*STANDING, BLIND_CHECK, FIRST, PARKED, ESCALATED, RETURNED, FEEDBACK, RULING),
    *(ACTIVATION, STAGE, SETTINGS, ROLE, TOKEN, CLAIMS, MODEL, STRATEGY),
)
HEADER = (log.c.number, log.c.at, log.c.who, log.c.kind, log.c.claim, log.c.body)


@dataclass(frozen=True)
class Entry:
    """One event.

    The body of a decision has `levels`, `payouts`, `reason`, the claim's `version`, the numbers of the `model`
    and `strategy`, what they `prescribed`, the `route`, and whether the prescription had been `seen`.
    """

    number: int
    at: str
    who: str
    kind: str
    claim: str
    body: dict[str, Any]

    @property
    def levels(self) -> dict[str, Level]:
        return self.body["levels"]

    @property
    def reason(self) -> str:
        return self.body.get("reason", "")


def in_words(levels: Mapping[str, Level], schema: Schema) -> str:
    """A decision as people read it, such as "Parts 50 %, Labor 30 %"."""
    scales = {target.column: target.scale for target in schema.targets if target.column in levels}
    return ", ".join(
        f"{schema.name(column)} {scale.labels[scale.levels.index(levels[column])]}"
        for column, scale in scales.items()
    )


def as_entry(row: Row[*tuple[Any, ...]]) -> Entry:
    return Entry(row.number, row.at, row.who, row.kind, row.claim, json.loads(row.body))


def read_entries(db: Connection, market: Market, *conditions: Any) -> list[Entry]:
    """The entries that meet the conditions, oldest first."""
    query = select(*HEADER).where(log.c.market == market.name, *conditions).order_by(log.c.number)
    return [as_entry(row) for row in db.execute(query)]


def read_entry(db: Connection, market: Market, number: int) -> Entry:
    for entry in read_entries(db, market, log.c.number == min(number, 2**31 - 1)):
        return entry
    raise NotFound(f"The log has no entry {number}.")


def in_force_at(market: Market, number: int) -> tuple[Entry, Entry]:
    """The activation and the stage change that were in force when the entry with that number was written."""
    earlier = log.c.kind.in_([ACTIVATION, STAGE]), log.c.number < number
    with reading(market, *OVERSEERS) as db:
        last = {entry.kind: entry for entry in read_entries(db, market, *earlier)}
    return last[ACTIVATION], last[STAGE]


def search_log(
    market: Market,
    text: str = "",
    *,
    kinds: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
    limit: int | None = 200,
) -> list[Entry]:
    """The newest entries whose claim, author or details hold every word of `text`. Days are in UTC."""
    query = select(*HEADER).where(log.c.market == market.name).order_by(log.c.number.desc()).limit(limit)
    for word in checked_note(text).split():
        places = (log.c.claim, word), (log.c.who, word), (log.c.body, json.dumps(word)[1:-1])
        query = query.where(
            or_(
                *(
                    func.lower(column).contains(func.lower(_escaped(part)), escape="/")
                    for column, part in places
                )
            )
        )
    if kinds:
        query = query.where(log.c.kind.in_(kinds))
    if since:
        query = query.where(log.c.at >= since.isoformat())
    if until:
        query = query.where(log.c.at < (until + timedelta(days=1)).isoformat())
    with reading(market, *OVERSEERS) as db:
        return [as_entry(row) for row in db.execute(query)]


def _escaped(word: str) -> str:
    return word.replace("/", "//").replace("%", "/%").replace("_", "/_")


def export_log(market: Market) -> pd.DataFrame:
    """The whole log as it is stored, with explanations and digests, so that it can be checked elsewhere."""
    with reading(market, *OVERSEERS) as db:
        rows = db.execute(select(log).where(log.c.market == market.name).order_by(log.c.number))
        return pd.DataFrame(rows.all(), columns=list(rows.keys()))
