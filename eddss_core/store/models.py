"""A market's models. None is ever changed or removed, and a process holds one copy of each that it uses."""

import hashlib
import io
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from sqlalchemy import Column, Connection, func, select

from eddss_core.data.layout import Layout
from eddss_core.errors import EddssError
from eddss_core.store import log
from eddss_core.store.market import (
    SPECIALIST,
    Market,
    NotFound,
    checked_note,
    current_state,
    reading,
    writing,
)
from eddss_core.store.tables import models, now, stored

if TYPE_CHECKING:
    from eddss_core.model.model import Model

_KEPT = 8
_cache: "OrderedDict[str, Model]" = OrderedDict()
_cache_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model that was fitted on a market's claims, and is not stored yet."""

    model: "Model"
    history: pd.DataFrame
    """Indexed by claim id: the claim's `part` of the split, and under `T:rank` the chance of each level of target
    T, forecast without the claim's own decision. Held-out claims stand in the order of the model's forecasts."""


@dataclass(frozen=True)
class SavedModel:
    number: int
    who: str
    at: str
    note: str


def get_model(market: Market, number: int | None = None) -> "Model":
    """The model with that number, by default the active one. All tabs and requests get the same object."""
    with reading(market) as db:
        number = number or current_state(db, market).model_number
        digest = model_cell(db, market, number, models.c.digest)
        with _cache_lock:
            if digest not in _cache:
                from eddss_core.model.saving import from_bytes

                _cache[digest] = from_bytes(model_cell(db, market, number, models.c.content))
            _cache.move_to_end(digest)
            if len(_cache) > _KEPT:
                _cache.popitem(last=False)
            return _cache[digest]


def list_models(market: Market) -> list[SavedModel]:
    """The market's models, newest first."""
    described = select(models.c.number, models.c.who, models.c.at, models.c.note).filter_by(
        market=market.name
    )
    with reading(market) as db:
        return [SavedModel(*row) for row in db.execute(described.order_by(models.c.number.desc()))]


def model_history(market: Market, number: int | None = None) -> pd.DataFrame:
    """The `Candidate.history` of a stored model, by default the active one."""
    with reading(market) as db:
        content = model_cell(db, market, number or current_state(db, market).model_number, models.c.history)
    return pd.read_parquet(io.BytesIO(content))


def add_model(market: Market, candidate: Candidate, note: str = "") -> int:
    """Store a model without activating it, and return its number. The same model keeps its number."""
    row = model_row(market, candidate, note)
    with writing(market, SPECIALIST) as writer:
        if _essence(candidate.model.layout) != _essence(writer.state.layout):
            raise EddssError("A market keeps its id, date and targets. For other ones, make a new market.")
        own = models.c.market == market.name
        if known := writer.db.scalar(select(models.c.number).where(own, models.c.digest == row["digest"])):
            return known
        number = writer.db.execute(select(func.count()).where(own)).scalar_one() + 1
        writer.db.execute(models.insert(), {**row, "number": number})
        writer.log(log.MODEL, {"model": number, "digest": row["digest"], "reason": row["note"]})
        return number


def model_row(market: Market, candidate: Candidate, note: str) -> dict[str, Any]:
    from eddss_core.model.saving import to_bytes

    content = to_bytes(candidate.model)
    return {
        "market": market.name,
        "at": now(),
        "who": market.user.name,
        "note": checked_note(note),
        "digest": hashlib.sha256(content).hexdigest(),
        "layout": stored(candidate.model.layout),
        "history": candidate.history.to_parquet(),
        "content": content,
    }


def model_cell(db: Connection, market: Market, number: int, column: Column[Any]) -> Any:
    cell = db.scalar(select(column).where(models.c.market == market.name, models.c.number == number))
    if cell is None:
        raise NotFound(f"There is no model {number}.")
    return cell


def _essence(layout: Layout) -> object:
    """What recorded decisions and the queue depend on."""
    schema = layout.schema
    return (
        schema.id,
        schema.date,
        [(t.column, t.levels, t.requested, t.amount, t.paid) for t in schema.targets],
    )
