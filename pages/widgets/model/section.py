"""A section on the page: its verdict, then its chart or table, and the table to take away."""

from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.card.section import Section
from pages.widgets import show
from pages.widgets.text import literal


def show_section(section: Section, table_open: bool = False, **chart_options: Any) -> Any:
    """Draw `section`, and return what its chart returns."""
    st.subheader(literal(section.title), anchor=False, help=literal(section.method) or None)
    st.markdown(literal(section.verdict))
    drawn = None
    if section.chart is not None:
        drawn = show.chart(section.chart, section.name, **chart_options)
    elif section.shown is not None:
        _table(section.shown)
    buttons = st.container(horizontal=True, vertical_alignment="center")
    if section.table is not None:
        with buttons:
            show.download(section.table, section.name)
    if (
        section.chart is not None
        and section.shown is not None
        and buttons.toggle("Show table", table_open, key=f"table {section.name}")
    ):
        _table(section.shown)
    return drawn


def _table(shown: pd.DataFrame) -> None:
    # Headers may repeat, as readable names do: trailing spaces keep them apart.
    headers = [literal(header) + " " * place for place, header in enumerate(shown.columns)]
    st.table(shown.map(literal).set_axis(headers, axis=1), hide_index=True, border="horizontal")
