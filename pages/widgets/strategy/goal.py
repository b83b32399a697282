"""Goal seek: say what to pay, and have the sliders set."""

import streamlit as st

from eddss_core.strategy.describing import describe
from eddss_core.strategy.goal import seek
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import percent
from pages.widgets import session
from pages.widgets.strategy.drafting import adopt, held_out
from pages.widgets.text import literal


def goal_controls(draft: Strategy, has_money: bool) -> None:
    what = "payout" if has_money else "mean level"
    with st.form("goal", border=False):
        st.number_input(f"Change the {what} by (%)", -100.0, 1000.0, -5.0, 1.0, "%g", key="goal change")
        st.caption(
            "Against the active strategy. The search sets the costs and the smoothing that get there with the "
            "least disagreement, and keeps the draft's guardrails."
        )
        st.form_submit_button("Find the settings", type="primary", on_click=_seek)
    found = st.session_state.get("goal found")
    if found and found.strategy == draft:
        parts = describe(draft, session.state().schema)
        settings = literal(f"Costs: {parts['Costs']}. Smoothing: {parts['Smoothing']}.")
        change = percent(found.change, 1, signed=True)
        if found.reached:
            st.success(f"The draft now changes the {what} by {change}. {settings}")
        else:
            st.warning(f"The sliders go no further than {change}. The draft is set to that. {settings}")


def _seek() -> None:
    def propose() -> Strategy:
        pair, change = held_out(), st.session_state["goal change"] / 100
        baseline = pair.active, session.state().strategy
        found = st.session_state["goal found"] = seek(
            pair.proposed, session.draft().strategy, baseline, change
        )
        return found.strategy

    adopt(propose)
