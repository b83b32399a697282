"""Keeping each waiting claim's prescription and route current, and taking the automatic decisions."""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Row, or_, select

from eddss_core.data.scale import Level
from eddss_core.data.schema import Schema
from eddss_core.model.forecast import Forecast
from eddss_core.progress import Progress, silent
from eddss_core.store import log, tables
from eddss_core.store.claims import read_claims
from eddss_core.store.market import SYSTEM, Market, Writer, current_state, reading, writing
from eddss_core.store.models import get_model
from eddss_core.store.records import records
from eddss_core.store.state import AUTOMATION, is_current
from eddss_core.store.tables import ONE_CLAIM, as_json, batches, claims, now
from eddss_core.strategy.doubt import decomposed
from eddss_core.strategy.prescribing import prescribe
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.measures import polarised

Scores = dict[str, dict[str, Any]]
"""For each claim id, what `write_scores` stores."""


def score(ids: Sequence[str], forecast: Forecast, strategy: Strategy) -> Scores:
    """The scores of the claims in `forecast`. It runs outside any transaction."""
    decisions = prescribe(forecast, strategy).iloc[:, 1:]
    split = np.any([polarised(target.proba) for target in forecast.targets.values()], axis=0)
    typical = _learning(forecast.tuning or forecast)
    return {
        claim_id: {
            "route": decision["route"],
            "polarised": bool(is_split),
            "prescription": as_json(decision),
            "learning": float(learning),
            # A blind check stands in the queue where some other claim would, so its place says nothing.
            "decoy": float(typical[zlib.crc32(claim_id.encode()) % len(typical)]),
        }
        for claim_id, decision, is_split, learning in zip(
            ids, records(decisions), split, _learning(forecast), strict=True
        )
    }


def _learning(forecast: Forecast) -> np.ndarray:
    """What a decision would teach the model: the epistemic uncertainty, summed over the targets."""
    return np.sum([decomposed(target)[2] for target in forecast.targets.values()], axis=0)


def write_scores(writer: Writer, scores: Scores, active: Mapping[str, int]) -> None:
    """Store `scores`, which the pair `active` gave, and decide those claims that may be automatic."""
    rows = []
    for some in batches(list(scores)):
        waiting = select(claims.c.id, claims.c.blind, claims.c.status).where(
            claims.c.market == writer.market.name, claims.c.id.in_(some)
        )
        for claim_id, blind, status in writer.db.execute(waiting):
            row = {**scores[claim_id], **active, "in_market": writer.market.name, "claim_id": claim_id}
            decoy = row.pop("decoy")
            if status in tables.WAITING:
                rows.append(row | {"learning": decoy} if blind else row)
    if rows:
        writer.db.execute(claims.update().where(ONE_CLAIM), rows)
    for some in batches(list(scores)):
        automate(writer, claims.c.id.in_(some))


def automate(writer: Writer, *conditions: ColumnElement[bool]) -> None:
    """In the automation stage, decide the claims that are routed so and that no person has touched."""
    state = writer.state
    if state.stage != AUTOMATION:
        return
    untouched = select(claims).where(
        claims.c.market == writer.market.name,
        # Written so that no database prefers the index on the status to the claims' ids.
        claims.c.status.concat("") == tables.OPEN,
        claims.c.route == "automatic",
        is_current(state),
        ~claims.c.blind,
        claims.c.first.is_(None),
        claims.c.note == "",
        or_(claims.c.reserved_until.is_(None), claims.c.reserved_until < now()),
        *conditions,
    )
    decided = []
    for row in sorted(writer.db.execute(untouched), key=lambda row: row.position):
        body = decision_body(row, state.schema, prescribed_levels(row, state.schema))
        body["reason"] = json.loads(row.prescription).get("reason", "")
        number = writer.log(log.AUTOMATIC, body, claim=row.id, who=SYSTEM)
        decided.append({"in_market": row.market, "claim_id": row.id, "decision": number})
    if decided:
        writer.db.execute(claims.update().where(ONE_CLAIM).values(status=tables.AUTOMATIC), decided)


def catch_up(market: Market, progress: Progress = silent) -> None:
    """Score the waiting claims that another model or strategy scored last. It is quick where there are none."""
    while True:
        with reading(market) as db:
            state = current_state(db, market)
            stale = claims.c.market == market.name, claims.c.status.in_(tables.WAITING), ~is_current(state)
            versions = dict(db.execute(select(claims.c.id, claims.c.version).where(*stale)).all())
        if not versions:
            return
        model = get_model(market, state.model_number)
        for done, some in enumerate(pieces := list(batches(list(versions)))):
            progress(done / len(pieces), "Prescribing for the open claims")
            with reading(market) as db:
                table = read_claims(db, market, state.layout, claims.c.id.in_(some))
            scores = score(list(table.index), model.predict(table), state.strategy)
            with writing(market) as writer:
                if writer.state.active != state.active:
                    break
                now_at = select(claims.c.id, claims.c.version).where(stale[0], claims.c.id.in_(some))
                same = [id_ for id_, version in writer.db.execute(now_at) if version == versions[id_]]
                write_scores(writer, {id_: scores[id_] for id_ in same}, state.active)


def prescribed_levels(row: Row[Any], schema: Schema) -> dict[str, Level]:
    prescription = json.loads(row.prescription)
    return {target.column: prescription[f"{target.column}_prescribed"] for target in schema.targets}


def decision_body(row: Row[Any], schema: Schema, levels: Mapping[str, Level]) -> dict[str, Any]:
    """What the log keeps about granting `levels` on a claim, whose prescription no person has seen."""
    amounts = {column: terms["amount"] for column, terms in json.loads(row.terms).items()}
    return {
        "levels": dict(levels),
        "payouts": {
            column: round(amount * float(levels[column]) / 100, 2)
            for column, amount in amounts.items()
            if amount is not None
        },
        "version": row.version,
        "model": row.model,
        "strategy": row.strategy,
        "prescribed": prescribed_levels(row, schema),
        "route": row.route,
        "seen": False,
    }
