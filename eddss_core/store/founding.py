"""Making a market, all at once: no process ever sees one without its claims, model and strategy."""

import secrets
import threading
from contextlib import suppress

import pandas as pd
from sqlalchemy import Connection, select

from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from eddss_core.model.training import Training
from eddss_core.plain import to_plain
from eddss_core.progress import Progress, silent
from eddss_core.store import log
from eddss_core.store.loading import receive, write_claims
from eddss_core.store.market import (
    EVERY_MARKET,
    SAMPLE,
    SPECIALIST,
    SYSTEM,
    Conflict,
    Market,
    User,
    Writer,
    checked_name,
    current_state,
    reading,
)
from eddss_core.store.models import model_row
from eddss_core.store.rollout import log_activation, note_first_showing, promise_of
from eddss_core.store.state import SHADOW, SUPPORT, Settings
from eddss_core.store.strategies import insert_strategy, log_strategy
from eddss_core.store.tables import grants, markets, models, stored
from eddss_core.store.training import fit_candidate
from eddss_core.store.workspace import Workspace, take_turns
from eddss_core.strategy.strategy import Strategy

_SAMPLE_SETTINGS = Settings(
    cleared=(
        "vehicle_age_months",
        "odometer_km",
        "regular_service",
        "goodwill_plan",
        "request_timing",
        "assembly",
    )
)
_sample_lock = threading.Lock()


def create_market(
    workspace: Workspace,
    user: User,
    name: str,
    claims: pd.DataFrame,
    schema: Schema,
    *,
    source: str = "",
    stage: str = SUPPORT,
    training: Training | None = None,
    salt: str = "",
    progress: Progress = silent,
) -> Market:
    """A market with `claims`, a model fitted on them and the default strategy.

    `source` names their file. A `salt` makes the draw of blind checks repeatable; by default it is a secret.
    """
    market = Market(workspace, checked_name(name, "the market a name"), user)
    if workspace.is_demo:
        raise EddssError("The demo holds only the sample.")
    if market.name in (SAMPLE, EVERY_MARKET) or stage not in (SHADOW, SUPPORT):
        raise EddssError("A market needs a name of its own, and starts in shadow or in decision support.")
    with reading(market, SPECIALIST) as db:
        _refuse_twin(db, market)
    first = {"stage": stage, "settings": stored(Settings()), "salt": salt or secrets.token_hex(16)}
    _found(market, claims, schema, training or Training(), source, first, progress)
    return market


def sample_market(workspace: Workspace, user: User, progress: Progress = silent) -> Market:
    """The synthetic market. The first call sets it up, and calls that come meanwhile wait for that one."""
    owner = Market(workspace, SAMPLE, User(SYSTEM))
    if not _has_sample(workspace):
        progress(0, "Setting up the sample")
        with _sample_lock, suppress(Conflict):  # Another process may finish first.
            if not _has_sample(workspace):
                from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims

                first = {"stage": SUPPORT, "settings": stored(_SAMPLE_SETTINGS), "salt": SAMPLE}
                _found(owner, sample_claims(), SAMPLE_SCHEMA, Training(), "synthetic claims", first, progress)
    return Market(workspace, SAMPLE, user)


def _found(
    market: Market,
    claims: pd.DataFrame,
    schema: Schema,
    training: Training,
    source: str,
    first: dict[str, str],
    progress: Progress,
) -> None:
    candidate = fit_candidate(
        claims, schema, training=training, progress=lambda share, step: progress(0.85 * share, step)
    )
    progress(0.85, "Storing the claims")
    model, strategy, active = candidate.model, Strategy(), {"model": 1, "strategy": 1}
    arrivals, row = (
        receive(claims, model, strategy, model.layout),
        model_row(market, candidate, "The first model"),
    )
    start = {
        "name": market.name,
        "promise": stored(promise_of(model, strategy)),
        "claims": 0,
        "entries": 0,
        "head": "",
    }
    with market.workspace.writing() as db:
        take_turns(db)
        _refuse_twin(db, market)
        db.execute(markets.insert(), {**start, **first, **active})
        db.execute(models.insert(), {**row, "number": 1})
        insert_strategy(db, market, 1, "Default", strategy)
        writer = Writer(market, db, current_state(db, market))
        writer.log(log.STAGE, {"stage": first["stage"]})
        writer.log(log.SETTINGS, to_plain(writer.state.settings))
        for grant in db.execute(select(grants).where(grants.c.market.in_([market.name, EVERY_MARKET]))).all():
            writer.log(log.ROLE, {**grant._asdict(), "granted": True}, who=SYSTEM)
        write_claims(writer, arrivals, source, active)
        writer.log(log.MODEL, {"model": 1, "digest": row["digest"], "reason": row["note"]})
        log_strategy(writer, 1, "Default", strategy)
        log_activation(writer, {})
        note_first_showing(writer)
        writer.flush()


def _has_sample(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        return _exists(db, SAMPLE)


def _exists(db: Connection, name: str) -> bool:
    return db.scalar(select(markets.c.name).filter_by(name=name)) is not None


def _refuse_twin(db: Connection, market: Market) -> None:
    if _exists(db, market.name):
        raise Conflict(
            f'There is a market "{market.name}" already. Add the claims to it, or choose another name.'
        )
