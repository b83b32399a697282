"""One claim on the desk: its standing, its explanation or bare facts, the decision, and the details."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from eddss_core.data.features import describe, feature_name, feature_table
from eddss_core.explanation.snapshot import Snapshot
from eddss_core.store import deciding, log, tables
from eddss_core.store.cases import Case, open_claim
from eddss_core.store.claims import decided_claims
from eddss_core.store.market import ASSESSOR, SPECIALIST, Market
from eddss_core.store.state import AUTOMATION
from pages.widgets import session
from pages.widgets.claim import view
from pages.widgets.review import actions, desk
from pages.widgets.text import literal


def show_case(claim_id: str, previewing: bool) -> None:
    case = open_claim(session.market(), claim_id, reserving=not previewing)
    snapshot = _drafted(case) if previewing and case.snapshot else case.snapshot
    may_act = not previewing and bool(session.roles() & {ASSESSOR, SPECIALIST})

    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(f"Claim {case.id}"), anchor=False, wrap=False)
        actions.show_moves(case, may_act)
    with st.container():
        _show_standing(case)
    if snapshot:
        view.show_claim(snapshot, automation=session.state().stage == AUTOMATION)
    else:
        _show_facts(case)
    with st.container(key="decision"):
        if may_act:
            actions.show_decision(case)
    if snapshot:
        view.show_details(snapshot, _panels(case, snapshot, previewing, may_act))


def _show_standing(case: Case) -> None:
    schema = case.layout.schema
    if case.granted:
        words = f"Decided: {log.in_words(case.granted, schema)}."
        if entry := case.decision:
            words += f" By {entry.who}, {entry.at[:10]}." + (
                f" Reason: {entry.reason}" if entry.reason else ""
            )
        st.success(literal(words), icon=":material/task_alt:")
    if case.changed_since:
        st.warning("The claim has changed since that decision. Correct it, if the change matters.")
    if not case.waiting:
        return
    if case.reserved_by:
        st.warning(literal(f"{case.reserved_by} is working on this claim."), icon=":material/lock_clock:")
    if case.note:
        st.info(literal(f"{'Note' if case.status == tables.OPEN else case.status.capitalize()}: {case.note}"))
    if case.snapshot is None:
        st.info(
            "This is a blind check: a random share of claims is decided without seeing the prescription."
            if case.blind
            else "You decide without seeing the prescription.",
            icon=":material/visibility_off:",
        )
    elif case.first:
        first = f"The first decision was {log.in_words(case.first.levels, schema)}."
        verb = "now agrees" if case.first.levels == case.snapshot.prescribed else "differs"
        st.info(literal(f"{first} The prescription {verb}: keep your decision or revise it."))


def _show_facts(case: Case) -> None:
    layout = case.layout
    facts = (
        f"<div><dt>{escape(feature_name(layout, column))}</dt><dd>{escape(describe(layout, column, value))}</dd></div>"
        for column, value in feature_table(case.claim, layout).iloc[0].items()
    )
    st.html(f"<dl class='facts'>{''.join(facts)}</dl>")


def _drafted(case: Case) -> Snapshot:
    from eddss_core.explanation.capturing import snapshots

    drafted = snapshots(session.draft_model(), case.claim, session.draft().strategy, preview=True)[0]
    return replace(drafted, claim_id=case.id)


def _panels(case: Case, snapshot: Snapshot, previewing: bool, may_act: bool) -> view.Panels:
    from pages.widgets.claim import panels, papers

    state = session.state()
    more: dict[str, Callable[[], object]] = {}
    if case.waiting or case.status == tables.HISTORY:
        model = session.draft_model if previewing else session.model
        strategy = session.draft().strategy if previewing else state.strategy
        history = partial(_history, session.market().name, state.model_digest, session.market())
        more |= panels.live_panels(snapshot, model, case.claim, strategy, history, preview=previewing)
    if not previewing:
        entry = case.decision
        record = (
            {"Decided by": entry.who, "On": entry.at[:10], "Reason": entry.reason or "–"} if entry else None
        )
        more["Letter and report"] = partial(
            papers.show_papers,
            snapshot,
            case.granted,
            state.settings.cleared,
            record,
            automation=state.stage == AUTOMATION,
        )
    if may_act:
        more["Feedback"] = partial(_ask_feedback, case)
    return more


@st.cache_resource(max_entries=4, ttl="10m", show_spinner="Reading past claims")
def _history(name: str, digest: str, _market: Market) -> pd.DataFrame:
    """Shared between users, so it does not say who decided."""
    claims = decided_claims(_market)
    return claims.drop(columns=session.state().schema.assessor or [], errors="ignore")


def _ask_feedback(case: Case) -> None:
    keys = {question: f"feedback {case.id} {question}" for question in deciding.QUESTIONS}

    def send() -> None:
        given = {question: st.session_state[key] for question, key in keys.items()}
        answers = {question: answer == "Yes" for question, answer in given.items() if answer}
        desk.attempt(partial(deciding.give_feedback, session.market(), case, answers))

    with st.container(horizontal=True, gap="large"):
        for question, text in deciding.QUESTIONS.items():
            st.segmented_control(text, ["Yes", "No"], key=keys[question], required=True, on_change=send)
    st.caption("Optional. Each answer is recorded at once.")
