"""Disputed history: past decisions that the model finds implausible, and specialists' rulings on them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from eddss_core.data.scale import Level
from eddss_core.data.schema import Target
from eddss_core.errors import EddssError
from eddss_core.store import log, tables
from eddss_core.store.cases import caps_of, claim_row
from eddss_core.store.claims import read_decided
from eddss_core.store.deciding import checked_levels
from eddss_core.store.market import (
    OVERSEERS,
    SPECIALIST,
    Market,
    checked_note,
    current_state,
    reading,
    writing,
)
from eddss_core.store.models import model_history

CONFIRMED, CORRECTED, LEFT_OUT = VERDICTS = ("confirmed", "corrected", "left out")


def judged_history(market: Market) -> tuple[pd.DataFrame, dict[str, np.ndarray], pd.Series]:
    """The claims that the active model was fitted on, indexed by id.

    With them come, for each target, the chances forecast without the claim's own decision, shape (claims, levels),
    and each claim's verdict, which is empty where there is no ruling.
    """
    with reading(market, *OVERSEERS) as db:
        state = current_state(db, market)
        claims, rulings = read_decided(db, market, state.layout).claims, read_rulings(db, market)
    history = model_history(market, state.model_number)
    claims = claims[claims.index.isin(history.index)]
    proba = {
        target.column: chances(history, target).reindex(claims.index).to_numpy(float)
        for target in state.schema.targets
    }
    verdicts = pd.Series({id_: ruling.body["verdict"] for id_, ruling in rulings.items()}, dtype=str)
    return claims, proba, verdicts.reindex(claims.index, fill_value="")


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
    """The ruling that counts, for each claim that has one."""
    return {entry.claim: entry for entry in log.read_entries(db, market, tables.log.c.kind == log.RULING)}
