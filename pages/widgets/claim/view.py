"""A claim as its snapshot shows it: the words first, and the rest one click away."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import pandas as pd
import streamlit as st

from eddss_core.charts.claim import decision_plot, force_plot, probability_chart
from eddss_core.charts.claim_report import claim_card
from eddss_core.explanation.certainty import certainty
from eddss_core.explanation.snapshot import Fact, Snapshot
from eddss_core.explanation.text import effect_text, plain_list
from pages.widgets.show import chart, errors
from pages.widgets.text import literal

Panels = Mapping[str, Callable[[], object]]
"""For each title, what draws the panel. Only the open one is called."""


def show_claim(snapshot: Snapshot, *, automation: bool = False) -> None:
    """Each target's prescription, payout and decision logic, under the route and its reason."""
    st.html(claim_card(snapshot, automation=automation))


@st.fragment
def show_details(snapshot: Snapshot, more: Panels | None = None, key: str = "claim") -> None:
    """A row of panels: those that the snapshot fills, and `more`. The choice stays from claim to claim."""
    panels: Panels = {
        "Charts": partial(_charts, snapshot, key),
        "How sure": partial(show_certainty, snapshot, key),
        "All facts": partial(_facts, snapshot),
        **(more or {}),
    }
    chosen = st.pills("Details", list(panels), key=f"{key} details", label_visibility="collapsed")
    if chosen:
        with errors():
            panels[chosen]()


def _charts(snapshot: Snapshot, key: str) -> None:
    for target in snapshot.targets:
        st.markdown(
            f"**{literal(target.name)}: from a typical claim to this one**",
            help="Each bar is a fact's Shapley value: how far it moves the prescription, compared with "
            "typical past claims. Blue raises it, and orange lowers it. The upper chart is a force plot, "
            "and the lower one a decision plot.",
        )
        chart(force_plot(snapshot, target), f"{key} force {target.column}")
        chart(decision_plot(snapshot, target), f"{key} decision {target.column}")


def bullets(title: str, items: Iterable[object]) -> str:
    """Markdown for a titled list of users' text."""
    return "\n".join([f"**{literal(title)}**", *(f"- {literal(item)}" for item in items)])


def show_certainty(snapshot: Snapshot, key: str = "claim", drivers: Mapping[str, list[Fact]] = {}) -> None:
    """`drivers` gives, for each target, the facts that make it uncertain."""
    for target in snapshot.targets:
        sure = certainty(snapshot, target)
        st.markdown(
            f"**{literal(target.name)}: {sure.word.lower()}.** {sure.cause} {literal(sure.plausible)} {sure.promise}"
        )
        if found := drivers.get(target.column):
            st.markdown(bullets("The doubt comes mostly from", found))
        chart(probability_chart(target), f"{key} chances {target.column}")
        st.caption(sure.figures, help="Ordinal variance, split into its aleatoric and epistemic parts.")


def _facts(snapshot: Snapshot) -> None:
    for target, column in zip(snapshot.targets, st.columns(len(snapshot.targets)), strict=True):
        raising, lowering = plain_list(snapshot, target)
        lines = [f"{r.fact} ({effect_text(r.effect, target.scale)})" for r in raising + lowering]
        title = f"{target.name}: largest effects, in {target.scale.unit}"
        column.markdown(bullets(title, lines or ["No fact has an effect."]))
    table = pd.DataFrame(
        {"Fact": [f.name for f in snapshot.facts], "Value": [f.value for f in snapshot.facts]}
    )
    for target in snapshot.targets:
        table[f"Effect on {target.name}"] = target.contributions
    effect = st.column_config.NumberColumn(format="%+.2f")
    weight = table.iloc[:, 2:].abs().sum(axis=1)
    table = table.loc[weight.sort_values(ascending=False, kind="stable").index]
    st.dataframe(
        table, height="content", hide_index=True, column_config=dict.fromkeys(table.columns[2:], effect)
    )
