"""The draft's routing rule, with all of its settings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from eddss_core.model.forecast import Forecast
from eddss_core.strategy.doubt import pays
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.routing import DOUBTS, Certified, Layered, Ranked, ReviewCost, Routing
from eddss_core.strategy.strategy import Strategy
from pages.widgets.strategy.drafting import control, share_slider, slider
from pages.widgets.strategy.routing import coverage_slider, rule_slider

_RULES = {
    "certified": "As many as a certified error limit allows",
    "threshold": "Those with little doubt",
    "capacity": "A fixed share, the surest first",
    "review_cost": "Those on which a review would not pay",
    "set_size": "Those with only one plausible level",
    "defer": "All but those on which people do better",
    "layered": "Those with a low risk in both layers",
}
_RULES_HELP = (
    "In turn: Learn then Test, a rejection threshold, capacity, Chow's rule, conformal set size, learning to "
    "defer (it needs reviewed decisions), and the hierarchical engine's own rule."
)
_ERROR_COST = 100.0
_MOST_TOLERANCE = 5


def rule_controls(draft: Strategy, held_out: Forecast) -> None:
    rule = draft.routing
    control(
        st.selectbox,
        "Which claims to automate",
        rule.rule,
        lambda name: {"routing": _started(name, rule, held_out)},
        options=[name for name in _RULES if name != "layered" or is_hierarchical(held_out)],
        format_func=_RULES.get,
        help=_RULES_HELP,
    )
    rule_slider(rule)
    match rule:
        case Certified():
            note = "The chance, over samples of held-out claims, that the limit really holds."
            share_slider("How sure", rule.confidence, _sets(rule, "confidence"), (50, 99, 1), help=note)
        case ReviewCost():
            note = "What a wrong decision costs on top of the money paid too much or too little."
            slider("Cost of an error", rule.error_cost, _sets(rule, "error_cost"), (0, 1000, 10), help=note)
        case Layered():
            layer_sliders(rule)
    if rule.rule == "set_size":
        coverage_slider(draft)
    if isinstance(rule, Ranked):
        options = {"options": list(DOUBTS), "format_func": DOUBTS.get}
        control(st.selectbox, "Measure doubt by", rule.measure, _sets(rule, "measure"), **options)
    _under_every_rule(draft, max(len(target.scale) for target in held_out.targets.values()))


def layer_sliders(rule: Layered) -> None:
    """The four controls of the hierarchical engine."""

    def coverage(layer: str, name: str, holding: str) -> None:
        note = f"How often its {holding} the expert's decision: 1 − ε."
        share_slider(
            f"{layer} layer: coverage", getattr(rule, name), _sets(rule, name), (1, 99, 1), help=note
        )

    with st.container(horizontal=True):
        coverage("First", "tier_coverage", "options (lowest, in between, highest) include")
        slider(
            "Most options left open",
            round(3 * rule.tier_risk, 2),
            lambda size: _sets(rule, "tier_risk")(size / 3),
            (1, 3, 1),
            help="A claim with more goes to a person. This is three times the first layer's δ.",
        )
    with st.container(horizontal=True):
        coverage("Second", "partial_coverage", "range of levels in between holds")
        note = (
            "A claim with a wider one goes to a person. As a share of all levels in between: this layer's δ."
        )
        share_slider("Widest range", rule.partial_risk, _sets(rule, "partial_risk"), (0, 100, 0.5), help=note)


def _under_every_rule(draft: Strategy, levels: int) -> None:
    with st.container(horizontal=True):
        share_slider(
            "Hold back unusual claims",
            draft.novelty_gate,
            lambda share: {"novelty_gate": share},
            (0, 20, 0.5),
            help="The novelty gate: a claim goes to a person if at most this share of past claims is as unusual.",
        )
        slider(
            "Steps off that still agree",
            draft.tolerance,
            lambda steps: {"tolerance": int(steps)},
            (0, min(levels - 1, _MOST_TOLERANCE), 1),
            help="A prescription that is further from the expert's decision counts as an error.",
        )


def _sets(rule: Routing, name: str) -> Callable[[Any], dict[str, Any]]:
    return lambda value: {"routing": replace(rule, **{name: value})}


def _started(name: str, before: Routing, held_out: Forecast) -> dict[str, Any]:
    """The settings with which a newly chosen rule starts."""
    if name in ("certified", "threshold", "capacity") and isinstance(before, Ranked):
        return {"rule": name, "measure": before.measure}
    if name == "review_cost" and not any(map(pays, held_out.targets.values())):
        return {"rule": name, "error_cost": _ERROR_COST}
    return {"rule": name}
