"""Confirming which column plays which role."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.data.levels import natural_levels, seen_levels
from eddss_core.data.limits import MAX_LEVELS
from eddss_core.data.schema import Schema, Target
from eddss_core.errors import EddssError
from pages.widgets.data.upload import Upload, bound
from pages.widgets.text import literal

_IN_COLUMN, _DERIVED = "In a column", "Paid ÷ claimed"
_ROLES = {
    "id": ("Claim id", "Without one, an id is made from the claim's facts."),
    "date": ("Claim date", "The newest claims are kept back to test the model."),
    "assessor": ("Assessor", "Used to compare assessors, never to prescribe."),
}
_TERMS = {
    "requested": ("Request", "No prescription exceeds it."),
    "amount": ("Amount", "The money that a percentage is a share of."),
    "final": ("After review", "The decision after a second look, where there was one."),
}
_KINDS: dict[str, Any] = {"Number": "number", "Text": "category", "Date": "date"}


def propose(upload: Upload, claims: pd.DataFrame) -> None:
    """Give a newly read file its first schema."""
    if upload.schema is None:
        upload.schema = Schema(targets=[])
        with suppress(EddssError):  # Where no column looks like a decision, the user chooses.
            upload.schema = Schema.infer(claims)


def ask_decision(upload: Upload, claims: pd.DataFrame) -> None:
    """The targets, their levels and their terms."""
    targets = _schema(upload).targets
    derived = any(target.paid for target in targets)
    left, right = st.columns([2, 3])
    way = left.segmented_control(
        "The decision is", [_IN_COLUMN, _DERIVED], default=_DERIVED if derived else _IN_COLUMN, required=True
    )
    with right:
        if way == _DERIVED:
            _ask_derived(upload, claims, targets[0] if derived else None)
        else:
            if derived:
                _retarget(upload, claims, [])
            chosen = [target.column for target in _schema(upload).targets]
            change = partial(_retarget, upload, claims)
            bound(st.multiselect, "Decision columns", "targets", chosen, change, options=claims.columns)
    for target in _schema(upload).targets:
        if not target.paid:
            _ask_levels(upload, claims[target.column], target)


def ask_roles(upload: Upload, claims: pd.DataFrame) -> None:
    """The id, date and assessor, and each target's request, amount and final decision."""
    schema = _schema(upload)

    def ask(roles: dict[str, tuple[str, str]], holder: Schema | Target, prefix: str = "") -> None:
        owner = getattr(holder, "column", None)
        for place, (role, (label, note)) in zip(st.columns(3), roles.items(), strict=False):
            key, change = f"{role} of {owner}", partial(_set_role, upload, owner, role)
            settings = {"options": claims.columns, "index": None, "placeholder": "None", "help": note}
            bound(place.selectbox, prefix + label, key, getattr(holder, role), change, **settings)

    ask(_ROLES, schema)
    for target in schema.targets:
        terms = {role: texts for role, texts in _TERMS.items() if not (role == "amount" and target.paid)}
        ask(terms, target, f"{literal(schema.name(target.column))}: " if len(schema.targets) > 1 else "")


