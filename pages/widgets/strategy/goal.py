"""Goal seek: say what to pay, and have the sliders set."""

import streamlit as st

from eddss_core.strategy.describing import describe
from eddss_core.strategy.goal import seek
from eddss_core.strategy.outcomes import Outcome
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import percent
from pages.widgets import session
from pages.widgets.strategy.drafting import adopt, held_out
from pages.widgets.text import literal


def goal_controls(draft: Strategy, drafted: Outcome, active: Outcome) -> None:
    what = "payout" if drafted.has_money else "mean level"
    with st.form("goal", border=False):
        st.number_input(f"Change the {what} by (%)", -100.0, 1000.0, -5.0, 1.0, "%g", key="goal change")
        st.caption(
            "Against the active strategy. The search sets the costs and the smoothing that get there with the "
            "least disagreement, and keeps the draft's guardrails."
        )
        st.form_submit_button("Find the settings", type="primary", on_click=_seek)
    found = st.session_state.get("goal found")
    if found and found.strategy == draft and st.session_state["goal against"] == session.state().active:
        parts = describe(draft, session.state().schema)
        settings = literal(f"Costs: {parts['Costs']}. Smoothing: {parts['Smoothing']}.")
        change = percent(found.change, 1, signed=True)
        now = drafted.spending / active.spending - 1
        if session.draft().candidate and percent(now, 1, signed=True) != change:
            st.warning(
                f"The search expected {change}, but the model that was refitted with these costs changes the "
                f"{what} by {percent(now, 1, signed=True)}. {settings}"
            )
        elif found.reached:
            st.success(f"The draft now changes the {what} by {change}. {settings}")
        else:
            st.warning(f"The sliders go no further than {change}. The draft is set to that. {settings}")


def _seek() -> None:
    def propose() -> Strategy:
        pair, change = held_out(), st.session_state["goal change"] / 100
        baseline = pair.active, session.state().strategy
        st.session_state["goal against"] = session.state().active
        found = st.session_state["goal found"] = seek(
            pair.proposed, session.draft().strategy, baseline, change
        )
        return found.strategy

    adopt(propose)
