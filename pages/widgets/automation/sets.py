"""The draft's sets of plausible levels, and how they keep their promise."""

import streamlit as st

from eddss_core.charts.automation import level_coverage_chart, sets_chart
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.describing import SET_SCORES
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.set_quality import coverage_by_level, crossed_sets, set_curves, set_figures
from eddss_core.wording import number, percent
from pages.widgets import show
from pages.widgets.strategy.drafting import control
from pages.widgets.strategy.frame import choice, target_choice
from pages.widgets.strategy.routing import coverage_slider

_CAPTIONS = {
    "least_ambiguous": "Every level that is likely enough. A set may be empty.",
    "adaptive": "The likeliest levels first. Hard claims get more of them.",
    "contiguous": "One range, grown outward from the likeliest level.",
}


def set_controls(draft: Strategy) -> None:
    coverage_slider(draft)
    control(
        st.radio,
        "Kind of set",
        draft.set_score,
        lambda score: {"set_score": score},
        options=list(SET_SCORES),
        format_func=SET_SCORES.get,
        captions=[_CAPTIONS[score] for score in SET_SCORES],
        help="The conformal score: least ambiguous (LAC), adaptive (APS) or contiguous.",
    )
    control(
        st.toggle,
        "Keep the promise for each level",
        draft.set_by_level,
        lambda by_level: {"set_by_level": by_level},
        help="Calibrates each level by itself. Rare levels are then covered too, and the sets grow.",
    )


def show_set_quality(held_out: Forecast, draft: Strategy) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = choice("View", ["By coverage asked for", "By level"], key="sets view")
        target = held_out[target_choice(held_out.schema)]
    sets = crossed_sets(target, draft.set_coverage, draft.set_score, draft.set_by_level)
    if view == "By level":
        show.chart(level_coverage_chart(coverage_by_level(target, sets), draft.set_coverage), "levels")
    else:
        curves = {SET_SCORES[score]: curve for score, curve in set_curves(target, draft.set_by_level).items()}
        show.chart(sets_chart(curves, draft.set_coverage), "sets")
    found = set_figures(target, sets)
    st.markdown(
        f"On claims that did not calibrate them, {percent(found['coverage'], 1)} of the sets hold the expert's "
        f"decision. A set has {number(found['size'], 2)} levels on average, and {percent(found['gaps'], 1)} skip one."
    )
