"""Proposing the roles of a table's columns, from their names and their values."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core.data.cells.table import kind_of
from eddss_core.data.checks import is_unique
from eddss_core.data.findings import Source, listed
from eddss_core.data.layout import as_table
from eddss_core.data.leaks import PAYMENT_WORDS
from eddss_core.data.levels import natural_levels, seen_levels
from eddss_core.data.limits import MAX_LEVELS
from eddss_core.data.schema import Kind, Schema, Target
from eddss_core.data.spelling import header_key, words
from eddss_core.errors import EddssError

_DECISION = {
    "granted",
    "decision",
    "disposition",
    "rating",
    "grade",
    "outcome",
    "verdict",
    "approved",
    "target",
}
_DECISION |= {"label", "contribution", "entscheidung", "gewährt"}
_REQUEST = {"requested", "request", "asked", "claimed", "beantragt"}
_AMOUNT = {"cost", "costs", "amount", "price", "kosten", "betrag"}
_FINAL = {"final", "review", "reviewed", "appeal", "audited"}
_ID = {"id", "no", "nr", "number", "nummer", "ref", "reference", "key"}
_DATE = {"received", "submitted", "filed", "created", "opened", "issue", "claim", "eingang", "eingangsdatum"}
_LATE = {"closed", "close", "decided", "decision", "paid", "settled", "resolved"}
_ASSESSOR = {
    "assessor",
    "adjuster",
    "adjudicator",
    "examiner",
    "handler",
    "underwriter",
    "rater",
    "sachbearbeiter",
}
_FILLER = {"pct", "percent", "share", "after", "in", "eur", "usd"}
_ROLE_WORDS = _DECISION | _REQUEST | _AMOUNT | _FINAL | _FILLER | PAYMENT_WORDS


def infer_schema(claims: pd.DataFrame, targets: Sequence[str | Target] = ()) -> Schema:
    """A proposal for the roles. A text target's levels stay None, as only the user knows their order."""
    claims = as_table(claims).rename(columns=str)
    kinds = {name: kind_of(name, claims[name]) for name in claims}
    given = [Target(_header(claims, each)) if isinstance(each, str) else each for each in targets]
    given = given or list(map(Target, propose_targets(claims, kinds)))
    Schema(targets=given).check(list(claims.columns))
    taken = set(Schema(targets=given).outcomes)
    free = {name: kind for name, kind in kinds.items() if name not in taken}
    completed = [_completed(claims, target, free, alone=len(given) == 1) for target in given]
    schema = Schema(targets=completed, currency=Source.of(claims).notation.currency)
    free = {name: kind for name, kind in free.items() if name not in (*schema.outcomes, *schema.inputs)}
    assessor = next(
        (name for name in free if _says(name, _ASSESSOR) and claims[name].nunique() <= 1000), None
    )
    free.pop(assessor or "", None)
    return replace(schema, id=_id(claims, free), date=_date(claims, free), assessor=assessor)


def propose_targets(claims: pd.DataFrame, kinds: dict[str, Kind]) -> list[str]:
    """The columns that are named like a decision; failing those, the last one with few enough values."""
    scales = [name for name in claims if kinds[name] != "date" and _could_be_scale(claims[name])]
    named = [name for name in scales if _says(name, _DECISION) and not _says(name, _FINAL | _REQUEST)]
    # "Rating" is the decision, and "Rating agency" is not.
    ending = [
        name for name in named if [word for word in words(name) if word not in _FILLER][-1] in _DECISION
    ]
    bare = [name for name in ending if len(words(name)) == 1]
    if proposed := bare[:1] or ending or named[:1] or scales[-1:]:
        return proposed
    raise EddssError(f"no column looks like a decision with 2 to {MAX_LEVELS} levels: name the target")


def _could_be_scale(cells: pd.Series) -> bool:
    return cells.iloc[:500].nunique() <= 3 * MAX_LEVELS and 2 <= len(seen_levels(cells)) <= 2 * MAX_LEVELS


def _header(claims: pd.DataFrame, name: str) -> str:
    found = [name] if name in claims else [each for each in claims if header_key(each) == header_key(name)]
    if not found:
        raise EddssError(
            f"there is no such column; the columns are {listed(claims.columns, 40)}", column=name
        )
    return found[0]


def _completed(claims: pd.DataFrame, target: Target, free: dict[str, Kind], alone: bool) -> Target:
    """The target with the levels, request, amount and final decision that the table suggests."""
    levels = target.levels or natural_levels(claims[target.column])
    target = replace(target, levels=levels)
    subject = set(words(target.column)) - _ROLE_WORDS

    def related(role: Collection[str]) -> list[str]:
        named = [name for name in free if _says(name, role)]
        same = [name for name in named if set(words(name)) - _ROLE_WORDS == subject]
        return same or (named if alone and len(named) == 1 else [])

    known = list(levels or seen_levels(claims[target.column]))
    finals = [name for name in related(_FINAL) if _on_scale(claims[name], known)]
    requests = [name for name in related(_REQUEST) if _caps(claims, target, name, known)]
    amounts = [
        name
        for name in related(_AMOUNT)
        if levels
        and target.scale.is_percent
        and free[name] == "number"
        and not _says(name, _LATE | PAYMENT_WORDS)
    ]
    return replace(
        target,
        requested=target.requested or next(iter(requests), None),
        amount=target.amount or next(iter(amounts), None),
        final=target.final or next(iter(finals), None),
    )


def _on_scale(cells: pd.Series, levels: list) -> bool:
    return cells.count() > 0 and cells.isin(levels).sum() >= 0.9 * cells.count()


def _caps(claims: pd.DataFrame, target: Target, column: str, levels: list) -> bool:
    """Whether the column is in the scale's unit, and decisions hardly ever exceed it."""
    if target.paid or target.levels is None or target.scale.is_text:
        return _on_scale(claims[column], levels)
    decided, asked = (pd.to_numeric(claims[name], errors="coerce") for name in (target.column, column))
    # People also ask for levels that were never granted.
    within = asked.between(levels[0], levels[-1] + 2 * np.diff(levels).max())
    return within.sum() >= 0.9 * max(claims[column].count(), 1) and np.mean(decided > asked) <= 0.1


def _id(claims: pd.DataFrame, free: dict[str, Kind]) -> str | None:
    for position, (name, kind) in enumerate(free.items()):
        named = _says(name, _ID) or name.endswith("#")
        if kind != "date" and (named or (position == 0 and kind == "category")):
            cells = claims[name]
            whole = kind == "category" or not (pd.to_numeric(cells, errors="coerce") % 1).any()
            if (
                whole
                and cells.count() >= 0.9 * len(cells)
                and (is_unique(cells) if named else cells.is_unique)
            ):
                return name
    return None


def _date(claims: pd.DataFrame, free: dict[str, Kind]) -> str | None:
    dates = [name for name, kind in free.items() if kind == "date" and not _says(name, _LATE)]
    full = [name for name in dates if claims[name].count() >= 0.9 * len(claims)]
    return max(
        full, key=lambda name: (_says(name, _DATE), words(name) in (["date"], ["datum"])), default=None
    )


def _says(name: str, vocabulary: Collection[str]) -> bool:
    return any(word in vocabulary for word in words(name))
