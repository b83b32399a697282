"""The ways in which every page shows charts, downloads, progress and errors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from eddss_core.errors import EddssError
from eddss_core.progress import Progress
from pages.widgets.text import literal

T = TypeVar("T")


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """Draw a figure. Its key lets the browser update the chart in place, which is much faster."""
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def choose_row(
    table: pd.DataFrame,
    ids: Sequence[T],
    chosen: T | None,
    choose: Callable[[T], object],
    *,
    key: str,
    **options: Any,
) -> None:
    """A table in which a click anywhere in a row hands its id to `choose`. The row of `chosen` is ticked.

    The choice is kept as an id, so it stays on its row when colleagues' work moves the rows.
    """

    def clicked() -> None:
        selection = st.session_state[key]["selection"]
        for row in [cell[0] for cell in selection["cells"]] or selection["rows"]:
            choose(ids[row])

    st.session_state[key] = {"selection": {"rows": [ids.index(chosen)] if chosen in ids else [], "cells": []}}
    st.dataframe(
        table,
        key=key,
        hide_index=True,
        selection_mode=["single-row", "single-cell"],
        on_select=clicked,
        **options,
    )


def download(
    table: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download table"
) -> None:
    """A button for the table as `name`.csv. A function is called only on a click, outside the page's thread."""

    def content() -> bytes:
        from eddss_core.data.exporting import to_csv

        return to_csv(table if isinstance(table, pd.DataFrame) else table())

    st.download_button(
        label,
        content,
        f"{name}.csv",
        "text/csv",
        f"download {name}",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


@contextmanager
def progress(doing: str) -> Iterator[Progress]:
    """A progress bar that is gone when the block ends."""
    bar = st.progress(0.0, literal(doing))
    try:
        yield lambda share, step: bar.progress(min(max(share, 0.0), 1.0), literal(step))
    finally:
        bar.empty()


@contextmanager
def errors() -> Iterator[None]:
    """Show the message of an `EddssError` raised inside, and carry on after the block."""
    try:
        yield
    except EddssError as error:
        message = str(error)
        st.error(literal(message[:1].upper() + message[1:] if message == error.problem else message))
