"""What several of the store's tests do."""

import json

from sqlalchemy import select

from eddss_core.store import log, tables


def both(level):
    return {"parts_granted": level, "labor_granted": level}


def other_than(levels):
    """Levels that differ from `levels`, and that every request allows."""
    return both(10 if levels != both(10) else 0)


def peek(market, claim_id):
    """The stored prescription, hidden or not."""
    with market.workspace.reading() as db:
        said = json.loads(db.scalar(select(tables.claims.c.prescription).filter_by(id=claim_id)))
    return {column: said[f"{column}_prescribed"] for column in both(0)}


def kinds(market, claim_id):
    """What the log holds about a claim, oldest first."""
    return [entry.kind for entry in reversed(log.search_log(market, limit=None)) if entry.claim == claim_id]
