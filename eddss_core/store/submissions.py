"""What another system does with a market: submit claims, and ask where they stand.

It is told no more than an assessor would see, so a blind check or a market in shadow gives no prescription.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import select

from eddss_core.data.spelling import header_key
from eddss_core.errors import EddssError
from eddss_core.store import tables
from eddss_core.store.loading import take_in
from eddss_core.store.log import Entry, read_entries
from eddss_core.store.market import Market, NotFound, current_state, reading, state
from eddss_core.store.queue import has_prescription
from eddss_core.store.tables import batches, claims


@dataclass(frozen=True)
class Standing:
    id: str
    version: int
    status: str
    prescription: dict[str, Any] | None
    """The claim's row of the decisions table, without empty cells. None while it is hidden."""
    decision: Entry | None


def submit(market: Market, table: pd.DataFrame) -> list[Standing]:
    """Store open claims, and tell where each stands. Submitting a claim again changes nothing."""
    schema = state(market).schema
    if schema.id is None:
        raise EddssError(
            "The claims of this market have no id, so a new one could not be told from an earlier one. "
            "Submit to a market that has an id column."
        )
    outcomes = set(map(header_key, schema.outcomes))
    for column in table.columns:
        if header_key(column) in outcomes and not table[column].array.isna().all():
            raise EddssError("a submitted claim cannot bring its own decision", column=column)
    return standings(market, take_in(market, table, "submitted").ids)


def standings(market: Market, ids: Sequence[str]) -> list[Standing]:
    """Where each claim stands, in the order of `ids`."""
    found = {}
    with reading(market) as db:
        known = has_prescription(current_state(db, market)).label("known")
        query = select(
            claims.c.id, claims.c.version, claims.c.status, claims.c.prescription, claims.c.decision, known
        )
        for some in batches([tables.storable(claim_id) for claim_id in ids]):
            rows = db.execute(query.where(claims.c.market == market.name, claims.c.id.in_(some))).all()
            numbers = [row.decision for row in rows if row.decision]
            entries = read_entries(db, market, tables.log.c.number.in_(numbers)) if numbers else []
            decisions = {entry.claim: entry for entry in entries}
            for row in rows:
                prescription = json.loads(row.prescription) if row.known else None
                found[row.id] = Standing(row.id, row.version, row.status, prescription, decisions.get(row.id))
    for claim_id in set(ids) - set(found):
        raise NotFound(f"There is no claim {claim_id[:80]!r}.")
    return [found[claim_id] for claim_id in ids]
