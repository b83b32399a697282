"""A market's named strategies. Saving under a name again adds a version; none is ever changed."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from eddss_core.plain import to_plain
from eddss_core.store import log
from eddss_core.store.market import SPECIALIST, Market, NotFound, Writer, checked_name, reading, writing
from eddss_core.store.state import parse
from eddss_core.store.tables import now, stored, strategies
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True)
class SavedStrategy:
    number: int
    name: str
    strategy: Strategy
    who: str
    at: str


def save_strategy(market: Market, name: str, strategy: Strategy) -> int:
    """Keep `strategy` under `name`, without activating it, and return its number."""
    name = checked_name(name, "the strategy a name")
    with writing(market, SPECIALIST) as writer:
        saved = _all(writer.db, market)
        newest = {version.name: version for version in saved}.get(name)
        if newest and stored(newest.strategy) == stored(strategy):
            return newest.number
        insert_strategy(writer.db, market, len(saved) + 1, name, strategy)
        log_strategy(writer, len(saved) + 1, name, strategy)
        return len(saved) + 1


def list_strategies(market: Market) -> list[SavedStrategy]:
    """The newest version under each name, newest first."""
    with reading(market) as db:
        newest = {version.name: version for version in _all(db, market)}
    return sorted(newest.values(), key=lambda version: -version.number)


def get_strategy(market: Market, number: int) -> SavedStrategy:
    with reading(market) as db:
        for version in _all(db, market):
            if version.number == number:
                return version
    raise NotFound(f"There is no strategy {number}.")


def insert_strategy(db: Connection, market: Market, number: int, name: str, strategy: Strategy) -> None:
    row = {"market": market.name, "number": number, "at": now(), "who": market.user.name}
    db.execute(strategies.insert(), {**row, "name": name, "content": stored(strategy)})


def log_strategy(writer: Writer, number: int, name: str, strategy: Strategy) -> None:
    writer.log(log.STRATEGY, {"strategy": number, "name": name, "content": to_plain(strategy)})


def _all(db: Connection, market: Market) -> list[SavedStrategy]:
    rows = db.execute(
        select(strategies).where(strategies.c.market == market.name).order_by(strategies.c.number)
    )
    return [
        SavedStrategy(row.number, row.name, parse(Strategy, row.content), row.who, row.at) for row in rows
    ]
