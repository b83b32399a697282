"""The workshop's charts, for a projector."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.charts.automation import level_line, upright
from eddss_core.charts.style import ACCENT, AGAINST, FOR, NEUTRAL, figure, pinned
from eddss_core.uncertainty.measures import MEASURES, uncertainty

_HEIGHT = 400
_LARGE, _SMALL = {"size": 18}, {"size": 15}
_CORNERS = np.array([[0, 0], [0.5, 0.75**0.5], [1, 0]])
_MAP_CELLS = 120
_MAP_PITCH = 1.42
_MAP_COLOURS = ((0.0, "#DCE9F8"), (0.5, "#6FA6E4"), (1.0, "#123C73"))


def enlarged(chart: go.Figure, left: int) -> go.Figure:
    """The chart, with lettering that the back of a room can read, and `left` pixels for its labels."""
    axis = {"tickfont": _SMALL, "title": {"font": _LARGE}, "fixedrange": True}
    lettering = {"font": _SMALL, "legend": {"font": _LARGE}, "xaxis": axis, "yaxis": axis}
    return chart.update_layout(lettering, height=_HEIGHT, **pinned(left, 68, 40))


def lean_chart(sweep: pd.DataFrame, lean: float, currency: str) -> go.Figure:
    """Under- and overpayment over a `lean_sweep`, with the chosen `lean` marked."""
    lines = [
        {
            "x": sweep.index.to_numpy(),
            "y": sweep[column].to_numpy(),
            "name": name,
            "mode": "lines+markers",
            "line": {"color": colour, "width": 4},
            "marker": {"size": np.where(sweep.index == lean, 20, 0), "opacity": 1},
        }
        for column, name, colour in [("underpayment", "Underpaid", FOR), ("overpayment", "Overpaid", AGAINST)]
    ]
    return figure(
        *lines,
        x="← cost-oriented · customer-friendly →",
        y=f"Against the experts ({currency})",
        yaxis={"rangemode": "tozero", "tickformat": ",.0f"},
        shapes=[upright(lean)],
    )


def shift_chart(gained: np.ndarray, labels: Sequence[str]) -> go.Figure:
    """How many prescriptions each level has `gained`, or lost."""
    bars = {
        "type": "bar",
        "x": list(labels),
        "y": gained,
        "marker": {"color": np.where(gained > 0, FOR, AGAINST).tolist()},
        "text": [f"{claims:+}" if claims else "" for claims in gained],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "hoverinfo": "skip",
    }
    reach = 1.2 * max(np.abs(gained).max(), 10)
    return figure(
        bars, x="Decision", y="Claims gained by smoothing", xaxis_type="category", yaxis_range=[-reach, reach]
    )


def measures_chart(now: pd.Series, swapped: pd.Series, strong: Sequence[str]) -> go.Figure:
    """Every measure of a distribution, and as a tick the same with two groups `swapped`."""
    titles = [MEASURES[name].title for name in now.index]
    colours = [FOR if name in strong else NEUTRAL for name in now.index]
    bars = {"type": "bar", "orientation": "h", "marker": {"color": colours}, "showlegend": False}
    tick = {"symbol": "line-ns-open", "size": 16, "color": AGAINST, "line": {"width": 4}}
    return figure(
        {**bars, "x": now.to_numpy(), "y": titles, "name": "Now"},
        {
            "x": swapped.to_numpy(),
            "y": titles,
            "mode": "markers",
            "marker": tick,
            "name": "After the swap",
        },
        x="Uncertainty (0 to 1)",
        xaxis_range=[0, 1.03],
        yaxis={"range": [len(now) - 0.5, -0.5], "dtick": 1, "showgrid": False},
        showlegend=True,
    )


def simplex_chart(shares: np.ndarray, measures: Sequence[str], labels: Sequence[str]) -> go.Figure:
    """For each measure, a map of all distributions over three levels, with `shares` marked."""
    traces, notes = [], []
    for place, measure in enumerate(measures):
        corners, grid = _CORNERS + np.array([_MAP_PITCH * place, 0]), np.linspace(0, 1, _MAP_CELLS)
        x, y = shares @ corners
        spot = {"size": 20, "color": AGAINST, "line": {"width": 3, "color": "white"}}
        traces += [
            {"type": "heatmap", "z": _map(measure), "x": grid + corners[0, 0], "y": grid * corners[1, 1]}
            | {"coloraxis": "coloraxis", "hoverinfo": "skip"},
            {"x": [x], "y": [y], "mode": "markers", "marker": spot, "hoverinfo": "skip"},
        ]
        notes += [
            _note(at, label, lift) for at, label, lift in zip(corners, labels, (-20, 16, -20), strict=True)
        ]
        notes += [_note(corners[1], f"<b>{MEASURES[measure].title}</b>", 48)]
    bar = {"orientation": "h", "thickness": 10, "len": 0.6, "y": 0, "outlinewidth": 0, "tickvals": [0, 1]}
    words = {"ticktext": ["certain", "uncertain"], "tickfont": _SMALL}
    return figure(
        *traces,
        annotations=notes,
        showlegend=False,
        coloraxis={"colorscale": _MAP_COLOURS, "cmin": 0, "cmax": 1, "colorbar": bar | words},
        xaxis={"visible": False, "range": [-0.15, _MAP_PITCH * len(measures) - 0.22]},
        yaxis={"visible": False, "range": [-0.35, 1.1], "scaleanchor": "x"},
    )


def doubts_chart(claims: pd.DataFrame, gate: float) -> go.Figure:
    """Clear-cut and contested claims, by the experts' disagreement and by their novelty."""
    dots = [
        {
            "x": claims["aleatoric"][claims["contested"] == contested].to_numpy(),
            "y": 1 - claims["novelty"][claims["contested"] == contested].to_numpy(),
            "name": name,
            "mode": "markers",
            "marker": {"size": 12, "color": colour, "symbol": symbol, "opacity": 0.7},
            "hoverinfo": "skip",
        }
        for contested, name, colour, symbol in [
            (False, "Clear-cut claims", FOR, "circle"),
            (True, "Contested claims", AGAINST, "diamond"),
        ]
    ]
    ticks = {"tickvals": [1, 0.1, 0.01, 0.001], "ticktext": ["any", "1 in 10", "1 in 100", "1 in 1,000"]}
    return figure(
        *dots,
        x="Experts disagree on claims like this (0 to 1)",
        y="How rare such a claim is",
        xaxis_range=[-0.03, 1.03],
        yaxis={"type": "log", "range": [0.1, -3.6], **ticks},
        shapes=[level_line(gate, "Above this: never seen")],
    )


