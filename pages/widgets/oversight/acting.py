"""What the tabs share: who may change things, and the note that a change leaves."""

from typing import NoReturn

import streamlit as st

from eddss_core.store.market import SPECIALIST
from pages.widgets import session
from pages.widgets.text import literal


def read_only() -> bool:
    return SPECIALIST not in session.roles()


def done(message: str) -> NoReturn:
    """Draw the page again under what is now in force, and say what changed."""
    st.session_state["oversight notice"] = message
    st.rerun()


def show_notice() -> None:
    slot = st.empty()  # Always there, so that the tabs below keep their place.
    if message := st.session_state.pop("oversight notice", None):
        slot.success(literal(message))


def key(name: str, *values: object) -> str:
    """A widget's key. The widget starts afresh in another market, and when one of `values` changes."""
    return " ".join(map(str, (name, session.market().name, *values)))
