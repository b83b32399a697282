"""Checking that a market's log is as it was written, and that all which it seals still matches it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from eddss_core.store import log, tables
from eddss_core.store.loading import seal_versions
from eddss_core.store.market import OVERSEERS, Market, reading, seal


@dataclass(frozen=True)
class Verdict:
    entries: int
    head: str
    """The newest digest. Kept outside the database, it shows later that nothing up to here was rewritten."""
    problems: list[str]


def verify(market: Market) -> Verdict:
    """Recompute every digest, and replay the log against the claims, models, strategies and stage."""
    with reading(market, *OVERSEERS) as db:
        own = db.execute(select(tables.markets).filter_by(name=market.name)).one()
        problems = list(_chain(db, market, own))
        if not problems:  # The rest is judged by the log, so the log must be sound.
            entries = log.read_entries(db, market)
            for check in _versions, _models, _decisions:
                problems += check(db, market, entries)
            problems += _in_force(own, entries)
    return Verdict(own.entries, own.head, problems)


def has_digest(market: Market, digest: str) -> bool:
    """Whether the log still holds the entry whose digest was noted at an earlier check."""
    wanted = select(tables.log.c.number).filter_by(market=market.name, digest=tables.storable(digest).strip())
    with reading(market, *OVERSEERS) as db:
        return db.scalar(wanted) is not None


def _rows(db: Connection, market: Market, table: Table, order: str, size: int = 500) -> Iterator[Row[Any]]:
    query = select(table).filter_by(market=market.name).order_by(table.c[order])
    return iter(db.execute(query.execution_options(yield_per=size)))


def _chain(db: Connection, market: Market, own: Row[Any]) -> Iterator[str]:
    number, digest = 0, ""
    for row in _rows(db, market, tables.log, "number"):
        if row.number != number + 1:
            yield f"Entry {number + 1} is missing."
        elif seal(row._mapping, digest) != row.digest:
            yield f"Entry {row.number} has been altered."
        number, digest = row.number, row.digest
    if (number, digest) != (own.entries, own.head):
        yield f"The log ends at entry {number}, which is not the entry {own.entries} that was written last."


def _versions(db: Connection, market: Market, entries: list[log.Entry]) -> Iterator[str]:
    sealed = {entry.number: entry.body["digest"] for entry in entries if entry.kind == log.CLAIMS}
    found = {
        number: seal_versions((row.claim, row.version, row.fields) for row in rows)
        for number, rows in groupby(_rows(db, market, tables.versions, "entry"), lambda row: row.entry)
    }
    for number in _differing(sealed, found):
        yield f"The claims that entry {number} loaded have been altered."


def _models(db: Connection, market: Market, entries: list[log.Entry]) -> Iterator[str]:
    sealed = {entry.body["model"]: {entry.body["digest"]} for entry in entries if entry.kind == log.MODEL}
    rows = _rows(db, market, tables.models, "number", size=1)
    found = {row.number: {row.digest, hashlib.sha256(row.content).hexdigest()} for row in rows}
    for number in _differing(sealed, found):
        yield f"Model {number} has been altered."
    saved = {entry.body["strategy"]: entry.body["content"] for entry in entries if entry.kind == log.STRATEGY}
    kept = {row.number: _parsed(row.content) for row in _rows(db, market, tables.strategies, "number")}
    for number in _differing(saved, kept):
        yield f"Strategy {number} has been altered."


def _decisions(db: Connection, market: Market, entries: list[log.Entry]) -> Iterator[str]:
    standing = {entry.claim: entry.number for entry in entries if entry.kind in log.STANDING}
    claims = tables.claims.c
    decided = claims.decision.is_not(None) | claims.status.in_(tables.RECORDED)
    rows = db.execute(
        select(claims.id, claims.decision, claims.status).where(claims.market == market.name, decided)
    )
    found = {row.id: (row.status in tables.RECORDED and row.decision) or 0 for row in rows}
    for claim_id in _differing(standing, found):
        yield f"Claim {claim_id} does not stand as the log says."


def _in_force(own: Row[Any], entries: list[log.Entry]) -> Iterator[str]:
    last = {entry.kind: entry.body for entry in entries}
    activation = last[log.ACTIVATION]
    logged = {"stage": last[log.STAGE]["stage"], "settings": last[log.SETTINGS]}
    logged |= {"model": activation["model"], "strategy": activation["strategy"]}
    logged["promise"] = {part: activation[part] for part in ("sentence", "max_error")}
    found = {"stage": own.stage, "model": own.model, "strategy": own.strategy}
    found |= {"settings": _parsed(own.settings), "promise": _parsed(own.promise)}
    for part in _differing(logged, found):
        yield f"The log does not account for the market's {part}."


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _differing(one: dict[Any, Any], other: dict[Any, Any]) -> list[Any]:
    return sorted(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))