def promise_chart(sets: np.ndarray, actual: np.ndarray, labels: Sequence[str]) -> go.Figure:
    """A column for each claim, with its set shaded and the expert's decision marked."""
    claims, levels = np.nonzero(sets)
    held = sets[np.arange(len(sets)), actual]
    marks = [
        ("In the set", claims + 1, levels, {"symbol": "square", "size": 22, "color": ACCENT, "opacity": 0.4}),
        ("Expert inside", np.flatnonzero(held) + 1, actual[held], {"size": 10, "color": FOR}),
        (
            "Expert outside",
            np.flatnonzero(~held) + 1,
            actual[~held],
            {"symbol": "x", "size": 16, "color": AGAINST},
        ),
    ]
    return figure(
        *(
            {"name": name, "x": x, "y": y, "mode": "markers", "marker": marker}
            for name, x, y, marker in marks
        ),
        x=f"The first {len(sets)} claims",
        y="Decision",
        hovermode=False,
        xaxis={"range": [0.3, len(sets) + 0.7], "showticklabels": False},
        yaxis={
            "tickvals": list(range(len(labels))),
            "ticktext": list(labels),
            "range": [-0.6, len(labels) - 0.4],
            "zeroline": False,
        },
    )


@cache
def _map(measure: str) -> np.ndarray:
    """The measure on a square grid over the triangle, and NaN outside it."""
    across, middle = np.meshgrid(*[np.linspace(0, 1, _MAP_CELLS)] * 2)
    shares = np.stack([1 - across - middle / 2, middle, across - middle / 2], axis=-1)
    return np.where(shares.min(axis=-1) >= 0, uncertainty(shares.clip(0), measure), np.nan).astype(np.float32)


def _note(at: np.ndarray, text: str, lift: int) -> dict[str, Any]:
    return {"x": at[0], "y": at[1], "text": text, "yshift": lift, "showarrow": False, "font": _LARGE}
