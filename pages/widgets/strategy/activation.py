"""What can become of a draft: preview it, discard it, or compare it with the active strategy and activate it."""

import pandas as pd
import streamlit as st

from eddss_core.store.models import add_model
from eddss_core.store.rollout import activate
from eddss_core.store.state import AUTOMATION
from eddss_core.store.strategies import list_strategies, save_strategy
from eddss_core.strategy.describing import describe
from eddss_core.strategy.outcomes import outcome
from pages.widgets import session, show
from pages.widgets.strategy.comparison import comparison_table, show_table
from pages.widgets.strategy.drafting import held_out
from pages.widgets.text import literal


def draft_buttons() -> None:
    """Buttons for a horizontal container."""
    idle = not session.has_draft()
    if st.button("Preview in Review", disabled=idle):
        session.go_to("review", preview="true")
    st.button("Discard", disabled=idle, on_click=session.set_draft, args=[None])
    st.button("Activate…", type="primary", disabled=idle, on_click=_ask, args=[True])
    if st.session_state.get("activating") and not idle:
        _confirm()


def show_activated() -> None:
    slot = st.empty()
    if sentence := st.session_state.pop("activated", None):
        slot.success(literal(sentence))


def _ask(asking: bool = False) -> None:
    st.session_state["activating"] = asking


@st.dialog("Activate the draft?", width="medium", on_dismiss=_ask)
def _confirm() -> None:
    state, draft, pair = session.state(), session.draft(), held_out()
    settings = pd.DataFrame(
        {"Active": describe(state.strategy, state.schema), "Draft": describe(draft.strategy, state.schema)}
    )
    if draft.candidate:
        settings.loc["Model"] = [f"Number {state.model_number}", "Newly trained"]
    before, after = outcome(pair.active, state.strategy), outcome(pair.proposed, draft.strategy)
    figures = comparison_table(("Active", before), {"Draft": after}, state.schema)
    show_table(pd.concat([settings[settings["Active"] != settings["Draft"]], figures]))
    if state.stage == AUTOMATION:
        st.warning(
            "This market is automated: waiting claims that the draft lets through are decided at once."
        )
    with st.form("activation", border=False):
        left, right = st.columns([2, 3])
        name = left.text_input("Name", _proposed_name(draft))
        reason = right.text_input("Reason, for the audit log")
        confirmed = st.form_submit_button("Activate", type="primary")
    if confirmed:
        with show.errors():
            _activate(draft, name, reason)
            st.rerun()


def _proposed_name(draft: session.Draft) -> str:
    saved = list_strategies(session.market())
    own = (version.name for version in saved if version.strategy == draft.strategy)
    return next(own, f"Strategy {saved[0].number + 1}")


def _activate(draft: session.Draft, name: str, reason: str) -> None:
    market = session.market()
    strategy = save_strategy(market, name, draft.strategy)
    model = add_model(market, draft.candidate, reason) if draft.candidate else session.state().model_number
    with show.progress("Activating") as report:
        promise = activate(market, model=model, strategy=strategy, reason=reason, progress=report)
    session.set_draft(None)
    st.session_state.update(activating=False, activated=f"“{name}” is active. {promise.sentence}")
