"""The tables that monitoring works on, drawn from a market's log and claims."""

from datetime import date

import numpy as np
import pandas as pd

from eddss_core.data.layout import conform
from eddss_core.evaluation.drift import Drift, drift
from eddss_core.store import log, tables
from eddss_core.store.blind_checks import differs
from eddss_core.store.claims import read_claims, read_decided, relabel
from eddss_core.store.deciding import QUESTIONS
from eddss_core.store.disputes import chances
from eddss_core.store.market import OVERSEERS, Market, current_state, held_roles, reading
from eddss_core.store.models import get_model, model_history
from eddss_core.store.state import SHADOW


def decisions_by_people(market: Market) -> pd.DataFrame:
    """One row a claim, as `evaluation.monitoring` takes it. An assessor gets only their own, and none in shadow."""
    kinds = tables.log.c.kind.in_([log.BLIND_CHECK, log.FIRST, log.DECISION])
    with reading(market) as db:
        state, entries = current_state(db, market), log.read_entries(db, market, kinds)
        if not held_roles(db, market) & set(OVERSEERS):
            entries = [entry for entry in entries if entry.who == market.user.name and state.stage != SHADOW]
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for entry in entries:
        row = {"at": entry.at[:19], "who": entry.who, "route": entry.body["route"]}
        agrees = not differs(entry, state.schema, state.strategy.tolerance)
        rows.setdefault((entry.claim, entry.who), row).update(
            {"final": agrees} if entry.kind == log.DECISION else {"first": agrees, "final": agrees}
        )
    table = pd.DataFrame(list(rows.values()), columns=["at", "who", "route", "first", "final"])
    return table.astype({"at": "datetime64[s]", "first": float, "final": float})


def feedback(market: Market) -> pd.DataFrame:
    """For each `question` about explanations, the number of `answers` and the share that said `yes`."""
    with reading(market, *OVERSEERS) as db:
        entries = log.read_entries(db, market, tables.log.c.kind == log.FEEDBACK)
    newest = {(entry.claim, entry.who): entry.body["answers"] for entry in entries}
    answers = pd.DataFrame(list(newest.values()), columns=list(QUESTIONS), dtype=float).rename(
        columns=QUESTIONS
    )
    return pd.DataFrame({"answers": answers.count(), "yes": answers.mean()}).reset_index(names="question")


def market_drift(market: Market, since: date | None = None) -> Drift:
    """The drift in all of a market's claims, or in those dated `since` a day.

    A decision that was taken with the prescription in view says little about policy, so only the others are
    compared with what is usual.
    """
    with reading(market, *OVERSEERS) as db:
        state = current_state(db, market)
        decided = read_decided(db, market, state.layout)
        waiting = read_claims(db, market, state.layout, tables.claims.c.status.in_(tables.WAITING))
    layout, history = state.layout, model_history(market, state.model_number)
    past = conform(decided.claims, layout)
    relabel(past, layout.schema, decided.blind)
    claims = pd.concat([past, conform(waiting[~waiting.index.isin(past.index)], layout)])
    if since and layout.schema.date:
        claims = claims[claims[layout.schema.date] >= pd.Timestamp(since)]

    judged = claims.index.isin(past.index[decided.unswayed | decided.imported])
    unseen = judged & ~claims.index.isin(history.index)
    forecast = get_model(market, state.model_number).predict(claims[unseen]) if unseen.any() else None
    proba = {}
    for target in layout.schema.targets:
        known = np.array(chances(history, target).reindex(claims.index), dtype=float)
        if forecast:
            known[unseen] = forecast[target.column].proba
        proba[target.column] = np.where(judged[:, None], known, np.nan)
    return drift(claims, layout, proba)
