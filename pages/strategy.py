"""Strategy: edit a draft, and see at once what it would have done on past claims."""

import streamlit as st

from pages.widgets import session, show
from pages.widgets.strategy import views
from pages.widgets.strategy.costs import cost_controls
from pages.widgets.strategy.frame import open_part, show_answer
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
    pair, drafted, active = show_answer(views.headline)
    schema, draft = session.state().schema, session.draft().strategy
    target = pair.proposed[schema.targets[0].column]

    part, controls, results = open_part(PARTS, "strategy part")
    with controls:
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
            goal_controls(draft, drafted, active)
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
            views.show_views(pair, drafted, active, schema)
            views.show_promise(drafted)


page()
