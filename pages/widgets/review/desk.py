"""Which claim is on the desk, and what happened to the one before. The claim's id lives in the page's link."""

from collections.abc import Callable

import streamlit as st

from eddss_core.errors import EddssError
from eddss_core.store import cases, queue
from eddss_core.store.queue import Query
from pages.widgets import session
from pages.widgets.text import literal


def current_claim(query: Query, *, reserving: bool) -> str | None:
    """The claim in the link, or else the next one in the queue. Skipped claims come round again at the end."""
    linked = st.query_params.get("claim")
    claim_id = (
        _next_claim(query, reserving) if st.session_state.pop("moving on", False) or not linked else linked
    )
    if claim_id is None:
        st.query_params.pop("claim", None)
    elif claim_id != linked:
        take(claim_id)
    return claim_id


def _next_claim(query: Query, reserving: bool) -> str | None:
    for skip in (_skipped(), ()):
        st.session_state["skipped"] = skip
        if reserving:
            claim_id = queue.next_claim(session.market(), query, skip)
        else:
            claim_id = next(iter(queue.upcoming(session.market(), query, 1, skip)), None)
        if claim_id is not None:
            return claim_id
    return None


def take(claim_id: str) -> None:
    st.query_params["claim"] = claim_id


def clear() -> None:
    """Make room for the next claim. The link changes only once, so the browser's history has one step a claim."""
    st.session_state["moving on"] = True


def skip(claim_id: str) -> None:
    st.session_state["skipped"] = (*_skipped()[-500:], claim_id)
    clear()


def look_ahead(query: Query, claim_id: str | None) -> None:
    """Have the next claims explained while this one is read."""
    if st.session_state.get("looked ahead") != (query, claim_id):
        st.session_state["looked ahead"] = query, claim_id
        cases.look_ahead(session.market(), query, _skipped())


def attempt(action: Callable[[], object]) -> None:
    """Run an action from a callback. If it is refused, the claim stays and the page says why."""
    try:
        action()
    except EddssError as error:
        st.session_state["refusal"] = str(error)


def finish(claim_id: str, outcome: str) -> None:
    """Go on to the next claim, and leave a way back to this one."""
    st.session_state["finished"] = session.market().name, claim_id, outcome
    clear()


def show_notice() -> None:
    slot = st.empty()  # Always there, so that the claim below keeps its place and is updated, not rebuilt.
    if refusal := st.session_state.pop("refusal", None):
        slot.error(literal(refusal))


def show_finished() -> None:
    """What became of the last claim. A click opens it again, for a letter or a correction."""
    market, claim_id, outcome = st.session_state.get("finished", (None, "", ""))
    slot = st.empty()
    if market == session.market().name:
        slot.button(
            literal(f"Back to {claim_id} ({outcome})"),
            key="last claim",
            shortcut="B",
            disabled=claim_id == st.query_params.get("claim"),
            icon=":material/history:",
            type="tertiary",
            wrap=False,
            on_click=take,
            args=(claim_id,),
        )


def _skipped() -> tuple[str, ...]:
    return st.session_state.get("skipped", ())
