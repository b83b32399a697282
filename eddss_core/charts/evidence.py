"""Charts of how well a model and its uncertainty do on held-out claims."""

from collections.abc import Mapping
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.charts.style import AGAINST, FOR, NEUTRAL, figure, literal, short

_GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}


def named_rows(labels: pd.Index) -> dict[str, Any]:
    """The height and the vertical axis of a chart with a row for each label, from the top down."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [short(str(label)) for label in labels]}
    axis = {**ticks, "range": [len(labels) - 0.4, -0.6], "showgrid": False, "zeroline": False}
    return {"height": 110 + 22 * len(labels), "yaxis": axis, "showlegend": False}


def bar_chart(values: pd.Series, title: str, base: float = 0, muted: Any = False) -> go.Figure:
    """A bar from `base` to each value, grey where the mask `muted` says so."""
    bars = go.Bar(
        x=values - base,
        base=base,
        y=np.arange(len(values)),
        orientation="h",
        marker_color=np.where(np.broadcast_to(muted, len(values)), NEUTRAL, FOR),
        text=[f"{value:.2f}" for value in values],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure(bars, x=title, margin={"r": 40}, **named_rows(values.index))


def interval_chart(
    table: pd.DataFrame, panels: Mapping[str, str], guides: Mapping[str, float], shares: tuple[str, ...] = ()
) -> go.Figure:
    """Side by side, each of the columns in `panels` under its title, from `<column>_low` to `<column>_high`.

    `guides` are drawn as dotted lines, and the columns in `shares` as percentages.
    """
    traces, axes = [], dict[str, Any]()
    for place, (column, title) in enumerate(panels.items()):
        number, digits = place + 1 if place else "", ".1%" if column in shares else ".2f"
        traces += [
            go.Scatter(
                x=[guides[column]] * 2,
                y=[-1, len(table)],
                xaxis=f"x{number}",
                mode="lines",
                line=_GUIDE,
                hoverinfo="skip",
            ),
            go.Scatter(
                x=table[column],
                y=np.arange(len(table)),
                xaxis=f"x{number}",
                mode="markers",
                marker={"color": FOR, "size": 8},
                error_x=_whiskers(table, column),
                hovertemplate=f"%{{x:{digits}}}<extra></extra>",
            ),
        ]
        axes[f"xaxis{number}"] = {
            "domain": [place / len(panels) + 0.02, (place + 1) / len(panels) - 0.02],
            "anchor": "y",
            "title": {
                "text": "<br>".join(map(literal, wrap(title, 60 // len(panels)))),
                "font": {"size": 12},
            },
            "tickformat": "~%" if column in shares else "",
            "nticks": 3 if len(panels) > 3 else 5,
            "tickangle": 0,
            "zeroline": False,
            "automargin": True,
        }
    rows = named_rows(table.index)
    rows["height"] += 10 * len(panels)  # The more panels, the more lines their titles take.
    return figure(*traces, **axes, **rows)


def calibration_chart(bins: pd.DataFrame) -> go.Figure:
    """The share `observed` against the chance `stated`. An honest model stays on the diagonal."""
    dots = go.Scatter(
        x=bins["stated"],
        y=bins["observed"],
        mode="markers",
        marker={"color": FOR, "size": 6 + 14 * np.sqrt(bins["claims"] / bins["claims"].max())},
        error_y=_whiskers(bins, "observed"),
        customdata=bins["claims"],
        hovertemplate="%{customdata:,} claims: said %{x:.0%}, was right on %{y:.0%}<extra></extra>",
    )
    shares = {"tickformat": ".0%", "range": [0, 1.04]}
    return figure(
        go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=_GUIDE, hoverinfo="skip"),
        dots,
        x="Chance that the model gave its likeliest level",
        y="How often the expert chose it",
        xaxis=shares,
        yaxis=shares,
        showlegend=False,
    )


def trend_chart(periods: pd.DataFrame) -> go.Figure:
    """The `agreement` in each period, with its interval."""
    line = go.Scatter(
        x=periods.index,
        y=periods["agreement"],
        line_color=FOR,
        mode="lines+markers",
        error_y=_whiskers(periods, "agreement"),
        customdata=periods["claims"],
        hovertemplate="%{x}: %{y:.1%} of %{customdata:,} claims<extra></extra>",
    )
    return figure(
        line,
        x="Date of the claim",
        y="Agreement with the experts",
        xaxis={"type": "category", "nticks": 8},
        yaxis={"tickformat": ".0%"},
    )


def curve_chart(curves: pd.DataFrame, x: str, y: str, guides: int = 0, **layout: Any) -> go.Figure:
    """A line for each column over the index. The last `guides` of them are grey yardsticks."""
    styles = [dict[str, object]()] * (curves.shape[1] - guides) + [_GUIDE, {**_GUIDE, "dash": "dash"}][
        :guides
    ]
    lines = [
        go.Scatter(x=curves.index, y=values, name=literal(name), mode="lines", line=style)
        for (name, values), style in zip(curves.items(), styles, strict=True)
    ]
    return figure(*lines, x=x, y=y, height=360, hovermode="x unified", **layout)


def parts_chart(claims: pd.DataFrame) -> go.Figure:
    """Each claim's `aleatoric` against its `epistemic` uncertainty. A point carries its row's position."""
    traces = [
        go.Scatter(
            x=claims["aleatoric"].to_numpy(np.float32)[rows],
            y=claims["epistemic"].to_numpy(np.float32)[rows],
            customdata=rows.tolist(),
            name=name,
            mode="markers",
            marker={"color": colour, "size": 6, "opacity": 0.6, "symbol": symbol},
            hovertemplate="%{x:.2f}, %{y:.3f}<extra></extra>",
        )
        for name, colour, symbol, rows in [
            ("Same as the expert", FOR, "circle", np.flatnonzero(claims["agrees"])),
            ("Differs from the expert", AGAINST, "diamond", np.flatnonzero(~claims["agrees"])),
        ]
    ]
    return figure(
        *traces,
        x="Experts disagree on cases like this (0 to 1)",
        y="The model has seen few like it (0 to 1)",
        height=380,
        clickmode="event+select",
    )


def _whiskers(table: pd.DataFrame, column: str) -> dict[str, Any]:
    above, below = table[f"{column}_high"] - table[column], table[column] - table[f"{column}_low"]
    return {"array": above, "arrayminus": below, "color": FOR, "thickness": 1.2, "width": 0}
