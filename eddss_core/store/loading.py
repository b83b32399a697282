"""Taking claims in. A claim is never stored twice, a changed one gets a new version, and no decision is touched."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sqlalchemy import Row, select

from eddss_core.data.features import claim_ids
from eddss_core.data.layout import Layout, conform
from eddss_core.data.schema import Target
from eddss_core.data.targets import amounts, caps, is_open, off_scale
from eddss_core.errors import EddssError
from eddss_core.progress import Progress, silent
from eddss_core.store import log, tables
from eddss_core.store.blind_checks import is_drawn
from eddss_core.store.market import (
    MAX_NAME,
    SAMPLE,
    SPECIALIST,
    Market,
    Writer,
    current_state,
    reading,
    writing,
)
from eddss_core.store.models import get_model, model_cell
from eddss_core.store.records import records, with_other_columns
from eddss_core.store.scoring import Scores, catch_up, score, write_scores
from eddss_core.store.state import pays, read_layout
from eddss_core.store.tables import CURRENT_VERSION, ONE_CLAIM, as_json, batches, claims, now, versions
from eddss_core.strategy.strategy import Strategy

if TYPE_CHECKING:
    from eddss_core.model.model import Model


@dataclass(frozen=True)
class Loaded:
    ids: list[str]
    """Each row's claim id."""
    new: int
    changed: int

    @property
    def unchanged(self) -> int:
        return len(self.ids) - self.new - self.changed


@dataclass(frozen=True)
class Arrivals:
    """Claims that are checked and scored, so that storing them holds the market's lock only briefly."""

    fields: dict[str, dict[str, Any]]
    rows: dict[str, dict[str, Any]]
    scores: Scores


def load_claims(market: Market, table: pd.DataFrame, source: str = "", progress: Progress = silent) -> Loaded:
    """Store all the claims in `table`, or none. Open ones enter the queue, and follow the rollout stage."""
    if market.name == SAMPLE:
        raise EddssError("The sample holds only synthetic claims. Make a market of their own for these.")
    return take_in(market, table, source, progress)


def take_in(market: Market, table: pd.DataFrame, source: str, progress: Progress = silent) -> Loaded:
    """`load_claims`, into the sample too, where the service can be tried out."""
    with reading(market, SPECIALIST) as db:
        state = current_state(db, market)
        first_layout = read_layout(db, market.name, 1, model_cell(db, market, 1, tables.models.c.digest))
    progress(0.1, "Prescribing for the open claims")
    arrivals = receive(table, get_model(market, state.model_number), state.strategy, first_layout)
    progress(0.6, "Storing the claims")
    with writing(market, SPECIALIST) as writer:
        loaded = write_claims(writer, arrivals, source, state.active)
        overtaken = writer.state.active != state.active
    if overtaken:
        catch_up(market)
    return loaded


def receive(table: pd.DataFrame, model: "Model", strategy: Strategy, first_layout: Layout) -> Arrivals:
    layout, targets = model.layout, model.schema.targets
    table = with_other_columns(table, layout)
    # Where a digest of the features stands in for the id, it must not change with the model's features.
    named = layout.schema.id and table[layout.schema.id].notna().all()
    ids = list(claim_ids(table, layout) if named else claim_ids(conform(table, first_layout), first_layout))
    _check_ids(ids, layout)
    fields = dict(zip(ids, records(table), strict=True))
    outcomes = set(layout.schema.outcomes)
    if not all(map(outcomes.isdisjoint, fields.values())):
        _check_decisions(table, layout, ids)

    waiting = is_open(table, layout.schema)
    terms = {target.column: _terms(table, target) for target in targets}
    at_risk = np.zeros(len(table))
    for target in filter(pays, targets):
        at_risk += np.nan_to_num(amounts(table, target) * target.scale.values[caps(table, target)] / 100)
    texts = [column for column in layout.features if layout.kinds[column] == "category"]
    rows = {}
    for position, (claim_id, record) in enumerate(fields.items()):
        received = record.get(layout.schema.date or "", "")
        words = " ".join([claim_id, received[:10], *(record.get(column, "") for column in texts)])
        rows[claim_id] = {
            "status": tables.OPEN if waiting[position] else tables.HISTORY,
            "received": received,
            "at_risk": float(at_risk[position]),
            "words": tables.storable(words.casefold()),
            "terms": as_json({column: each[position] for column, each in terms.items()}),
        }
    scores: Scores = {}
    for some in batches(np.flatnonzero(waiting).tolist(), 20_000):
        forecast = model.predict(table if len(some) == len(table) else table.iloc[some])
        scores |= score([ids[position] for position in some], forecast, strategy)
    return Arrivals(fields, rows, scores)


