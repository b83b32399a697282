"""Disputed history: past decisions that the model finds implausible, and specialists' rulings on them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sqlalchemy import Connection, exists

from eddss_core.data.scale import Level
from eddss_core.data.schema import Target
from eddss_core.errors import EddssError
from eddss_core.store import log, tables
from eddss_core.store.cases import caps_of, claim_row
from eddss_core.store.claims import fitted_claims
from eddss_core.store.deciding import checked_levels
from eddss_core.store.market import (
    OVERSEERS,
    SPECIALIST,
    Market,
    checked_note,
    reading,
    state,
    writing,
)
from eddss_core.store.models import model_history

CONFIRMED, CORRECTED, LEFT_OUT = VERDICTS = ("confirmed", "corrected", "left out")


def judged_history(market: Market) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The claims that the active model was fitted on, indexed by id, and what it makes of their decisions.

    That is, for each target, the chances forecast without the claim's own decision, shape (claims, levels).
    """
    now = state(market, *OVERSEERS)
    claims, history = fitted_claims(market, now.model_number)[0], model_history(market, now.model_number)
    return claims, {target.column: chances(history, target).to_numpy(float) for target in now.schema.targets}


def verdicts(market: Market) -> dict[str, str]:
    """The verdict that counts, for each claim that has a ruling."""
    with reading(market, *OVERSEERS) as db:
        return {claim_id: ruling.body["verdict"] for claim_id, ruling in read_rulings(db, market).items()}


def chances(history: pd.DataFrame, target: Target) -> pd.DataFrame:
    """One target's columns of a model's history, in the order of its levels."""
    return history[[f"{target.column}:{rank}" for rank in range(len(target.scale))]]


def rule(
    market: Market,
    ids: Sequence[str],
    verdict: str,
    levels: Mapping[str, Level] | None = None,
    reason: str = "",
) -> None:
    """Rule on past decisions: one of `VERDICTS`, with `levels` to correct them to. The newest ruling counts.

    A ruling changes what the next model learns. It changes no payment, and no held-out claim.
    """
    if verdict not in VERDICTS or (verdict == CORRECTED) != (levels is not None):
        raise EddssError("A decision is confirmed, left out, or corrected to a level for each target.")
    reason = checked_note(reason, "" if verdict == CONFIRMED else "the ruling")
    with writing(market, SPECIALIST) as writer:
        earlier = read_rulings(writer.db, market)
        for claim_id in dict.fromkeys(ids):
            row = claim_row(writer.db, market, writer.state, claim_id)
            if row.status not in (tables.HISTORY, tables.DECIDED):
                raise EddssError(f"No person has decided claim {claim_id}.")
            body: dict[str, object] = {"verdict": verdict, "reason": reason}
            if levels is not None:
                body["levels"] = checked_levels(writer.state.schema, caps_of(row), levels)
            if claim_id not in earlier or earlier[claim_id].body != body:
                writer.log(log.RULING, body, claim=claim_id)


def read_rulings(db: Connection, market: Market) -> dict[str, log.Entry]:
    """The ruling that counts, for each claim that has one. A ruling on a decision ends with that decision."""
    entries, claims = tables.log.c, tables.claims.c
    replaced = exists().where(
        claims.market == entries.market, claims.id == entries.claim, claims.decision > entries.number
    )
    return {
        entry.claim: entry for entry in log.read_entries(db, market, entries.kind == log.RULING, ~replaced)
    }
