"""Outcomes beside each other, as differences with their sampling error."""

import math
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from eddss_core.data.schema import Schema
from eddss_core.strategy.outcomes import Figure, Outcome
from eddss_core.wording import count, money, number, percent
from pages.widgets.text import literal

_FIGURE_WIDTH = 185
# For each figure: its title, whether more of it is good, and its help.
_IN_MONEY = {
    "payout": ("Payout", None, "What these claims would cost if every prescription were followed."),
    "underpayment": (
        "Underpaid",
        False,
        "The sum by which prescriptions fall short of the experts' decisions.",
    ),
    "overpayment": ("Overpaid", False, "The sum by which prescriptions exceed the experts' decisions."),
}
_IN_LEVELS = {
    "mean_level": (
        "Mean level",
        None,
        "The mean prescription. On a scale of words, in steps above the lowest level.",
    ),
    "too_low": ("Too low", False, "Claims prescribed less than the expert decided."),
    "too_high": ("Too high", False, "Claims prescribed more than the expert decided."),
}
_ALWAYS = {
    "agreement": ("Agreement", True, "Claims on which every prescription is the expert's decision."),
    "automation": ("Could be automated", True, "An estimate. The certificate is drawn on other claims."),
    "automatic_agreement": (
        "Agreement on those",
        True,
        "Agreement among the claims that could be automated.",
    ),
}


def show_comparison(new: Outcome, old: Outcome, schema: Schema) -> None:
    """A row of figures for `new`, each with its difference from `old`, and a note on what they rest on."""
    row = st.container(horizontal=True, horizontal_alignment="distribute")
    for name, (title, more_is_good, note) in _figures(new).items():
        change = getattr(new, name) - getattr(old, name)
        # Only a difference that is beyond chance, and plainly good or bad, gets a colour.
        telling = more_is_good is not None and abs(change.value) > change.margin
        row.metric(
            title,
            literal(_value(name, getattr(new, name), schema)),
            literal(_change(name, change, schema)),
            delta_color="gray" if not telling else "blue" if (change.value > 0) == more_is_good else "orange",
            delta_arrow="off",
            width=_FIGURE_WIDTH,
            help=f"{note} Active: {literal(_value(name, getattr(old, name), schema))}.",
        )
    basis = (
        f"On {count(new.claims, 'past claim')} that the model did not learn from. Differences are from the "
        "active strategy; ± is their sampling error (95 %). Automation is an estimate."
    )
    if len(new.set_apart):
        largest = literal(money(new.set_apart[0], schema.currency))
        basis += (
            f" :orange[Left out of the sums: {count(len(new.set_apart), 'absurd amount')}, up to {largest}.]"
        )
    st.caption(basis)


def comparison_table(
    base: tuple[str, Outcome], others: Mapping[str, Outcome], schema: Schema
) -> pd.DataFrame:
    """A row for each figure, and a column for each named outcome, with its difference from the first."""
    name, first = base
    figures = _figures(first)
    columns = {name: [_value(figure, getattr(first, figure), schema) for figure in figures]}
    for name, other in others.items():
        columns[name] = [
            _beside(figure, getattr(other, figure), getattr(first, figure), schema) for figure in figures
        ]
    return pd.DataFrame(columns, index=[title for title, _, _ in figures.values()])


def show_table(table: pd.DataFrame) -> None:
    """A table of text, wrapped to fit."""
    st.table(table.map(literal).rename(index=literal, columns=literal), border="horizontal")


def _figures(outcome: Outcome) -> dict[str, tuple[str, bool | None, str]]:
    return {**(_IN_MONEY if outcome.has_money else _IN_LEVELS), **_ALWAYS}


def _value(name: str, figure: Figure, schema: Schema) -> str:
    if name == "mean_level" and (ends := _ends(schema)):
        return number(ends[0] + figure.value * (ends[1] - ends[0]), 2)
    return money(figure.value, schema.currency) if name in _IN_MONEY else percent(figure.value, 1)


def _ends(schema: Schema) -> tuple[float, float] | None:
    """The lowest and highest value of the targets' scale. None for percentages, and where scales differ."""
    scale, *others = (target.scale for target in schema.targets)
    return (
        None
        if scale.is_percent or any(other != scale for other in others)
        else (scale.values[0], scale.values[-1])
    )


def _beside(name: str, new: Figure, old: Figure, schema: Schema) -> str:
    value, change = _value(name, new, schema), new - old
    return value if math.isnan(change.value) else f"{value} ({_change(name, change, schema)})"


def _change(name: str, change: Figure, schema: Schema) -> str:
    if math.isnan(change.value):
        return "not comparable"
    if not change.value and not change.error:
        return "no change"
    if name in _IN_MONEY:
        return f"{number(change.value, signed=True)} ± {money(change.margin, schema.currency)}"
    if name == "mean_level" and (ends := _ends(schema)):
        span = ends[1] - ends[0]
        return f"{number(span * change.value, 2, signed=True)} ± {number(span * change.margin, 2)}"
    return f"{number(100 * change.value, 1, signed=True)} ± {number(100 * change.margin, 1)} points"
