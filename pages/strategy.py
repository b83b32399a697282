"""Strategy: edit a draft, and see at once what it would have done on past claims."""

import streamlit as st

from eddss_core.strategy.outcomes import outcome
from pages.widgets import session, show
from pages.widgets.strategy import activation, drafting, views
from pages.widgets.strategy.comparison import show_comparison
from pages.widgets.strategy.costs import cost_controls
from pages.widgets.strategy.goal import goal_controls
from pages.widgets.strategy.guardrails import guardrail_controls
from pages.widgets.strategy.retraining import retraining_controls, show_retrained
from pages.widgets.strategy.routing import routing_controls
from pages.widgets.strategy.saved import saved_controls, show_side_by_side
from pages.widgets.strategy.smoothing import smoothing_controls

PARTS = ("Costs", "Smoothing", "Automation", "Guardrails", "Goal", "Saved", "Retrain")


@st.fragment
@show.errors()
def page() -> None:
    state, draft, pair = session.state(), session.draft().strategy, drafting.held_out()
    with st.container(horizontal=True, vertical_alignment="center"):
        answer = st.empty()
        activation.draft_buttons()
    activation.show_activated()

    drafted, active = outcome(pair.proposed, draft), outcome(pair.active, state.strategy)
    answer.header(views.headline(drafted, active), anchor=False)
    show_comparison(drafted, active, state.schema)

    controls, results = st.columns([11, 13], gap="medium")
    target = pair.proposed[state.schema.targets[0].column]
    with controls:
        tabs = st.tabs(PARTS, key="strategy part", on_change="rerun")
        part, tab = next((part, tab) for part, tab in zip(PARTS, tabs, strict=True) if tab.open)
    with tab:
        drafting.show_refusal()
        if part == "Costs":
            cost_controls(draft, target.scale)
        elif part == "Smoothing":
            smoothing_controls(draft, target)
        elif part == "Automation":
            routing_controls(draft)
            views.show_sets(drafted)
        elif part == "Guardrails":
            guardrail_controls(draft, pair.proposed, drafted.decisions)
        elif part == "Goal":
            goal_controls(draft, drafted.has_money)
        elif part == "Saved":
            saved_controls(draft)
        else:
            training = retraining_controls(draft)

    with results:
        if part == "Saved":
            show_side_by_side()
        elif part == "Retrain":
            show_retrained(draft, training)
        else:
            views.show_views(pair, drafted, active, state.schema)
            views.show_promise(drafted)


page()
