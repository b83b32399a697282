"""Charts of a market in use: agreement, blind checks and drift."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.charts.style import AGAINST, FOR, NEUTRAL, figure
from eddss_core.evaluation.drift import Shift
from eddss_core.evaluation.intervals import share_interval
from eddss_core.evaluation.monitoring import AFTER, BEFORE

_POINTS = 40


def agreement_chart(agreement: pd.DataFrame) -> go.Figure:
    """`monitoring.agreement_over_time`, with 95 % intervals."""
    lines = []
    for view, colour in (BEFORE, AGAINST), (AFTER, FOR):
        own = agreement[agreement["view"] == view]
        low, high = share_interval(own["agreement"], own["claims"])
        bars = {"array": high - own["agreement"], "arrayminus": own["agreement"] - low, "thickness": 1}
        lines.append(
            go.Scatter(
                x=own["period"].dt.strftime("%Y-%m-%d"),
                y=own["agreement"],
                error_y=bars,
                customdata=own["claims"],
                name=view,
                mode="lines+markers",
                line={"color": colour},
                hovertemplate="%{y:.0%} of %{customdata:,} claims",
            )
        )
    days = agreement["period"].drop_duplicates().sort_values().dt.strftime("%Y-%m-%d")
    return figure(
        *lines,
        x="Decided from",
        y="Agreement with the prescription",
        height=280,
        showlegend=True,
        xaxis={"type": "category", "categoryarray": list(days), "nticks": 8},
        yaxis={"tickformat": ".0%", "range": [0, 1.05]},
    )


def checks_chart(errors: np.ndarray, max_error: float) -> go.Figure:
    """The running error rate of the blind checks, against the promised one."""
    checks = np.arange(1, len(errors) + 1)
    rate = errors.cumsum() / checks
    return figure(
        go.Scatter(x=checks, y=rate, name="Errors so far", line={"color": FOR}),
        _level([1, max(len(errors), 2)], [max_error] * 2, "Promised at most", AGAINST),
        x="Blind checks",
        y="Share that differs",
        height=280,
        yaxis={"tickformat": ".1%", "rangemode": "tozero"},
    )


def shift_chart(shift: Shift, times: pd.Series) -> go.Figure:
    """The share of claims with the trait over time, and its level before and after the clearest change."""
    known = pd.DataFrame({"time": times, "share": shift.values}).dropna()
    points = known.groupby(np.arange(len(known)) * min(_POINTS, len(known) // 25) // len(known)).mean()
    first, cut, last = known["time"].iloc[0], times.iloc[shift.position], known["time"].iloc[-1]
    shares = [shift.before, shift.before, shift.after, shift.after]
    return figure(
        go.Scatter(
            x=points["time"], y=points["share"], name="Share", mode="lines+markers", line={"color": FOR}
        ),
        _level([first, cut, cut, last], shares, "Before and after", AGAINST if shift.alarm else NEUTRAL),
        x="Date of the claim" if times.dtype.kind == "M" else "Claims in order of arrival",
        y="Share of claims",
        yaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )


def _level(x: list[object], y: list[float], name: str, colour: str) -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, mode="lines", line={"color": colour, "dash": "dash"})
