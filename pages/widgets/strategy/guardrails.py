"""The draft's guardrails, and the form that builds one."""

from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.data.features import EPOCH
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.changes import touched
from eddss_core.strategy.deciding import Decisions
from eddss_core.strategy.guardrails import Guardrail
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, number
from pages.widgets.strategy.drafting import edit, refused
from pages.widgets.text import literal

_EFFECTS = {
    "at most": ["at_most"],
    "at least": ["at_least"],
    "exactly": ["at_least", "at_most"],
    "always review": [],
}
_MOST_CONDITIONS = 4
_CALENDAR = "1900-01-01", "2100-12-31"


def guardrail_controls(draft: Strategy, forecast: Forecast, decisions: Decisions) -> None:
    for position, guardrail in enumerate(draft.guardrails):
        others = {"guardrails": draft.guardrails[:position] + draft.guardrails[position + 1 :]}
        fired = decisions.fired[position]
        effect = f"Touches {number(fired.sum())} of {count(len(forecast))}"
        if guardrail.at_least is not None or guardrail.at_most is not None:
            changed = touched(guardrail, fired, forecast, decisions).sum()
            effect += f", and changes the prescription of {number(changed)}"
        if blank := int(guardrail.unknown(forecast.fields).sum()):
            effect += f". Its value is missing on {count(blank)}, which go to a person where it could matter"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(
                f"{literal(guardrail.describe(forecast.schema))}  \n:gray[{effect}.]", width="stretch"
            )
            st.button("Remove", key=f"remove {position}", on_click=edit, args=[others.copy], type="tertiary")
    with st.container(border=True):
        _form(draft, forecast)


def _form(draft: Strategy, forecast: Forecast) -> None:
    schema, conditions = forecast.schema, st.session_state.setdefault("conditions", 1)
    when = [_condition(position, forecast) for position in range(conditions)]
    then, level, which = st.columns([4, 3, 4])
    limits = _EFFECTS[then.selectbox("Then", list(_EFFECTS))]
    settings: dict[str, Any] = {"when": when, "review": not limits}
    if limits:
        columns: list[str | None] = list(forecast.targets)
        if len({target.scale for target in schema.targets}) == 1:
            columns.insert(0, None)
        target = None
        if len(schema.targets) > 1:
            target = which.selectbox(
                "For", columns, format_func=lambda c: schema.name(c) if c else "Every decision"
            )
        scale = forecast[target or schema.targets[0].column].scale
        rank = level.selectbox("Level", range(len(scale)), len(scale) // 2, scale.labels.__getitem__)
        settings |= {"target": target, **dict.fromkeys(limits, scale.levels[rank])}

    with st.container(horizontal=True):
        complete = all(None not in condition.values() for condition in when)
        if st.button("Add guardrail", type="primary", disabled=not complete):
            edit(lambda: {"guardrails": tuple(dict.fromkeys([*draft.guardrails, Guardrail(**settings)]))})
            if not refused():
                st.session_state["conditions"] = 1
            st.rerun()
        for label, step in (("And another condition", 1), ("One fewer", -1)):
            if 1 <= conditions + step <= _MOST_CONDITIONS:
                more = {"conditions": conditions + step}
                st.button(label, on_click=st.session_state.update, args=[more], type="tertiary")


def _condition(position: int, forecast: Forecast) -> dict[str, Any]:
    """The settings of a condition, with None for what is not filled in yet."""
    left, middle, right = st.columns([4, 3, 4])
    column = left.selectbox(
        "And" if position else "If",
        forecast.fields.columns,
        format_func=forecast.schema.name,
        key=f"if {position}",
    )
    field, key = forecast.fields[column], f"{position} {column}"
    is_date = forecast.schema.kinds.get(column) == "date"
    tests = ["over", "under"] if pd.api.types.is_numeric_dtype(field) else ["one of"]
    if is_date and not forecast.schema.date:
        tests = ["after", "before"]
    test = middle.selectbox("Is", [*tests, "missing", "filled in"], key=f"is {key}")
    if test == "one of":
        seen = sorted(field.dropna().unique())
        chosen = right.multiselect("Values", seen, key=f"values {key}", accept_new_options=True)
        return {"column": column, "one_of": chosen or None}
    if test not in tests:
        return {"column": column, "missing": test == "missing"}
    if "after" in tests:
        day = right.date_input("Date", None, *_CALENDAR, key=f"date {key}")
        limit = None if day is None else float((day - EPOCH.date()).days)
    else:
        label = "Days before the claim" if is_date else "Value"
        limit = right.number_input(label, value=None, step=1.0, format="%.12g", key=f"value {key}")
    return {"column": column, "above" if test == tests[0] else "below": limit}
