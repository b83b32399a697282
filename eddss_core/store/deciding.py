"""What assessors record: decisions, corrections, parking and feedback. Doing any of it twice records it once."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row

from eddss_core.data.scale import Level
from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from eddss_core.store import log, tables
from eddss_core.store.blind_checks import enforce_promise
from eddss_core.store.cases import Case, claim_row
from eddss_core.store.log import Entry, read_entries, read_entry
from eddss_core.store.market import (
    ASSESSOR,
    SPECIALIST,
    Conflict,
    Market,
    Writer,
    checked_note,
    require,
    writing,
)
from eddss_core.store.queue import RELEASED
from eddss_core.store.scoring import decision_body
from eddss_core.store.state import SHADOW
from eddss_core.store.tables import claims, stored

QUESTIONS = {
    "trust": "The explanation raised my trust",
    "follow": "I would follow it",
    "time": "It saved me time",
}


def decide(market: Market, case: Case, levels: Mapping[str, Level], reason: str = "") -> bool:
    """Record the user's decision, a level for each target, and return whether it is final.

    It is not final where the prescription was hidden and differs. Open the claim again: it now shows the
    explanation, and the next call keeps or revises the decision. Overriding a shown prescription needs a reason.
    """
    levels, reason = checked_levels(case.layout.schema, case.caps, levels), checked_note(reason)
    with writing(market, ASSESSOR, SPECIALIST) as writer:
        row = _unchanged(writer, case)
        hidden = case.snapshot is None and case.first is None
        if earlier := (row.first if hidden else None) or row.decision:
            _same_or_conflict(writer, earlier, levels)
            return row.decision is not None
        if row.status == tables.HISTORY:
            raise Conflict("This claim came with its decision.")
        require(writer.db, market, deciding_role(row.status))

        body = _body(writer, row, case, levels, reason)
        agrees = levels == body["prescribed"]
        if hidden:
            kind = log.BLIND_CHECK if row.blind else log.FIRST
            _change(writer, case, first=writer.log(kind, body, claim=case.id))
            if row.blind and not agrees:
                enforce_promise(writer)
            if not agrees and writer.state.stage != SHADOW:
                return False
        elif case.snapshot and not agrees and not (case.first and case.first.levels == levels):
            checked_note(reason, "overriding the prescription")
        _record(writer, case, log.DECISION, body, before_model=writer.state.shown_at is None)
        return True


def deciding_role(status: str) -> str:
    """The role that it takes to decide a waiting claim."""
    return SPECIALIST if status == tables.ESCALATED else ASSESSOR


def correct(market: Market, case: Case, levels: Mapping[str, Level], reason: str) -> None:
    """Replace the standing decision by a new entry. A colleague's decision takes a specialist."""
    levels, reason = (
        checked_levels(case.layout.schema, case.caps, levels),
        checked_note(reason, "the correction"),
    )
    if case.decision is None:
        raise EddssError("This claim has no recorded decision to correct.")
    own = case.decision.who == market.user.name or case.decision.kind == log.AUTOMATIC
    with writing(market, *([ASSESSOR, SPECIALIST] if own else [SPECIALIST])) as writer:
        row = _unchanged(writer, case)
        if row.decision != case.decision.number:
            return _same_or_conflict(writer, row.decision, levels)
        if levels == case.decision.levels and not case.changed_since:
            raise EddssError("That is the decision that stands already.")
        body = _body(writer, row, case, levels, reason) | {"corrects": row.decision}
        _record(writer, case, log.CORRECTION, body, before_model=False)
    return None


def park(market: Market, case: Case, note: str) -> None:
    """Take the claim out of the open queue, for example until the dealer answers."""
    _move(market, case, tables.PARKED, log.PARKED, checked_note(note, "parking the claim"))


def escalate(market: Market, case: Case, note: str) -> None:
    """Hand the claim to the specialists, who alone can then decide it or send it back."""
    _move(market, case, tables.ESCALATED, log.ESCALATED, checked_note(note, "escalating the claim"))