def ask_columns(upload: Upload, claims: pd.DataFrame) -> None:
    """Each column's readable name and kind, and which ones to ignore or to hold fixed."""
    schema, columns = _schema(upload), list(claims.columns)
    kinds = [
        "Number" if dtype.kind in "if" else "Date" if dtype.kind == "M" else "Text" for dtype in claims.dtypes
    ]
    table = pd.DataFrame({"Column": columns, "Shown as": map(schema.name, columns), "Read as": kinds})

    def apply_edits() -> None:
        edits = {columns[int(row)]: edit for row, edit in st.session_state["columns"]["edited_rows"].items()}
        names = {
            **schema.names,
            **{name: edit["Shown as"] for name, edit in edits.items() if "Shown as" in edit},
        }
        read_as = {name: _KINDS[edit["Read as"]] for name, edit in edits.items() if edit.get("Read as")}
        names = {column: name for column, name in names.items() if name}
        upload.schema = replace(schema, names=names, kinds={**schema.kinds, **read_as})

    left, right = st.columns([3, 2], gap="large")
    choice = st.column_config.SelectboxColumn(options=list(_KINDS), required=True)
    settings: dict[str, Any] = {
        "disabled": ["Column"],
        "hide_index": True,
        "column_config": {"Read as": choice},
    }
    left.data_editor(table, key="columns", on_change=apply_edits, height=318, **settings)
    facts = [name for name in columns if name not in schema.reserved]
    for role, label in (("ignore", "Ignore these columns"), ("fixed", "Never suggest changing these")):
        chosen = [name for name in getattr(schema, role) if name in facts]
        bound(right.multiselect, label, role, chosen, partial(_set_role, upload, None, role), options=facts)
    change = partial(_set_role, upload, None, "currency")
    bound(right.text_input, "Currency", "currency", schema.currency, change, max_chars=8, placeholder="€")


def forget_kinds(upload: Upload) -> None:
    upload.schema = replace(_schema(upload), kinds={})
    st.session_state.pop("columns", None)


def _ask_derived(upload: Upload, claims: pd.DataFrame, target: Target | None) -> None:
    numbers = list(claims.select_dtypes("number"))
    paid, amount = (
        place.selectbox(
            label, numbers, numbers.index(column) if column in numbers else None, placeholder="Choose"
        )
        for place, label, column in zip(
            st.columns(2),
            ("Paid", "Claimed"),
            (target and target.paid, target and target.amount),
            strict=True,
        )
    )
    if not target or (paid, amount) != (target.paid, target.amount):
        name = next(name for name in ("granted", "share granted", "share paid") if name not in claims)
        whole = paid and amount and paid != amount
        _retarget(upload, claims, [Target(name, paid=paid, amount=amount)] if whole else [])


def _ask_levels(upload: Upload, cells: pd.Series, target: Target) -> None:
    placed = list(target.levels or upload.orders.get(target.column, []))
    known = upload.remembered(
        f"levels {target.column}", cells.dtype, lambda: natural_levels(cells) or seen_levels(cells)
    )
    if len(known) > 2 * MAX_LEVELS:
        return

    def place(levels: list[Any]) -> None:
        upload.orders[target.column] = levels
        upload.schema = _schema(upload).with_target(target.column, levels=levels if len(levels) > 1 else None)

    bound(
        st.multiselect,
        f"Levels of {literal(_schema(upload).name(target.column))}, from lowest to highest",
        f"levels of {target.column}",
        placed,
        place,
        options=list(dict.fromkeys([*known, *placed])),
        max_selections=MAX_LEVELS,
        select_all=False,
        placeholder="Choose the lowest level first",
    )


def _retarget(upload: Upload, claims: pd.DataFrame, chosen: Sequence[str | Target]) -> None:
    """Propose terms for new targets, and keep what the user has confirmed."""
    schema = _schema(upload)
    before = {target.column: target for target in schema.targets if not target.paid}
    proposal = Schema.infer(claims, chosen) if chosen else Schema(targets=[])
    changed = replace(schema, targets=[before.get(target.column, target) for target in proposal.targets])
    roles = {role: getattr(schema, role) or getattr(proposal, role) for role in _ROLES}
    free: dict[str, Any] = {role: None if name in changed.outcomes else name for role, name in roles.items()}
    upload.schema = replace(changed, **free)


def _set_role(upload: Upload, target: str | None, role: str, value: Any) -> None:
    schema = _schema(upload)
    upload.schema = (
        schema.with_target(target, **{role: value}) if target else replace(schema, **{role: value})
    )


def _schema(upload: Upload) -> Schema:
    return upload.schema or Schema(targets=[])
