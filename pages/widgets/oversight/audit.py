"""The audit log: search it, verify it, and reopen a decision as it was seen."""

from functools import partial

import streamlit as st

from eddss_core.plain import to_toml
from eddss_core.store import log
from eddss_core.store.cases import reopen
from eddss_core.store.log_table import details, log_table, signed
from eddss_core.store.strategies import get_strategy
from eddss_core.store.verifying import verify
from pages.widgets import session, show
from pages.widgets.claim.papers import show_papers
from pages.widgets.claim.view import Panels, show_claim, show_details
from pages.widgets.oversight.acting import key
from pages.widgets.text import literal

_SHOWN = 500


def show_log() -> None:
    market = session.market()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Search the log", placeholder="Claim, person or reason", max_chars=200)
        kinds = st.multiselect("What", log.KINDS, placeholder="Everything")
        days = [*st.date_input("When", [], width=220), None, None]
        verifying = st.button(
            "Verify", icon=":material/verified_user:", help="Recompute every entry’s digest."
        )
        show.download(partial(log.export_log, market), "audit-log", "Export all")
    with st.container():
        if verifying:
            _show_verdict()

    search = key("log", text, kinds, days)
    entries = log.search_log(market, text, kinds=kinds, since=days[0], until=days[1], limit=_SHOWN)
    if not entries:
        st.info("No entry matches.")
        return
    numbers = [entry.number for entry in entries]
    # A search for one claim is a question about its standing decision.
    found = [entry.number for entry in entries if entry.claim == text.strip() and entry.kind in log.STANDING]
    opened = st.session_state.get(f"{search} opened") or next(iter(found), None)
    show.choose_row(
        log_table(entries, session.state().schema),
        numbers,
        opened,
        partial(st.session_state.__setitem__, f"{search} opened"),
        key="log",
        height=min(35 * len(entries) + 38, 248),
    )
    if opened not in numbers:
        newest = f"These are the newest {_SHOWN} that match. " * (len(entries) == _SHOWN)
        st.caption(f"{newest}Click an entry to open it. A decision opens as it was seen.")
    elif "prescribed" in (entry := entries[numbers.index(opened)]).body:
        _show_decision(entry.number)
    else:
        st.text(f"{details(entry, session.state().schema)}\n{entry.reason}".strip())
        st.json(entry.body, expanded=False)


def _show_verdict() -> None:
    with st.spinner("Verifying"):
        verdict = verify(session.market())
    if verdict.problems:
        st.error("\n\n".join(map(literal, verdict.problems[:20])))
    else:
        st.success(
            f"All {verdict.entries:,} entries are intact. Keep the newest digest elsewhere, and "
            f"`eddss verify --expect` can later show that none was rewritten: `{verdict.head}`"
        )


def _show_decision(number: int) -> None:
    with st.spinner("Reopening the claim"):
        entry, snapshot = reopen(session.market(), number)
    body, strategy = entry.body, get_strategy(session.market(), entry.body["strategy"])
    automatic = entry.kind == log.AUTOMATIC
    state, (activation, stage) = session.state(), log.in_force_at(session.market(), number)
    replaced = f", since replaced by model {state.model_number}" * (body["model"] != state.model_number)
    record = {
        entry.kind.capitalize(): details(entry, state.schema),
        "Recorded": signed(entry),
        "Under": f"strategy {strategy.number} ({strategy.name}) and model {body['model']}{replaced}",
    }
    if automatic:
        record["Activated"] = signed(activation)
        record["Certificate"] = activation.body["sentence"]
        record["Automation switched on"] = signed(stage)
    left, right = st.columns([2, 3], gap="medium")
    left.subheader(f"Claim {literal(entry.claim)}, version {body['version']}", anchor=False)
    left.markdown("  \n".join(f"**{name}:** {literal(value)}" for name, value in record.items()))
    left.caption(
        "This is the explanation that was on the screen."
        if body["seen"]
        else "No person saw an explanation first. This one comes from the claim, model and strategy of that time."
    )
    with right:
        show_claim(snapshot, automation=automatic)
    cleared = state.settings.cleared
    more: Panels = {
        "Strategy": partial(st.code, to_toml(strategy.strategy), "toml"),
        "Report": partial(show_papers, snapshot, entry.levels, cleared, record, automation=automatic),
    }
    show_details(snapshot, more, key="reopened")
