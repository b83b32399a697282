"""Model: the evidence that the active model, its uncertainty and its explanations can be trusted."""

import streamlit as st

from eddss_core.card.quality import headline
from pages.widgets import session, show
from pages.widgets.model import tabs
from pages.widgets.model.uncertainty import show_uncertainty
from pages.widgets.model.work import active_trial
from pages.widgets.text import literal

TABS = {
    "Quality": tabs.show_quality,
    "What drives it": tabs.show_drivers,
    "Uncertainty": show_uncertainty,
    "Explanations": tabs.show_explanations,
    "Fairness and weak spots": tabs.show_fairness,
    "Model card": tabs.show_card,
}

trial, state = active_trial(), session.state()
targets = list(trial.model.targets)

st.header(headline(trial), anchor=False)
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    together = " A claim agrees only if all of its targets do." if len(targets) > 1 else ""
    st.caption(f"Model {state.model_number}, under the strategy “{literal(state.strategy_name)}”.{together}")
    column = targets[0]
    if len(targets) > 1:
        column = st.segmented_control(
            "Target",
            targets,
            default=column,
            format_func=lambda target: literal(state.schema.name(target)),
            required=True,
            label_visibility="collapsed",
            key=f"evidence on {targets}",
            persist_state="session",
            disabled=st.session_state.get("tab", st.query_params.get("tab")) == "Model card",
        )

for tab, draw in zip(
    st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params"), TABS.values(), strict=True
):
    if tab.open:
        with tab, show.errors():
            draw(trial, column)
