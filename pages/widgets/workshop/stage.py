"""What all scenes share: the model, and the look for a projector."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eddss_core.charts.workshop import enlarged
from eddss_core.model.model import Model
from eddss_core.store.founding import SAMPLE
from eddss_core.store.market import SYSTEM, Market, NotFound, User
from eddss_core.store.models import get_model
from pages.widgets import session, show

COLUMN = "parts_granted"
"""The target of the scenes that show only one."""
IN_LINK: dict[str, Any] = {"bind": "query-params"}


@st.cache_resource(show_spinner="Learning from the synthetic claims", show_time=True)
def sample_model() -> Model:
    """The sample market's first model. Where there is no such market, it is fitted, and nothing is stored."""
    try:
        return get_model(Market(session.workspace(), SAMPLE, User(SYSTEM)), 1)
    except NotFound:
        from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
        from eddss_core.model.fitting import fit

        return fit(sample_claims(), SAMPLE_SCHEMA)


def desk_and_screen() -> list[DeltaGenerator]:
    """The place for the controls and figures, and the place for the charts."""
    return st.columns([1, 3], gap="large")


def show_figures(figures: Mapping[str, str]) -> None:
    for title, value in figures.items():
        st.metric(title, value)


def project(chart: go.Figure, key: str, left: int = 108) -> None:
    show.chart(enlarged(chart, left), key)
