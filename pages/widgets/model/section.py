"""A section on the page: its verdict, then its chart or table, and the table to take away."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eddss_core.card.section import Section
from eddss_core.reporting import table_html, unbroken
from pages.widgets import show
from pages.widgets.text import literal


def show_section(
    section: Section, heading: DeltaGenerator | None = None, table_open: bool = False, **chart_options: Any
) -> Any:
    """Draw `section`, and return what its chart returns. `heading` is a place above the section's controls."""
    (heading or st).subheader(literal(section.title), anchor=False, help=literal(section.method) or None)
    st.markdown(literal(unbroken(section.verdict)))
    drawn = None
    if section.chart is not None:
        drawn = show.chart(section.chart, section.name, **chart_options)
    elif section.shown is not None:
        st.html(table_html(section.shown))
    if section.table is None:
        return drawn
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download(section.table, section.name)
        has_both = section.chart is not None and section.shown is not None
        opened = has_both and st.toggle("Show table", table_open, key=f"table {section.name}")
    if opened:
        st.html(table_html(section.shown))
    return drawn
