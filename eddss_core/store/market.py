"""A market as one user sees it. Every read and write goes through `reading` or `writing`, which check roles."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, select

from eddss_core.errors import EddssError
from eddss_core.store import tables
from eddss_core.store.state import State, read_state
from eddss_core.store.tables import as_json, grants, markets
from eddss_core.store.workspace import Workspace

ASSESSOR, SPECIALIST, AUDITOR = ROLES = ("assessor", "specialist", "auditor")
OVERSEERS = (SPECIALIST, AUDITOR)
EVERY_MARKET = "*"
SAMPLE = "Sample (synthetic)"
SYSTEM = "EDDSS"
"""Who the log names where no person acted."""
MAX_NAME, MAX_NOTE = 200, 5000
_LOCK = select(markets.c.name).where(markets.c.name == bindparam("market")).with_for_update(key_share=True)


class Forbidden(EddssError):
    """The user lacks the role."""


class NotFound(EddssError):
    """There is no such market, claim, model, strategy or log entry."""


class Conflict(EddssError):
    """Somebody else was first, or the claim has changed. Nothing was written."""


@dataclass(frozen=True)
class User:
    """Who is acting. A signed-in user has the roles granted to them; a local one owns the workspace and has all."""

    name: str
    signed_in: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", checked_name(self.name, "your name"))


@dataclass(frozen=True)
class Market:
    """A handle that costs nothing to make, and holds no state."""

    workspace: Workspace
    name: str
    user: User

    def __post_init__(self) -> None:
        if not self.name.isprintable():
            raise NotFound(f"There is no market {self.name[:80]!r}.")


@dataclass
class Writer:
    """A transaction that holds its market's lock, so `state` stays true until it ends."""

    market: Market
    db: Connection
    state: State
    entries: list[dict[str, Any]] = field(default_factory=list)

    def log(self, kind: str, body: object, *, claim: str = "", shown: str = "", who: str = "") -> int:
        """Append an entry to the log, and return its number."""
        entry = {
            "market": self.market.name,
            "number": self.state.entries + len(self.entries) + 1,
            "at": tables.now(),
            "who": who or self.market.user.name,
            "kind": kind,
            "claim": claim,
            "body": as_json(body),
            "shown": shown,
        }
        entry["digest"] = seal(entry, self.entries[-1]["digest"] if self.entries else self.state.head)
        self.entries.append(entry)
        return self.state.entries + len(self.entries)

    def update(self, **values: object) -> None:
        """Change the market's own row, and `state` with it."""
        self.db.execute(markets.update().where(markets.c.name == self.market.name), values)
        self.state = current_state(self.db, self.market)

    def flush(self) -> None:
        """Write the entries so far, so that queries in this transaction find them."""
        if self.entries:
            entries, self.entries = self.entries, []
            self.db.execute(tables.log.insert(), entries)
            self.update(entries=entries[-1]["number"], head=entries[-1]["digest"])


def seal(entry: Any, previous: str) -> str:
    """The digest of a log entry, which also covers all entries before it."""
    parts = [entry[column.name] for column in tables.log.columns if column.name != "digest"]
    return hashlib.sha256(json.dumps([previous, *parts]).encode()).hexdigest()


@contextmanager
def reading(market: Market, *allowed: str) -> Iterator[Connection]:
    """A connection, for a user with one of the `allowed` roles (by default, with any role)."""
    with market.workspace.reading() as db:
        require(db, market, *allowed)
        yield db


@contextmanager
def writing(market: Market, *allowed: str) -> Iterator[Writer]:
    """A `Writer`, for a user with one of the `allowed` roles. A market's writers take turns."""
    with market.workspace.writing() as db:
        require(db, market, *allowed)
        with locked(db, market) as writer:
            yield writer


@contextmanager
def locked(db: Connection, market: Market) -> Iterator[Writer]:
    """A `Writer` within a transaction whose user has been checked."""
    db.execute(_LOCK, {"market": market.name})
    writer = Writer(market, db, current_state(db, market))
    yield writer
    writer.flush()


def require(db: Connection, market: Market, *allowed: str) -> None:
    """Refuse a user who has none of the `allowed` roles."""
    if not held_roles(db, market) & set(allowed or ROLES):
        needed = " or ".join(allowed or ROLES)
        raise Forbidden(f'This needs the role {needed} in the market "{market.name}".')


def held_roles(db: Connection, market: Market) -> frozenset[str]:
    if not market.user.signed_in:
        return frozenset(ROLES)
    mine = grants.c.person == market.user.name.casefold(), grants.c.market.in_([market.name, EVERY_MARKET])
    return frozenset(db.scalars(select(grants.c.role).where(*mine)))


def current_state(db: Connection, market: Market) -> State:
    found = read_state(db, market.name)
    if found is None:
        raise NotFound(f"There is no market {market.name!r}.")
    return found


def roles(market: Market) -> frozenset[str]:
    """The user's roles in the market."""
    with market.workspace.reading() as db:
        return held_roles(db, market)


def state(market: Market, *allowed: str) -> State:
    """The market's stage, settings, layout and active strategy. One query, and no model is loaded."""
    with reading(market, *allowed) as db:
        return current_state(db, market)


def list_markets(workspace: Workspace, user: User) -> list[str]:
    """The names of the markets in which `user` has a role."""
    with workspace.reading() as db:
        names = db.scalars(select(markets.c.name)).all()
        return sorted(name for name in names if held_roles(db, Market(workspace, name, user)))


def checked_name(name: str, what: str) -> str:
    """`name` with single spaces, if it can name something."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise EddssError(f"Give {what}, in at most {MAX_NAME} printable characters.")
    return name


def checked_note(note: str, needed_for: str = "") -> str:
    """`note` as it can be stored. With `needed_for`, it may not be empty."""
    note = tables.storable(note).strip()
    if needed_for and not note:
        raise EddssError(f"Give a reason for {needed_for}.")
    if len(note) > MAX_NOTE:
        raise EddssError(f"A note may have at most {MAX_NOTE:,} characters.")
    return note
