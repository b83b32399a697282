"""The draft's routing rule with its main slider, and the coverage of its sets."""

from dataclasses import replace
from typing import Any

import streamlit as st

from eddss_core.strategy.routing import (
    DOUBTS,
    Capacity,
    Certified,
    Defer,
    Layered,
    Ranked,
    ReviewCost,
    Routing,
    Threshold,
)
from eddss_core.strategy.strategy import Strategy
from pages.widgets.strategy.drafting import control, share_slider, slider

_RULES = {"certified": "Certified error limit", "threshold": "Rejection threshold"}


def routing_controls(draft: Strategy) -> None:
    rule = draft.routing
    measure = rule.measure if isinstance(rule, Ranked) else Certified().measure
    control(
        st.radio,
        "Send claims to a person by",
        rule.rule if rule.rule in _RULES else None,
        lambda name: {"routing": {"rule": name, "measure": measure}},
        options=list(_RULES),
        format_func=_RULES.get,
        horizontal=True,
        help="The Automation page has further rules, and the whole trade-off.",
    )
    rule_slider(rule)
    if not isinstance(rule, Layered):  # Its layers make the sets.
        coverage_slider(draft)


def rule_slider(rule: Routing) -> None:
    """The one slider that trades automation against errors under `rule`, if it has one."""

    def sets(name: str) -> Any:
        return lambda value: {"routing": replace(rule, **{name: value})}

    match rule:
        case Certified():
            note = "Among automatic claims. The figures here are estimates: the certificate is drawn on activation."
            label = "Most errors allowed (2 % is 98 % agreement)"
            share_slider(label, rule.max_error, sets("max_error"), (0.5, 30, 0.5), help=note)
        case Threshold():
            note = f"Claims with more doubt than this go to a person. Doubt: {DOUBTS[rule.measure]}."
            share_slider("Rejection threshold", rule.threshold, sets("threshold"), help=note)
        case Capacity():
            share_slider("Share of claims to automate", rule.share, sets("share"))
        case ReviewCost():
            slider("Price of a review", rule.price, sets("price"), (0, 500, 5))
        case Defer():
            share_slider("Share of claims that people can review", rule.capacity, sets("capacity"))


def coverage_slider(draft: Strategy) -> None:
    share_slider(
        "Set coverage",
        draft.set_coverage,
        lambda coverage: {"set_coverage": coverage},
        (50, 99, 1),
        help="Each claim is shown with a set of plausible levels, which holds the expert's decision this often "
        "(split conformal prediction). A claim with an empty set goes to a person.",
    )
