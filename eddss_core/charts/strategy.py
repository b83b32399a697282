"""What a strategy does to each level."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from eddss_core.charts.style import DENSITY, NEUTRAL, SERIES, figure, literal, pinned
from eddss_core.data.scale import Scale
from eddss_core.wording import number, percent

_MOST_WRITTEN_LEVELS = 12
_SHORT_LABEL = 5


def confusion_chart(counts: np.ndarray, scale: Scale, height: int = 320) -> go.Figure:
    """Claims by the expert's level (rows) and the prescribed level (columns)."""
    words = [[number(cell) if cell else "" for cell in row] for row in counts.tolist()]
    hover = "Expert %{y}, prescribed %{x}<br>Claims: %{text}"
    # Shaded by the logarithm, or the few large cells would wash out all the others.
    # Short of full colour, so that the page's own text colour reads on every cell.
    shades = np.log1p(counts) / (1.8 * np.log1p(counts.max()))
    traces = [_cells(shades, words, scale, hover)]
    if len(scale) <= _MOST_WRITTEN_LEVELS:
        # The heatmap's own lettering would be dark on a dark page, as it ignores that cells are translucent.
        (rows, columns), labels = counts.nonzero(), np.array(_labels(scale))
        text = np.array(words)[rows, columns]
        traces.append(
            {"x": labels[columns], "y": labels[rows], "text": text, "mode": "text", "hoverinfo": "skip"}
        )
    return _grid(traces, scale, "Prescribed", "Expert's decision", height)


def smoothing_chart(matrix: np.ndarray, scale: Scale) -> go.Figure:
    """Where each level's probability goes."""
    words = [[percent(cell) for cell in row] for row in matrix.tolist()]
    cells = _cells(np.sqrt(matrix), words, scale, "%{text} of %{y} goes to %{x}")
    return _grid([cells], scale, "Goes to", "Level", 230)


def spread_chart(
    experts: np.ndarray, strategies: Mapping[str, np.ndarray], scale: Scale, height: int = 320
) -> go.Figure:
    """The share of claims at each level, for the experts and for each named strategy, from their counts."""
    series = [("Experts", experts, NEUTRAL), *zip(strategies, strategies.values(), SERIES, strict=False)]
    bars = [
        {
            "type": "bar",
            "name": literal(name),
            "x": _labels(scale),
            "y": counts / counts.sum(),
            "marker_color": tint,
        }
        for name, counts, tint in series
    ]
    return figure(
        *bars,
        x="Decision",
        y="Share of claims",
        xaxis_type="category",
        yaxis_tickformat=".0%",
        hovermode="x",
        height=height,
    )


def _cells(shades: np.ndarray, words: list[list[str]], scale: Scale, hover: str) -> dict[str, Any]:
    """A heatmap of `shades`, 0..1, with a row and a column for each level."""
    return {
        "type": "heatmap",
        "z": shades,
        "x": _labels(scale),
        "y": _labels(scale),
        "text": words,
        "hovertemplate": f"{hover}<extra></extra>",
        "colorscale": DENSITY,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }


def _grid(traces: list[dict[str, Any]], scale: Scale, x: str, y: str, height: int) -> go.Figure:
    axis = {"type": "category", "showgrid": False, "fixedrange": True, "range": [-0.5, len(scale) - 0.5]}
    roomy = len(scale) <= _MOST_WRITTEN_LEVELS and max(map(len, scale.labels)) <= _SHORT_LABEL
    margins = pinned(76, 58, 4) if roomy else {"margin_t": 4}
    return figure(*traces, x=x, y=y, height=height, xaxis=axis, yaxis=axis, showlegend=False, **margins)


def _labels(scale: Scale) -> list[str]:
    return [literal(label) for label in scale.labels]
