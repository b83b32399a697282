"""What an assessor does with a claim, by mouse or by keyboard.

Every widget's key names its claim, so that a late click can never land on the next one.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import streamlit as st

from eddss_core.data.scale import Level
from eddss_core.store import deciding, log, tables
from eddss_core.store.cases import Case
from eddss_core.store.market import MAX_NOTE
from pages.widgets import session
from pages.widgets.review import desk
from pages.widgets.text import literal

DOUBLE_CLICK_SECONDS = 0.5
_MOVES = {"Park": (deciding.park, "parked"), "Escalate": (deciding.escalate, "escalated")}
# Streamlit cannot move the focus. The keyboard needs it in a form's first field, and out again for shortcuts.
# Each kind of field loads when it is first used, so a later one can be drawn before the first.
_FOCUS = """function focus(selector, tries) {
  const field = document.querySelector(`${selector} > :first-child input`);
  if (!field) return tries && setTimeout(focus, 50, selector, tries - 1);
  field.focus({preventScroll: true});
  field.closest(selector).onkeyup = event => event.key === "Escape" && event.target.blur();
}"""


def show_moves(case: Case, may_act: bool) -> None:
    """The ways to leave a claim undecided."""
    small = partial(st.button, type="tertiary")
    if may_act and case.waiting:
        if case.status != tables.OPEN:
            back = partial(deciding.return_to_queue, session.market(), case)
            small("Return to queue", key=_key(case, "return"), on_click=desk.attempt, args=(back,))
        for move in _MOVES:
            small(move, key=_key(case, move), shortcut=move[0], on_click=_ask, args=(case, move))
    small("Next", key=_key(case, "next"), shortcut="N", on_click=desk.skip, args=(case.id,))


def show_decision(case: Case) -> None:
    asked = st.session_state.get("asked", {}).get(_key(case))
    snapshot = case.snapshot
    if asked in _MOVES and case.waiting:
        _ask_note(case, asked)
    elif case.decision:
        if asked:
            _ask_levels(case, "Record correction", case.decision.levels, "Why it is corrected", cancel=True)
        else:
            st.button("Correct", key=_key(case, "correct"), on_click=_ask, args=(case, "Correct"))
    elif not case.waiting:
        return
    elif (role := deciding.deciding_role(case.status)) not in session.roles():
        st.caption(f"Deciding this claim takes the role {role}.")
    elif snapshot is None:
        _ask_levels(case, "Record", {}, "Optional")
    elif case.first:
        _ask_levels(case, "Record", case.first.levels, "Needed for a third choice")
    elif snapshot.polarised:
        _ask_levels(case, "Record", {}, "Needed if you differ from the prescription")
    elif asked:
        _ask_levels(case, "Record", snapshot.prescribed, "Why you differ", cancel=True)
    else:
        with st.container(horizontal=True):
            accept = partial(_accept, case, snapshot.prescribed)
            st.button("Accept", key=_key(case, "accept"), type="primary", shortcut="A", on_click=accept)
            st.button(
                "Override", key=_key(case, "override"), shortcut="O", on_click=_ask, args=(case, "Override")
            )


def _ask_levels(case: Case, label: str, start: Mapping[str, Level], hint: str, cancel: bool = False) -> None:
    schema, keys = case.layout.schema, {column: _key(case, f"level {column}") for column in case.caps}

    def submit() -> None:
        levels = {column: st.session_state[key] for column, key in keys.items()}
        _record(case, levels, st.session_state[_key(case, "reason")])

    with _form(case, label, submit, cancel):
        for target in schema.targets:
            allowed = target.scale.levels[: case.caps[target.column] + 1]
            st.selectbox(
                literal(schema.name(target.column)),
                allowed,
                allowed.index(start[target.column]) if start.get(target.column) in allowed else None,
                target.scale.label,
                keys[target.column],
                placeholder="Choose",
                filter_mode="prefix",
                required=True,  # Without it, Tab stops at a button that clears the field.
                width=170 if target.scale.is_text else 115,
            )
        st.text_input("Reason", key=_key(case, "reason"), placeholder=hint, max_chars=MAX_NOTE)


def _ask_note(case: Case, move: str) -> None:
    action, done = _MOVES[move]

    def submit() -> None:
        action(session.market(), case, st.session_state[_key(case, "note")])
        _ask(case, None)
        desk.finish(case.id, done)

    with _form(case, move, submit, cancel=True):
        st.text_input(f"Why is it {done}?", key=_key(case, "note"), max_chars=MAX_NOTE)


@contextmanager
def _form(case: Case, label: str, submit: Callable[[], None], cancel: bool) -> Iterator[None]:
    """One row: the block's fields, of which the first takes the focus, and then the buttons."""
    # A name of its own keeps the focus from going to the form before, while that is still on the screen.
    name = f"form{abs(hash(_key(case, label)))}"
    with (
        st.form(name, border=False),
        st.container(horizontal=True, vertical_alignment="bottom", key=f"{name}-row"),
    ):
        yield
        st.form_submit_button(label, type="primary", on_click=desk.attempt, args=(submit,))
        if cancel:
            st.form_submit_button("Cancel", on_click=_ask, args=(case, None))
        script = f"<script>({_FOCUS})('.st-key-{name}-row', 1200)</script>"
        st.html(script, unsafe_allow_javascript=True, width="content")


def _accept(case: Case, levels: Mapping[str, Level]) -> None:
    # The next claim can be drawn between the two halves of a double click, or while the key is held.
    last, st.session_state["acted at"] = st.session_state.get("acted at", 0), time.monotonic()
    if time.monotonic() - last > DOUBLE_CLICK_SECONDS:
        desk.attempt(partial(_record, case, levels))


def _record(case: Case, levels: Mapping[str, Level], reason: str = "") -> None:
    st.session_state["acted at"] = time.monotonic()
    if case.decision:
        deciding.correct(session.market(), case, levels, reason)
    elif deciding.decide(session.market(), case, levels, reason):
        desk.finish(case.id, log.in_words(levels, case.layout.schema))
    _ask(case, None)


def _ask(case: Case, form: str | None) -> None:
    st.session_state["asked"] = {_key(case): form}


def _key(case: Case, part: str = "") -> str:
    return f"{part} {session.market().name} {case.id} {case.key.version} {case.snapshot is None}"
