"""Explained claims, computed once and kept, so that showing one needs no model."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection, select

from eddss_core.explanation.snapshot import Snapshot
from eddss_core.plain import from_plain
from eddss_core.store.market import Forbidden, Market, current_state, reading, writing
from eddss_core.store.models import get_model
from eddss_core.store.records import as_table
from eddss_core.store.scoring import catch_up
from eddss_core.store.strategies import get_strategy
from eddss_core.store.tables import AUTOMATIC, WAITING, claims, snapshots, stored, versions

# Whoever wants a snapshot that another thread is computing waits for that one.
_LOCKS = [threading.Lock() for _ in range(64)]
_background = ThreadPoolExecutor(1, thread_name_prefix="eddss-explain")
_HEAD_START_SECONDS = 0.3
"""For the page that asked to reach the browser, before explaining competes for the interpreter."""


@dataclass(frozen=True)
class Key:
    """All that a snapshot depends on. Each part is kept for good, so any snapshot can be made again."""

    claim: str
    version: int
    model: int
    strategy: int


def snapshot(market: Market, key: Key) -> Snapshot:
    """The snapshot, from the store if it is there. The caller has checked that the user may see it."""
    with _LOCKS[hash(key) % len(_LOCKS)]:
        with reading(market) as db:
            content = _kept(db, market, key)
        return as_snapshot(content or _compute(market, key))


def as_snapshot(content: str) -> Snapshot:
    return from_plain(Snapshot, json.loads(content))


def prepare(market: Market, ids: Sequence[str]) -> None:
    """Make sure that these claims are explained: automatic ones as they were decided, waiting ones as of now."""
    columns = claims.c.id, claims.c.version, claims.c.model, claims.c.strategy, claims.c.status
    for claim_id in ids:
        if not threading.main_thread().is_alive():
            return
        with reading(market) as db:
            active = current_state(db, market).active
            row = db.execute(select(*columns).filter_by(market=market.name, id=claim_id)).one()
        scored_by = {"model": row.model, "strategy": row.strategy}
        if row.status in WAITING and scored_by != active:
            catch_up(market)  # An activation is under way, or was cut short.
        if row.status in (*WAITING, AUTOMATIC):
            snapshot(market, Key(row.id, row.version, **(scored_by if row.status == AUTOMATIC else active)))


def prepare_later(market: Market, ids: Sequence[str]) -> Future[None]:
    """`prepare` in the background. What a stopping process leaves undone is computed when it is asked for."""

    def work() -> None:
        time.sleep(_HEAD_START_SECONDS)
        try:
            prepare(market, ids)
        except Forbidden:
            return  # The user has lost their role since, so there is nobody to prepare for.
        except Exception:
            logging.getLogger(__name__).exception("Claims could not be explained ahead of time")

    return _background.submit(work)


def _kept(db: Connection, market: Market, key: Key) -> str | None:
    return db.scalar(select(snapshots.c.content).filter_by(market=market.name, **asdict(key)))


def _compute(market: Market, key: Key) -> str:
    from eddss_core.explanation import capturing

    model, strategy = get_model(market, key.model), get_strategy(market, key.strategy).strategy
    with reading(market) as db:
        wanted = select(versions.c.fields).filter_by(market=market.name, claim=key.claim, version=key.version)
        claim = as_table(map(json.loads, db.scalars(wanted)), model.layout)
    content = stored(replace(capturing.snapshots(model, claim, strategy)[0], claim_id=key.claim))
    with writing(market) as writer:
        if kept := _kept(writer.db, market, key):  # Another process was first.
            return kept
        writer.db.execute(snapshots.insert(), {"market": market.name, **asdict(key), "content": content})
    return content
