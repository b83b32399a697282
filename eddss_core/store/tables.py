"""The tables. Keys are natural or counted within a market, so rows move between databases unchanged.

Times are ISO 8601 text in UTC and structured values are JSON text, so that digests do not depend on the database.
"""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
)

from eddss_core.plain import to_plain

T = TypeVar("T")
metadata = MetaData()


def _market() -> Column[str]:
    return Column("market", Text, ForeignKey("markets.name"), primary_key=True)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


markets = Table(
    "markets",
    metadata,
    Column("name", Text, primary_key=True),
    *_required(Text, "stage", "settings", "salt", "promise"),
    *_required(Integer, "model", "strategy"),
    Column("shown_at", Text),  # When a prescription could first be seen.
    *_required(Integer, "claims", "entries"),
    *_required(Text, "head"),  # The digest of the newest log entry.
)

grants = Table(
    "grants",
    metadata,
    Column("person", Text, primary_key=True),
    Column("market", Text, primary_key=True),
    Column("role", Text, primary_key=True),
)

tokens = Table(
    "tokens",
    metadata,
    _market(),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    *_required(Text, "at"),
)

models = Table(
    "models",
    metadata,
    _market(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    *_required(Text, "at", "who", "note", "digest", "layout"),
    *_required(LargeBinary, "history", "content"),
)

strategies = Table(
    "strategies",
    metadata,
    _market(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    *_required(Text, "at", "who", "name", "content"),
)

OPEN, PARKED, ESCALATED = WAITING = ("open", "parked", "escalated")
DECIDED, AUTOMATIC = RECORDED = ("decided", "automatic")
HISTORY = "history"
"""The status of a claim that came with its decision."""

# Where each claim stands now. What happened to it is in `versions` and `log`.
claims = Table(
    "claims",
    metadata,
    _market(),
    Column("id", Text, primary_key=True),
    *_required(Integer, "position", "version"),
    *_required(Text, "status", "received", "note"),
    *_required(Boolean, "blind", "before_model"),
    *_required(Double, "at_risk", "learning"),
    Column("reserved_by", Text),
    Column("reserved_until", Text),
    Column("first", Integer),  # The log entries of the first and of the standing decision.
    Column("decision", Integer),
    Column("model", Integer),  # What `route`, `polarised` and `prescription` were computed with.
    Column("strategy", Integer),
    Column("route", Text),
    Column("polarised", Boolean),
    *_required(Text, "words", "terms"),
    Column("prescription", Text),
)
Index("claims_by_age", claims.c.market, claims.c.status, claims.c.received, claims.c.position)
Index("claims_by_money", claims.c.market, claims.c.status, claims.c.at_risk, claims.c.position)
Index("claims_by_learning", claims.c.market, claims.c.status, claims.c.learning, claims.c.position)
Index("claims_by_reservation", claims.c.market, claims.c.reserved_by)

versions = Table(
    "versions",
    metadata,
    _market(),
    Column("claim", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    *_required(Integer, "entry"),  # The log entry that tells who loaded it, and seals it.
    *_required(Text, "fields"),
)

snapshots = Table(
    "snapshots",
    metadata,
    _market(),
    Column("claim", Text, primary_key=True),
    *(
        Column(name, Integer, primary_key=True, autoincrement=False)
        for name in ("version", "model", "strategy")
    ),
    *_required(Text, "content"),
)

log = Table(
    "log",
    metadata,
    _market(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    *_required(Text, "at", "who", "kind", "claim", "digest", "body", "shown"),
)
Index("log_by_kind", log.c.market, log.c.kind, log.c.number)
Index("log_by_claim", log.c.market, log.c.claim, log.c.number)


CURRENT_VERSION = (
    (versions.c.market == claims.c.market)
    & (versions.c.claim == claims.c.id)
    & (versions.c.version == claims.c.version)
)
ONE_CLAIM = (claims.c.market == bindparam("in_market")) & (claims.c.id == bindparam("claim_id"))
"""For updates of many claims in one statement."""


def now(minutes_later: float = 0) -> str:
    """The time, as the tables hold it."""
    return (datetime.now(UTC) + timedelta(minutes=minutes_later)).isoformat(timespec="milliseconds")


def as_json(value: object) -> str:
    """The one text that stands for `value`, so that equal values have equal digests."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def stored(value: object) -> str:
    """A frozen dataclass as a column holds it."""
    return json.dumps(to_plain(value), separators=(",", ":"))


def batches(items: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """`items` in pieces that one statement can take."""
    return (items[start : start + size] for start in range(0, len(items), size))


def storable(text: str) -> str:
    """`text` without what some database refuses: NUL, and half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "", text)
