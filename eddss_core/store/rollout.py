"""Putting a model and a strategy in force, rolling them back, and the market's stage and settings."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, select

from eddss_core.errors import EddssError
from eddss_core.plain import to_plain
from eddss_core.progress import Progress, silent
from eddss_core.store import log, tables
from eddss_core.store.blind_checks import enforce_promise, read_checks
from eddss_core.store.market import (
    SPECIALIST,
    Conflict,
    Market,
    Writer,
    checked_note,
    reading,
    state,
    writing,
)
from eddss_core.store.models import get_model
from eddss_core.store.scoring import automate, catch_up
from eddss_core.store.state import AUTOMATION, SHADOW, STAGES, Promise
from eddss_core.store.strategies import get_strategy
from eddss_core.store.tables import claims, now, snapshots, stored
from eddss_core.strategy.deciding import certificate_for
from eddss_core.strategy.routing import Certified
from eddss_core.strategy.strategy import Strategy

if TYPE_CHECKING:
    from eddss_core.model.model import Model


def activate(
    market: Market,
    *,
    model: int | None = None,
    strategy: int | None = None,
    reason: str = "",
    progress: Progress = silent,
) -> Promise:
    """Put a stored model, a saved strategy or both in force, and return the certificate that was drawn."""
    before = state(market, SPECIALIST)
    pair = {"model": model or before.model_number, "strategy": strategy or before.strategy_number}
    return _activate(market, pair, before.active, {"reason": checked_note(reason)}, progress)


def roll_back(market: Market, reason: str = "", progress: Progress = silent) -> Promise:
    """Return to the model and strategy that were in force before. Each call goes one step further back."""
    with reading(market, SPECIALIST) as db:
        trail = _trail(db, market)
    if len(trail) < 2:
        raise EddssError("Nothing else has been active in this market.")
    return _activate(
        market, trail[-2], trail[-1], {"reason": checked_note(reason), "rollback": True}, progress
    )


def previous(market: Market) -> dict[str, int] | None:
    """The numbers of the `model` and `strategy` that `roll_back` would return to."""
    with reading(market) as db:
        return [None, *_trail(db, market)][-2]


def set_stage(market: Market, stage: str, reason: str = "") -> None:
    """Move the market to one of the `STAGES`. On entering automation, waiting claims that qualify are decided."""
    if stage not in STAGES:
        raise EddssError(f"The stages are {', '.join(STAGES)}.")
    with writing(market, SPECIALIST) as writer:
        if stage == writer.state.stage:
            return
        if stage == AUTOMATION and read_checks(writer.db, market, writer.state).breached:
            raise EddssError(
                "Blind checks show more errors than this model and strategy promised. "
                "Retrain, or activate a stricter strategy, before automating again."
            )
        writer.log(log.STAGE, {"from": writer.state.stage, "stage": stage, "reason": checked_note(reason)})
        writer.update(stage=stage)
        note_first_showing(writer)
        automate(writer)


def change_settings(market: Market, **changes: Any) -> None:
    """Change fields of the market's `Settings`. A new share of blind checks applies to claims that arrive later."""
    with writing(market, SPECIALIST) as writer:
        settings = replace(writer.state.settings, **changes)
        for column in set(changes.get("cleared", ())) - set(writer.state.layout.features):
            raise EddssError("only a feature can be cleared", column=column)
        if settings != writer.state.settings:
            writer.log(log.SETTINGS, to_plain(settings))
            writer.update(settings=stored(settings))


def promise_of(model: "Model", strategy: Strategy) -> Promise:
    """The certificate, drawn from the calibration claims. A strategy that does not fit the model is refused."""
    certificate = certificate_for(model.tuning, model.calibration, strategy)
    # A rule that automates no held-out claim may still automate a new one, which is held to the usual limit.
    return Promise(
        certificate.sentence, certificate.max_error if certificate.holds else Certified().max_error
    )


def log_activation(writer: Writer, details: dict[str, object]) -> None:
    state = writer.state
    writer.log(
        log.ACTIVATION, {**state.active, "name": state.strategy_name, **to_plain(state.promise), **details}
    )


def note_first_showing(writer: Writer) -> None:
    if writer.state.stage != SHADOW and writer.state.shown_at is None:
        writer.update(shown_at=now())


def _activate(
    market: Market,
    pair: dict[str, int],
    expected: dict[str, int],
    details: dict[str, object],
    progress: Progress,
) -> Promise:
    progress(0, "Drawing the certificate")
    model, strategy = get_model(market, pair["model"]), get_strategy(market, pair["strategy"]).strategy
    promise = promise_of(model, strategy)
    with writing(market, SPECIALIST) as writer:
        if writer.state.active != pair:
            if writer.state.active != expected:
                raise Conflict("A colleague has just activated something else. Compare again.")
            writer.update(**pair, promise=stored(promise))
            log_activation(writer, details)
            enforce_promise(writer)
            waiting = select(claims.c.id).where(
                claims.c.market == market.name, claims.c.status.in_(tables.WAITING)
            )
            writer.db.execute(
                snapshots.delete().where(snapshots.c.market == market.name, snapshots.c.claim.in_(waiting))
            )
    catch_up(market, progress)
    return promise


def _trail(db: Connection, market: Market) -> list[dict[str, int]]:
    trail: list[dict[str, int]] = []
    for entry in log.read_entries(db, market, tables.log.c.kind == log.ACTIVATION):
        if entry.body.get("rollback"):
            trail.pop()
        else:
            trail.append({part: entry.body[part] for part in ("model", "strategy")})
    return trail