def write_claims(writer: Writer, arrivals: Arrivals, source: str, scored_by: dict[str, int]) -> Loaded:
    market, state = writer.market.name, writer.state
    known, features = _known(writer, list(arrivals.rows)), set(state.layout.features)
    grounds = [*features, *state.schema.inputs, state.schema.date]
    decisions = [target.paid or target.column for target in state.schema.targets]
    new: list[dict[str, Any]] = []
    changed, texts = [], {}
    for claim_id, row in arrivals.rows.items():
        old, record = known.get(claim_id), arrivals.fields[claim_id]
        if old is None:
            unswayed = state.shown_at is None or "" < row["received"] < state.shown_at[:10]
            row = row | {"market": market, "id": claim_id, "position": state.claims + len(new), "version": 1}
            row |= {"received": row["received"] or now(), "note": "", "learning": 0.0}
            row["before_model"] = row["status"] == tables.HISTORY and unswayed
            row["blind"] = row["status"] == tables.OPEN and is_drawn(state, claim_id)
            new.append(row)
            texts[claim_id] = 1, as_json(record)
            continue
        # A file that leaves out a date, an assessor or a past decision does not erase it.
        before = json.loads(old.fields)
        after = {k: v for k, v in before.items() if k not in features} | record
        # A later export carries the decision that was recorded here, and that is no change to the claim.
        if old.status in tables.RECORDED and _agree(before, after, grounds):
            continue
        if (text := as_json(after)) != old.fields:
            settles = old.status in tables.WAITING and row["status"] == tables.HISTORY
            row = row | {"in_market": market, "claim_id": claim_id, "version": old.version + 1}
            row |= {
                "received": row["received"] or old.received,
                "status": row["status"] if settles else old.status,
            }
            redecided = old.status not in tables.RECORDED and not _agree(before, after, decisions)
            changed.append(row | {"before_model": state.shown_at is None if redecided else old.before_model})
            texts[claim_id] = old.version + 1, text

    if texts:
        body = {"source": source, "new": len(new), "changed": len(changed)}
        body["digest"] = seal_versions((claim_id, *version) for claim_id, version in texts.items())
        entry = writer.log(log.CLAIMS, body, claim=next(iter(texts)) if len(texts) == 1 else "")
        kept = [
            {"market": market, "claim": claim_id, "version": version, "entry": entry, "fields": text}
            for claim_id, (version, text) in texts.items()
        ]
        for statement, rows in (
            (claims.insert(), new),
            (claims.update().where(ONE_CLAIM), changed),
            (versions.insert(), kept),
        ):
            if rows:
                writer.db.execute(statement, rows)
        writer.update(claims=state.claims + len(new))
        write_scores(writer, {id_: each for id_, each in arrivals.scores.items() if id_ in texts}, scored_by)
    return Loaded(list(arrivals.rows), len(new), len(changed))


def seal_versions(loaded: Iterable[tuple[str, int, str]]) -> str:
    """The digest of the versions that one load brought: each is a claim id, its version and its fields."""
    digest = hashlib.sha256()
    for version in sorted(loaded):
        digest.update(as_json(version).encode())
    return digest.hexdigest()


def _agree(one: dict[str, Any], other: dict[str, Any], columns: Iterable[Any]) -> bool:
    return all(one.get(column) == other.get(column) for column in columns)


def _terms(table: pd.DataFrame, target: Target) -> list[dict[str, Any]]:
    """What may be granted on each claim, and the money that it is a share of, where that can be paid."""
    money = amounts(table, target) if pays(target) else np.full(len(table), np.nan)
    return [
        {"cap": cap, "amount": amount if 0 <= amount < np.inf else None}
        for cap, amount in zip(caps(table, target).tolist(), money.tolist(), strict=True)
    ]


def _known(writer: Writer, ids: list[str]) -> dict[str, Row[Any]]:
    columns = claims.c.id, claims.c.version, claims.c.status, claims.c.received, claims.c.before_model
    query = select(*columns, versions.c.fields).join(versions, CURRENT_VERSION)
    query = query.where(claims.c.market == writer.market.name)
    return {
        row.id: row for some in batches(ids) for row in writer.db.execute(query.where(claims.c.id.in_(some)))
    }


def _check_ids(ids: list[str], layout: Layout) -> None:
    seen = set()
    for claim_id in ids:
        if not 0 < len(claim_id) <= MAX_NAME or tables.storable(claim_id) != claim_id:
            problem = f"the id {claim_id[:40]!r} must be text of 1 to {MAX_NAME} characters"
            raise EddssError(problem, column=layout.schema.id)
        if claim_id in seen:
            raise EddssError(f"the id {claim_id!r} stands on several rows", column=layout.schema.id)
        seen.add(claim_id)


def _check_decisions(table: pd.DataFrame, layout: Layout, ids: list[str]) -> None:
    """Refuse what would stop every later retraining."""
    for target in layout.schema.targets:
        odd = off_scale(table, target) | off_scale(table, target, final=True)
        if target.off_scale == "refuse" and odd.any():
            problem = (
                f"the decision on claim {ids[odd.argmax()]!r} is none of {', '.join(target.scale.labels)}"
            )
            raise EddssError(problem, column=target.paid or target.column)
