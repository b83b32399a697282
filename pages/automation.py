"""Automation: which claims may go without a person, what that saves, and what can be promised."""

import streamlit as st

from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.routing import Layered
from pages.widgets import session, show
from pages.widgets.automation.layers import engine_controls, show_front
from pages.widgets.automation.rules import rule_controls
from pages.widgets.automation.sets import set_controls, show_set_quality
from pages.widgets.automation.trade_off import headline, show_certificate, show_trade_off
from pages.widgets.strategy.frame import open_part, show_answer


@st.fragment
@show.errors()
def page() -> None:
    pair, drafted, _ = show_answer(headline)
    draft, held_out = session.draft().strategy, pair.proposed
    part, controls, results = open_part(("Rule", "Plausible levels", "Engine"), "automation part")

    with controls:
        if part == "Rule":
            rule_controls(draft, held_out)
        elif part == "Engine":
            engine_controls(draft, held_out)
        elif isinstance(draft.routing, Layered):
            st.info("Under the hierarchical engine's own rule, its two layers make the sets: see Engine.")
            return
        else:
            set_controls(draft)

    with results:
        if part == "Plausible levels":
            show_set_quality(held_out, draft)
            return
        if part == "Engine" and is_hierarchical(held_out):
            show_front(pair, draft, drafted)
        else:
            show_trade_off(held_out, draft, drafted)
    show_certificate(draft)


page()
