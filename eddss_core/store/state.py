"""What is in force in a market."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, false, select

from eddss_core.data.layout import Layout
from eddss_core.data.schema import Schema, Target
from eddss_core.errors import EddssError
from eddss_core.plain import from_plain
from eddss_core.store.tables import WAITING, claims, markets, models, strategies
from eddss_core.strategy.strategy import Strategy

SHADOW, SUPPORT, AUTOMATION = STAGES = ("shadow", "decision support", "automation")


@dataclass(frozen=True)
class Settings:
    """How a market's assessors work."""

    decide_first: bool = False
    """Whether every prescription stays hidden until the assessor has entered a decision."""
    blind_share: float = 0.05
    """The share of arriving claims that are drawn as blind checks."""
    reserve_minutes: int = 15
    cleared: tuple[str, ...] = ()
    """The features that a text for the dealer may cite."""

    def __post_init__(self) -> None:
        if not 0.01 <= self.blind_share <= 1:
            raise EddssError("Blind checks must be 1 % to 100 % of the claims.")
        if not 1 <= self.reserve_minutes <= 1440:
            raise EddssError("A reservation must last between a minute and a day.")
        object.__setattr__(self, "cleared", tuple(self.cleared))


@dataclass(frozen=True)
class Promise:
    """The error rate that blind checks hold the automatic claims to, fixed on activation."""

    sentence: str
    max_error: float


@dataclass(frozen=True)
class State:
    """A market at one moment. Models and strategies are numbered from 1 within their market."""

    stage: str
    settings: Settings
    layout: Layout
    model_number: int
    model_digest: str
    """Names the active model everywhere: a good cache key."""
    strategy_number: int
    strategy_name: str
    strategy: Strategy
    promise: Promise
    shown_at: str | None
    """When a prescription could first be seen; None while the market has only been in shadow."""
    claims: int
    entries: int
    head: str
    """The digest of the newest log entry. It changes with every recorded event: a good cache key."""
    salt: str

    @property
    def schema(self) -> Schema:
        return self.layout.schema

    @property
    def active(self) -> dict[str, int]:
        """The active pair, as rows and log entries name it."""
        return {"model": self.model_number, "strategy": self.strategy_number}

    @property
    def hides_all(self) -> bool:
        """Whether assessors decide every claim without seeing its prescription."""
        return self.stage == SHADOW or self.settings.decide_first


_STATE = (
    select(
        markets,
        models.c.digest,
        strategies.c.name.label("strategy_name"),
        strategies.c.content,
    )
    .join(models, (models.c.market == markets.c.name) & (models.c.number == markets.c.model))
    .join(strategies, (strategies.c.market == markets.c.name) & (strategies.c.number == markets.c.strategy))
    .where(markets.c.name == bindparam("market"))
)
_layouts: dict[str, Layout] = {}


def read_state(db: Connection, market: str) -> State | None:
    row = db.execute(_STATE, {"market": market}).first()
    if row is None:
        return None
    return State(
        stage=row.stage,
        settings=parse(Settings, row.settings),
        layout=read_layout(db, market, row.model, row.digest),
        model_number=row.model,
        model_digest=row.digest,
        strategy_number=row.strategy,
        strategy_name=row.strategy_name,
        strategy=parse(Strategy, row.content),
        promise=parse(Promise, row.promise),
        shown_at=row.shown_at,
        claims=row.claims,
        entries=row.entries,
        head=row.head,
        salt=row.salt,
    )


def read_layout(db: Connection, market: str, model: int, digest: str) -> Layout:
    """A model's layout. It lists every category, so a process reads it once."""
    if digest not in _layouts:
        text = db.execute(select(models.c.layout).filter_by(market=market, number=model)).scalar_one()
        _layouts[digest] = from_plain(Layout, json.loads(text))
    return _layouts[digest]


@lru_cache(maxsize=256)
def parse(kind: type, text: str) -> Any:
    """The immutable value that a column's JSON describes, the same object for the same text."""
    return from_plain(kind, json.loads(text))


def is_visible(state: State) -> ColumnElement[bool]:
    """Whether a claim's prescription may be shown."""
    if state.stage == SHADOW:
        return false()
    answered = claims.c.first.is_not(None) | claims.c.status.not_in(WAITING)
    return answered if state.hides_all else answered | ~claims.c.blind


def is_current(state: State) -> ColumnElement[bool]:
    """Whether the active model and strategy scored a claim."""
    return (claims.c.model == state.model_number) & (claims.c.strategy == state.strategy_number)


def pays(target: Target) -> bool:
    """Whether a decision on the target is a payout."""
    return target.amount is not None and target.scale.is_percent
