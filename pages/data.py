"""Data: start a market from a file of past claims, or add claims to this one."""

import streamlit as st

from eddss_core import wording
from pages.widgets import session, show
from pages.widgets.data.adding import show_adding
from pages.widgets.data.founding import show_founding
from pages.widgets.data.overview import show_overview
from pages.widgets.text import literal

market, state = session.market(), session.state()
facts = wording.count(len(state.layout.features), "fact")
st.header(
    f"{literal(market.name)} holds {wording.count(state.claims)}, and its model weighs {facts}", anchor=False
)

if market.workspace.is_demo:
    st.info("The demo holds only the sample. Run EDDSS on your own machine to bring your own claims.")
    show_overview(state.layout)
else:
    founding, adding, overview = st.tabs(
        ["Start a new market", "Add claims to this market", "This market's columns"],
        key="data",
        on_change="rerun",
    )
    if founding.open:
        with founding, show.errors():
            show_founding()
    if adding.open:
        with adding, show.errors():
            show_adding()
    if overview.open:
        with overview:
            show_overview(state.layout)