def return_to_queue(market: Market, case: Case, note: str = "") -> None:
    """Open a parked or escalated claim again. It stays with people, even in the automation stage."""
    _move(market, case, tables.OPEN, log.RETURNED, checked_note(note))


def give_feedback(market: Market, case: Case, answers: Mapping[str, bool]) -> None:
    """Record answers to some of the `QUESTIONS`. A user's newest answer about a claim counts."""
    if not answers or set(answers) - set(QUESTIONS) or case.snapshot is None:
        raise EddssError(f"Feedback is about a shown explanation, and answers {', '.join(QUESTIONS)}.")
    body = {"answers": {question: bool(answer) for question, answer in answers.items()}}
    with writing(market, ASSESSOR, SPECIALIST) as writer:
        entries = read_entries(writer.db, market, tables.log.c.claim == case.id)
        mine = [
            entry.body for entry in entries if (entry.kind, entry.who) == (log.FEEDBACK, market.user.name)
        ]
        if mine[-1:] != [body]:
            writer.log(log.FEEDBACK, body, claim=case.id)


def checked_levels(schema: Schema, caps: Mapping[str, int], levels: Mapping[str, Level]) -> dict[str, Level]:
    """`levels` in the scale's own spelling, if each target has one that may be granted."""
    checked = {}
    for column in [*levels, *(target.column for target in schema.targets)]:
        scale = schema.target(column).scale
        if levels.get(column) not in scale.levels:
            raise EddssError(f"{schema.name(column)} needs one of {', '.join(scale.labels)}.")
        rank = scale.levels.index(levels[column])
        if rank > caps[column]:
            most = scale.labels[caps[column]]
            raise EddssError(f"{schema.name(column)} cannot be more than the request, {most}.")
        checked[column] = scale.levels[rank]
    return checked


def _unchanged(writer: Writer, case: Case) -> Row[Any]:
    row = claim_row(writer.db, writer.market, writer.state, case.id)
    if row.version != case.key.version:
        raise Conflict(
            "The claim has changed since you opened it, so nothing was recorded. Look at it again."
        )
    return row


def _same_or_conflict(writer: Writer, number: int, levels: Mapping[str, Level]) -> None:
    entry: Entry = read_entry(writer.db, writer.market, number)
    mine = entry.who == writer.market.user.name
    if not (mine and entry.levels == levels):
        granted = log.in_words(entry.levels, writer.state.schema)
        raise Conflict(f"{'You' if mine else entry.who} already decided this claim: {granted}. That stands.")


def _body(writer: Writer, row: Row[Any], case: Case, levels: dict[str, Level], reason: str) -> dict[str, Any]:
    body = decision_body(row, writer.state.schema, levels) | {"reason": reason}
    if case.snapshot:
        shown = {"prescribed": case.snapshot.prescribed, "route": case.snapshot.route, "seen": True}
        body |= shown | {"model": case.key.model, "strategy": case.key.strategy}
    return body


def _record(writer: Writer, case: Case, kind: str, body: dict[str, Any], before_model: bool) -> None:
    number = writer.log(kind, body, claim=case.id, shown=stored(case.snapshot) if case.snapshot else "")
    _change(writer, case, decision=number, status=tables.DECIDED, before_model=before_model, **RELEASED)


def _move(market: Market, case: Case, status: str, kind: str, note: str) -> None:
    with writing(market, ASSESSOR, SPECIALIST) as writer:
        row = claim_row(writer.db, market, writer.state, case.id)
        if row.status not in tables.WAITING:
            raise Conflict("This claim has been decided in the meantime.")
        if (row.status, row.note) != (status, note or row.note):
            if row.status == tables.ESCALATED:
                require(writer.db, market, SPECIALIST)
            writer.log(kind, {"reason": note}, claim=case.id)
            _change(writer, case, status=status, note=note or row.note, **RELEASED)


def _change(writer: Writer, case: Case, **values: object) -> None:
    writer.db.execute(claims.update().filter_by(market=writer.market.name, id=case.id), values)
