"""The draft's smoothing: a shape and its strength, or a relation that is set level by level."""

from dataclasses import replace
from typing import Any

import streamlit as st

from eddss_core.charts.strategy import smoothing_chart
from eddss_core.model.forecast import TargetForecast
from eddss_core.strategy.describing import OWN_RELATION, SHAPES
from eddss_core.strategy.smoothing import Relation, Shape, as_relation, smoothing_matrix
from eddss_core.strategy.strategy import Strategy
from pages.widgets import show
from pages.widgets.strategy.drafting import control, share_slider, slider

_CHOICES = {"none": "No smoothing", **SHAPES, "own": OWN_RELATION}


def smoothing_controls(draft: Strategy, target: TargetForecast) -> None:
    smoothing = draft.smoothing
    matrix = smoothing_matrix(smoothing, draft.smoothing_strength, target.prior)

    def choose(choice: str) -> dict[str, Any]:
        return {"smoothing": as_relation(matrix) if choice == "own" else choice, "smoothing_strength": 1}

    chosen = smoothing.shape if isinstance(smoothing, Shape) else smoothing or "none"
    control(
        st.selectbox,
        "Smoothing",
        "own" if isinstance(chosen, Relation) else chosen,
        choose,
        options=list(_CHOICES),
        format_func=_CHOICES.get,
        help="Ordinal label smoothing. It changes prescriptions, but never the uncertainty or the plausible levels.",
    )
    if smoothing is None:
        st.caption(
            "Smoothing reads each past decision as partly a vote for the levels near it. Use it to correct a habit, "
            "such as rounding down. Smoothing by age needs a new model: see Retrain."
        )
        return
    slider("Strength", draft.smoothing_strength, lambda new: {"smoothing_strength": new}, (0, 2, 0.05))
    if isinstance(smoothing, Relation):
        _level_sliders(smoothing, target.scale.labels)
    show.chart(smoothing_chart(matrix, target.scale), "smoothing")


def _level_sliders(relation: Relation, labels: list[str]) -> None:
    which, amount, direction = st.columns([2, 3, 3])
    rank = which.selectbox("Level", range(len(labels)), format_func=labels.__getitem__)

    def with_share(name: str, share: float) -> dict[str, Relation]:
        shares = list(getattr(relation, name))
        shares[rank] = share
        return {"smoothing": replace(relation, **{name: tuple(shares)})}

    with amount:
        share_slider("Gives away", relation.alpha[rank], lambda share: with_share("alpha", share), help="α")
    with direction:
        share_slider(
            "Of that, downwards",
            relation.down[rank],
            lambda share: with_share("down", share),
            disabled=rank in (0, len(labels) - 1),
        )
