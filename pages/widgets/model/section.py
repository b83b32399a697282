"""A section on the page: its verdict, then its chart or table, and the table to take away."""

from collections.abc import Mapping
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
    _show_verdict(section, heading)
    return _show_evidence(section, table_open, **chart_options)


def show_in_turn(sections: Mapping[str, Section]) -> None:
    """All the verdicts, beside the one chart that is chosen by its key. Each chart slows a page's opening."""
    verdicts, evidence = st.columns([2, 3], gap="large")
    with verdicts:
        for section in sections.values():
            _show_verdict(section)
    with evidence:
        charts = [name for name, section in sections.items() if section.chart is not None]
        chosen = st.segmented_control(
            "Chart", charts, default=charts[0], required=True, label_visibility="collapsed"
        )
        _show_evidence(sections[chosen])


def _show_verdict(section: Section, heading: DeltaGenerator | None = None) -> None:
    (heading or st).subheader(literal(section.title), anchor=False, help=literal(section.method) or None)
    st.markdown(literal(unbroken(section.verdict)))


def _show_evidence(section: Section, table_open: bool = False, **chart_options: Any) -> Any:
    drawn = None
    if section.chart is not None:
        drawn = show.chart(section.chart, section.name, **chart_options)
    elif section.shown is not None:
        st.html(table_html(section.shown))
    if section.table is None:
        return drawn
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download(section.table, section.name)
        hidden = None if section.chart is None else section.shown
        opened = hidden is not None and st.toggle("Show table", table_open, key=f"table {section.name}")
    if opened:
        st.html(table_html(hidden))
    return drawn
