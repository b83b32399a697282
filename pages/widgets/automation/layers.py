"""The engine, and for the hierarchical one its costs, its four controls and its Pareto front."""

from dataclasses import asdict, replace

import pandas as pd
import streamlit as st

from eddss_core.charts.automation import front_chart
from eddss_core.model.forecast import Forecast
from eddss_core.store.comparing import Pair
from eddss_core.strategy.curve import automation_curve
from eddss_core.strategy.front import DRAWS, pareto_front
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.outcomes import Outcome
from eddss_core.strategy.routing import Layered, Threshold
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import number
from pages.widgets import session, show
from pages.widgets.automation.rules import layer_sliders
from pages.widgets.strategy.costs import lean_slider
from pages.widgets.strategy.drafting import edit
from pages.widgets.strategy.engine import engine_choice


def engine_controls(draft: Strategy, held_out: Forecast) -> None:
    engine_choice()
    if not is_hierarchical(held_out):
        return
    lean_slider(draft.costs)
    if isinstance(draft.routing, Layered):
        layer_sliders(draft.routing)
    else:
        st.button("Use its own rule", on_click=edit, args=[lambda: {"routing": Layered()}])
    if draft.smoothing is not None:
        st.caption(
            "The draft has smoothing, so it prescribes the level of least expected cost, as an ensemble does."
        )


def show_front(pair: Pair, draft: Strategy, drafted: Outcome) -> None:
    with st.spinner("Trying settings"):
        front = pareto_front(pair.proposed, draft)
    if front.empty:
        st.info("No setting automates a claim: guardrails or the novelty gate hold them all back.")
        return
    chosen = {"automation": drafted.automation.value, "agreement": drafted.automatic_agreement.value}
    active = automation_curve(pair.active, replace(session.state().strategy, routing=Threshold()))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**Click a point** to use its settings: the best of {number(DRAWS)} random ones.",
            width="stretch",
        )
        show.download(
            lambda: pd.DataFrame(map(asdict, front["rule"])).join(front.drop(columns="rule")), "front"
        )
    chart = front_chart(front, {"Chosen": chosen}, active)
    show.chart(chart, "front", on_select=lambda: _pick(front), selection_mode="points")


def _pick(front: pd.DataFrame) -> None:
    for point in st.session_state["front"]["selection"]["points"]:
        if point["curve_number"] == 0:
            edit(lambda row=point["point_index"]: {"routing": front["rule"][row]})  # type: ignore[misc]
