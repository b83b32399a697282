"""Panels that change a claim, on screen only."""

from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.data.features import feature_name
from eddss_core.explanation.capturing import facts, snapshots
from eddss_core.explanation.counterfactuals import (
    MOST_CHANGES,
    Counterfactual,
    counterfactuals,
    fixed_by_default,
)
from eddss_core.explanation.dependence import dependence, differ
from eddss_core.explanation.snapshot import Snapshot, TargetSnapshot
from eddss_core.explanation.text import reasons
from eddss_core.explanation.what_if import what_if
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.strategy.strategy import Strategy
from pages.widgets.claim.view import bullets, show_claim
from pages.widgets.text import literal


def show_what_if(
    snapshot: Snapshot, model: Model, claim: Forecast, strategy: Strategy, preview: bool
) -> None:
    """Inputs for any of the claim's fields, and what would then be prescribed."""
    (fields,) = claim.fields.to_dict("records")
    ranked = [reason.fact.column for reason in reasons(snapshot, snapshot.targets[0])]
    usual = {*fixed_by_default(model), snapshot.targets[0].request_column}
    first = [column for column in ranked if column not in usual][:2]
    names = {fact.column: fact.name for fact in snapshot.facts}
    key = f"what if {snapshot.claim_id}"
    chosen = st.multiselect("Facts to change", names, first, names.__getitem__, key=key)
    cells, changes = st.columns(3), {}
    for place, column in enumerate(chosen):
        with cells[place % 3]:
            value = _input(model, column, fields[column], f"{key} {column}")
        if differ(value, fields[column]):
            changes[column] = value
    if not changes:
        st.caption("Change a value to see what would be prescribed. Nothing here is recorded.")
        return
    changed, followed = what_if(model, claim, changes)
    (other,) = snapshots(model, changed, strategy, preview=preview)
    outcomes = [
        f"{now.name} would stay at {now.label(now.prescribed)}"
        if then.prescribed == now.prescribed
        else f"{now.name} would go from {now.label(now.prescribed)} to {now.label(then.prescribed)}"
        for now, then in zip(snapshot.targets, other.targets, strict=True)
    ]
    st.markdown(f"**{literal('. '.join(outcomes))}.**")
    if followed:
        st.caption(
            literal(f"Changed along, to stay consistent – {'; '.join(map(str, facts(model, followed)))}.")
        )
    show_claim(other)


def _input(model: Model, column: str, value: Any, key: str) -> Any:
    label, layout = literal(feature_name(model.layout, column)), model.layout
    value = None if pd.isna(value) else value
    known = model.coding.categories[layout.features.index(column)]
    if known is not None:
        options = list(dict.fromkeys([value, *known, None]))
        return st.selectbox(label, options, format_func=lambda v: "not given" if v is None else v, key=key)
    if layout.kinds[column] == "date":
        label += " (days before the claim)" if layout.schema.date else " (days since 2000)"
    step = dependence(model).step(column)
    return st.number_input(label, value=value, step=step, format="%g", placeholder="not given", key=key)


def show_counterfactuals(snapshot: Snapshot, model: Model, claim: Forecast, strategy: Strategy) -> None:
    """The smallest changes that would raise and lower each prescription."""
    answers = st.container()
    requests = {target.request_column for target in snapshot.targets}
    names = {fact.column: fact.name for fact in snapshot.facts if fact.column not in requests}
    with st.expander("Facts to leave alone"):
        usual = [column for column in fixed_by_default(model) if column in names]
        fixed = st.multiselect(
            "Facts to leave alone", names, usual, names.__getitem__, label_visibility="collapsed"
        )
    with answers, st.spinner("Trying changes on the model"):
        for target in snapshot.targets:
            for direction in (1, -1):
                if target.prescribed == (target.highest if direction > 0 else 0):
                    continue
                found = counterfactuals(model, claim, target.column, direction, strategy, fixed)
                ways = [_way(snapshot, model, target, way) for way in found]
                none = f"No realistic change to {MOST_CHANGES} facts or fewer was found."
                st.markdown(bullets(_title(target, direction), ways or [none]))
        st.caption(
            "Each was tried on the model. They are for your eyes: a claimant could use them to game a claim."
        )


def _title(target: TargetSnapshot, direction: int) -> str:
    now = target.label(target.prescribed)
    if target.scale.is_text:
        return (
            f"{target.name}: what would move it from {now} towards {target.label(-1 if direction > 0 else 0)}"
        )
    return f"{target.name}: what would {'raise' if direction > 0 else 'lower'} it from {now}"


def _way(snapshot: Snapshot, model: Model, target: TargetSnapshot, way: Counterfactual) -> str:
    own = {fact.column: fact.value for fact in snapshot.facts}
    changes = " and ".join(
        f"{f.name} were {f.value} (now {own[f.column]})" for f in facts(model, way.changes)
    )
    along = " and ".join(f"{fact.name} {fact.value}" for fact in facts(model, way.followed))
    return f"{target.label(way.rank)} if {changes}" + (f", with {along}" if along else "")
