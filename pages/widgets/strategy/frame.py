"""What the pages that edit the draft have in common: the answer on top, then controls beside results."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from eddss_core.store.comparing import Pair
from eddss_core.strategy.outcomes import Outcome
from pages.widgets import session
from pages.widgets.strategy import activation, drafting
from pages.widgets.strategy.comparison import show_comparison
from pages.widgets.strategy.engine import keep_fitted
from pages.widgets.text import literal


def show_answer(headline: Callable[[Outcome, Outcome], str]) -> tuple[Pair, Outcome, Outcome]:
    """The headline, the draft's buttons and its figures. Gives the claims, and the draft's and the active outcome."""
    top = st.container(horizontal=True, vertical_alignment="center")
    keep_fitted()
    try:
        state, pair = session.state(), drafting.held_out()
        active = drafting.judged(pair.active, state.strategy)
        drafted = drafting.judged(pair.proposed, session.draft().strategy)
    except EddssError:  # Another model was activated, which the draft does not fit.
        top.button("Discard the draft", on_click=session.set_draft, args=[None])
        raise
    with top:
        st.header(headline(drafted, active), anchor=False)
        activation.draft_buttons()
    activation.show_activated()
    show_comparison(drafted, active, state.schema)
    return pair, drafted, active


def open_part(parts: Sequence[str], key: str) -> tuple[str, DeltaGenerator, DeltaGenerator]:
    """The part that is open, the place for its controls, and the place for its results."""
    controls, results = st.columns(2, gap="medium")
    with controls:
        # Tabs, like all containers, are drawn again on every slider move, which the hand can feel.
        part = choice("Part", parts, key=key, width="stretch", persist_state="session")
        drafting.show_refusal()
    return part, controls, results


def choice(label: str, options: Sequence[str], **more: Any) -> str:
    return st.segmented_control(
        label, options, default=options[0], required=True, label_visibility="collapsed", **more
    )


def target_choice(schema: Schema) -> str:
    """A target's column. It is asked for only where there are several."""
    columns = [target.column for target in schema.targets]
    if len(columns) == 1:
        return columns[0]
    return choice("Decision", columns, format_func=lambda column: literal(schema.name(column)))
