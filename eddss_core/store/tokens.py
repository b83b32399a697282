"""Tokens of the HTTP service. Each opens one market to one system, and only its digest is kept."""

import hashlib
import secrets

import pandas as pd
from sqlalchemy import bindparam, exists, select

from eddss_core.store import log, tables
from eddss_core.store.access import require_owner
from eddss_core.store.market import Conflict, Market, NotFound, User, checked_name, reading, writing
from eddss_core.store.tables import CURRENT_VERSION, claims, now, snapshots, tokens, versions
from eddss_core.store.workspace import Workspace

_HOLDER = select(tokens.c.market, tokens.c.name).where(tokens.c.digest == bindparam("digest"))


def issue_token(market: Market, name: str) -> str:
    """A new token for the system `name`. It cannot be shown again."""
    require_owner(market.user)
    name, token = checked_name(name, "the system a name"), f"eddss_{secrets.token_urlsafe(32)}"
    _acting(market.workspace, market.name, name)  # The name must fit in the log.
    with writing(market) as writer:
        row = {"market": market.name, "name": name}
        if writer.db.execute(select(tokens).filter_by(**row)).first():
            raise Conflict(f'"{name}" has a token already. Revoke it, or choose another name.')
        writer.db.execute(tokens.insert(), {**row, "digest": _digest(token), "at": now()})
        writer.log(log.TOKEN, {"name": name, "granted": True})
    return token


def revoke_token(market: Market, name: str) -> None:
    """Shut the system out, from its next request on."""
    require_owner(market.user)
    name = checked_name(name, "the system's name")
    with writing(market) as writer:
        if not writer.db.execute(tokens.delete().filter_by(market=market.name, name=name)).rowcount:
            raise NotFound(f'"{name}" has no token for the market "{market.name}".')
        writer.log(log.TOKEN, {"name": name, "granted": False})


def list_tokens(workspace: Workspace, by: User) -> pd.DataFrame:
    """Which systems have a token, with the columns `market`, `name` and `at`."""
    require_owner(by)
    with workspace.reading() as db:
        rows = db.execute(select(tokens.c.market, tokens.c.name, tokens.c.at))
        return pd.DataFrame(sorted(rows), columns=list(rows.keys()))


def market_of(workspace: Workspace, token: str) -> Market | None:
    """The market that `token` opens, with the token's system as its user."""
    with workspace.reading() as db:
        row = db.execute(_HOLDER, {"digest": _digest(token)}).first()
    return _acting(workspace, row.market, row.name) if row else None


def served_markets(workspace: Workspace) -> list[Market]:
    """A market for each token, as `market_of` gives it."""
    with workspace.reading() as db:
        return [_acting(workspace, row.market, row.name) for row in db.execute(select(tokens))]


def unexplained(market: Market) -> list[str]:
    """The ids of the claims that the user submitted and that have no explanation yet, oldest first."""
    entries = tables.log.c
    explained = exists().where(
        snapshots.c.market == claims.c.market,
        snapshots.c.claim == claims.c.id,
        snapshots.c.version == claims.c.version,
    )
    query = (
        select(claims.c.id)
        .join(versions, CURRENT_VERSION)
        .join(tables.log, (entries.market == versions.c.market) & (entries.number == versions.c.entry))
        .where(claims.c.market == market.name, entries.who == market.user.name, ~explained)
    )
    with reading(market) as db:
        return list(db.scalars(query.order_by(claims.c.position)))


def _acting(workspace: Workspace, market: str, name: str) -> Market:
    return Market(workspace, market, User(f"{name} (service)"))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
