"""The market's stage, and how its assessors work."""

import streamlit as st

from eddss_core.store import queue, tables
from eddss_core.store.blind_checks import blind_checks
from eddss_core.store.market import MAX_NOTE
from eddss_core.store.rollout import change_settings, set_stage
from eddss_core.store.state import AUTOMATION, SHADOW, STAGES, SUPPORT
from eddss_core.wording import count
from pages.widgets import session, show
from pages.widgets.oversight.acting import done, key, read_only, show_notice
from pages.widgets.text import literal

_HEADINGS = {
    SHADOW: "People decide every claim, and do not see the model",
    SUPPORT: "People decide every claim, with the prescription in view",
    AUTOMATION: "Sure claims are decided automatically, and people decide the rest",
}
_MEANINGS = {
    SHADOW: "The model runs unseen, so that you can measure it without risk.",
    SUPPORT: "Assessors see each prescription and its reasons, and decide.",
    AUTOMATION: "Claims that the strategy routes as automatic are decided at once, waiting ones too.",
}


def show_heading() -> None:
    state, claims = session.state(), queue.counts(session.market(), tables.WAITING + tables.RECORDED)
    st.header(_HEADINGS[state.stage], anchor=False)
    st.caption(
        f"Model {state.model_number} with the strategy “{literal(state.strategy_name)}”. "
        f"{count(claims[tables.DECIDED])} decided here by people, {claims[tables.AUTOMATIC]:,} automatically, "
        f"{sum(claims[status] for status in tables.WAITING):,} waiting."
    )
    slot = st.empty()
    if blind_checks(session.market()).breached:
        slot.error(
            "Blind checks show more errors than were promised, so this model and strategy may not automate. "
            "Retrain, or activate a stricter strategy."
        )
    show_notice()


def show_rollout() -> None:
    left, right = st.columns(2, gap="large")
    with left, show.errors():
        _show_stage()
    with right, show.errors():
        _show_settings()


def _show_stage() -> None:
    state = session.state()
    st.subheader("Stage", anchor=False)
    with st.form(key("stage", state.stage), border=False, enter_to_submit=False):
        stage = st.radio(
            "Stage",
            STAGES,
            STAGES.index(state.stage),
            str.capitalize,
            captions=[_MEANINGS[stage] for stage in STAGES],
            label_visibility="collapsed",
            disabled=read_only(),
        )
        st.info(literal(state.promise.sentence), title="The certificate")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reason = st.text_input("Reason, for the log", max_chars=MAX_NOTE, disabled=read_only())
            changing = st.form_submit_button("Change stage", type="primary", disabled=read_only())
    if changing and stage == state.stage:
        st.warning("That is the stage already. Choose another one above.")
    elif changing:
        before = queue.counts(session.market(), [tables.AUTOMATIC])[tables.AUTOMATIC]
        with st.spinner("Changing the stage"):
            set_stage(session.market(), stage, reason)
        decided = queue.counts(session.market(), [tables.AUTOMATIC])[tables.AUTOMATIC] - before
        done(
            f"The stage is now {stage}." + f" {count(decided)} decided automatically." * (stage == AUTOMATION)
        )


def _show_settings() -> None:
    state, settings = session.state(), session.state().settings
    st.subheader("How assessors work", anchor=False)
    with st.form(key("settings", settings), border=False):
        decide_first = st.toggle(
            "Decide first, then see the model",
            settings.decide_first,
            help="The prescription stays hidden until the assessor has entered a decision. "
            "If the two differ, the explanation appears and the assessor may revise. Both are kept.",
            disabled=read_only(),
        )
        share, minutes = st.columns(2)
        blind_percent = share.number_input(
            "Blind checks (% of new claims)",
            1,
            100,
            round(100 * settings.blind_share),
            help="Drawn at random in every stage, and decided before the model is shown. "
            "They check the certificate, and judge the next model.",
            disabled=read_only(),
        )
        reserve_minutes = minutes.number_input(
            "An open claim is reserved for (min)", 1, 1440, settings.reserve_minutes, disabled=read_only()
        )
        cleared = st.multiselect(
            "Facts that a text for the claimant may cite",
            state.layout.features,
            [column for column in settings.cleared if column in state.layout.features],
            state.schema.name,
            placeholder="None",
            disabled=read_only(),
        )
        saving = st.form_submit_button("Save settings", disabled=read_only())
    if saving:
        change_settings(
            session.market(),
            decide_first=decide_first,
            blind_share=blind_percent / 100,
            reserve_minutes=reserve_minutes,
            cleared=cleared,
        )
        done("The settings are saved.")
