"""Log entries as people read them."""

from collections.abc import Sequence

import pandas as pd

from eddss_core.data.schema import Schema
from eddss_core.store import log
from eddss_core.store.deciding import QUESTIONS
from eddss_core.store.log import Entry, in_words
from eddss_core.wording import percent


def log_table(entries: Sequence[Entry], schema: Schema) -> pd.DataFrame:
    """One row an entry, with what happened in words."""
    rows = [
        (
            entry.number,
            when(entry.at),
            entry.who,
            entry.kind,
            entry.claim,
            details(entry, schema),
            entry.reason,
        )
        for entry in entries
    ]
    return pd.DataFrame(rows, columns=["Entry", "When (UTC)", "Who", "What", "Claim", "Details", "Reason"])


def when(at: str) -> str:
    """A stored time, to the minute."""
    return at[:16].replace("T", " ")


def signed(entry: Entry) -> str:
    """Who wrote an entry, when, and why if they said so."""
    why = f": “{entry.reason}”" if entry.reason and entry.kind != log.AUTOMATIC else ""
    return f"by {entry.who}, {when(entry.at)} UTC, log entry {entry.number}{why}"


def details(entry: Entry, schema: Schema) -> str:
    body = entry.body
    if "prescribed" in body:
        differs = body["prescribed"] != entry.levels
        prescribed = f"; prescribed: {in_words(body['prescribed'], schema)}" if differs else ", as prescribed"
        return in_words(entry.levels, schema) + prescribed
    match entry.kind:
        case log.ACTIVATION:
            back = "Back to model" if body.get("rollback") else "Model"
            return f"{back} {body['model']} with strategy {body['strategy']} ({body['name']})"
        case log.STAGE:
            return (
                f"From {body['from']} to {body['stage']}" if "from" in body else f"Starts in {body['stage']}"
            )
        case log.SETTINGS:
            cleared = ", ".join(map(schema.name, body["cleared"])) or "nothing"
            return (
                f"Decide first: {'on' if body['decide_first'] else 'off'}; "
                f"blind checks: {percent(body['blind_share'])}; "
                f"reservations: {body['reserve_minutes']} min; cleared: {cleared}"
            )
        case log.ROLE:
            return f"{body['person']} {'gets' if body['granted'] else 'loses'} the role {body['role']}"
        case log.TOKEN:
            return f"The token “{body['name']}” is {'issued' if body['granted'] else 'revoked'}"
        case log.CLAIMS:
            return f"{body['new']:,} new, {body['changed']:,} changed ({body['source'] or 'no file name'})"
        case log.MODEL:
            return f"Model {body['model']}"
        case log.STRATEGY:
            return f"Strategy {body['strategy']} ({body['name']})"
        case log.FEEDBACK:
            return "; ".join(
                f"{QUESTIONS[key]}: {'yes' if yes else 'no'}" for key, yes in body["answers"].items()
            )
        case log.RULING:
            return body["verdict"].capitalize() + (
                f": {in_words(entry.levels, schema)}" if "levels" in body else ""
            )
    return ""
