"""Blind checks: drawing them, and holding the automatic claims to their promise."""

import hashlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from eddss_core.data.schema import Schema
from eddss_core.evaluation.martingale import evidence
from eddss_core.store import log, tables
from eddss_core.store.market import OVERSEERS, SYSTEM, Market, Writer, current_state, reading
from eddss_core.store.state import AUTOMATION, SUPPORT, State, parse
from eddss_core.store.tables import strategies
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Checks:
    """The decided blind checks that the active model and strategy would have automated, oldest first."""

    errors: np.ndarray
    evidence: np.ndarray
    """After each check, the evidence that errors are more common than promised. At 1, the promise is breached."""

    @property
    def breached(self) -> bool:
        return bool((self.evidence >= 1).any())


def is_drawn(state: State, claim_id: str) -> bool:
    """Whether an arriving claim is a blind check. The salt keeps a dealer from working it out."""
    digest = hashlib.sha256(f"{state.salt}{claim_id}".encode()).digest()
    return int.from_bytes(digest[:8]) < state.settings.blind_share * 2**64


def blind_checks(market: Market) -> Checks:
    with reading(market, *OVERSEERS) as db:
        return read_checks(db, market, current_state(db, market))


def read_checks(db: Connection, market: Market, state: State) -> Checks:
    """Evidence belongs to a model and a strategy: activating them anew, under any name, does not clear it."""
    saved = db.execute(select(strategies.c.number, strategies.c.content).filter_by(market=market.name))
    same_strategy = {number for number, content in saved if parse(Strategy, content) == state.strategy}
    wrong = [
        differs(entry, state.schema, state.strategy.tolerance)
        for entry in log.read_entries(db, market, tables.log.c.kind == log.BLIND_CHECK)
        if entry.body["route"] == "automatic"
        and entry.body["model"] == state.model_number
        and entry.body["strategy"] in same_strategy
    ]
    errors = np.array(wrong, dtype=bool)
    return Checks(errors, evidence(errors, state.promise.max_error))


def differs(entry: log.Entry, schema: Schema, tolerance: int) -> bool:
    """Whether a decision is more than `tolerance` steps from its prescription on any target."""
    for target in schema.targets:
        rank = target.scale.levels.index
        if abs(rank(entry.levels[target.column]) - rank(entry.body["prescribed"][target.column])) > tolerance:
            return True
    return False


def enforce_promise(writer: Writer) -> None:
    """Drop the market back to decision support if it automates under a breached promise."""
    if writer.state.stage != AUTOMATION:
        return
    writer.flush()
    checks = read_checks(writer.db, writer.market, writer.state)
    if checks.breached:
        reason = (
            f"{checks.errors.sum():,} of {len(checks.errors):,} blind checks differ from the prescription: "
            "more than was promised for automatic decisions."
        )
        writer.log(log.STAGE, {"from": AUTOMATION, "stage": SUPPORT, "reason": reason}, who=SYSTEM)
        writer.update(stage=SUPPORT)
