"""Saved strategies: side by side, into the draft, and to and from the files that `eddss score` takes."""

import pandas as pd
import streamlit as st

from eddss_core.errors import EddssError, about_file
from eddss_core.plain import from_toml, to_toml
from eddss_core.store.strategies import list_strategies, save_strategy
from eddss_core.strategy.describing import describe
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.strategy import Strategy
from pages.widgets import session, show
from pages.widgets.strategy.comparison import comparison_table, show_table
from pages.widgets.strategy.drafting import adopt
from pages.widgets.text import literal

_SIDE_BY_SIDE = 3


def saved_controls(draft: Strategy) -> None:
    with st.form("save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save the draft as")
        saving = st.form_submit_button("Save")
    if saving:
        with show.errors():
            save_strategy(session.market(), name, draft)
            st.success(f"Saved as {literal(name)}.")
    saved = _saved()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Start from a saved strategy", list(saved))
        st.button("Load", on_click=adopt, args=[lambda: saved[chosen]])
    st.download_button(
        "Export the draft",
        to_toml(draft),
        "strategy.toml",
        on_click="ignore",
        icon=":material/download:",
        help="A TOML file for `eddss score --strategy`.",
    )
    st.file_uploader(
        "Import a strategy into the draft", "toml", key="strategy file", max_upload_size=1, on_change=_import
    )


def show_side_by_side() -> None:
    state, saved, tuning = session.state(), _saved(), session.model().tuning
    others = [name for name in saved if saved[name] != state.strategy]
    if not others:
        st.info("Save a draft, and it appears here beside the active strategy.")
        return
    names = st.multiselect(
        "Compare with the active strategy", others, others[:2], max_selections=_SIDE_BY_SIDE
    )
    outcomes = {}
    for name in names:
        try:
            outcomes[name] = outcome(tuning, saved[name])
        except EddssError as error:
            st.warning(literal(f"“{name}” does not fit the active model: {error}"))
    active = f"{state.strategy_name} (active)"
    strategies = {active: state.strategy, **{name: saved[name] for name in outcomes}}
    settings = pd.DataFrame({name: describe(strategy, state.schema) for name, strategy in strategies.items()})
    figures = comparison_table((active, outcome(tuning, state.strategy)), outcomes, state.schema)
    show_table(pd.concat([figures, settings[settings.nunique(axis=1) > 1]]))


def _saved() -> dict[str, Strategy]:
    return {saved.name: saved.strategy for saved in list_strategies(session.market())}


def _import() -> None:
    def read() -> Strategy:
        with about_file(upload.name):
            return from_toml(Strategy, upload.getvalue())

    if upload := st.session_state["strategy file"]:
        adopt(read)
