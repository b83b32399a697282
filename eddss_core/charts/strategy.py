"""What a strategy does to each level."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from eddss_core.charts.style import DENSITY, NEUTRAL, SERIES, figure, literal
from eddss_core.data.scale import Scale
from eddss_core.wording import number, percent

_MOST_WRITTEN_LEVELS = 12


def confusion_chart(counts: np.ndarray, scale: Scale, height: int = 320) -> go.Figure:
    """Claims by the expert's level (rows) and the prescribed level (columns)."""
    words = [[number(cell) if cell else "" for cell in row] for row in counts.tolist()]
    hover = "Expert %{y}, prescribed %{x}<br>Claims: %{text}"
    # Shaded by the logarithm, or the few large cells would wash out all the others.
    return _grid(np.log1p(counts), words, scale, hover, "Prescribed", "Expert's decision", height, write=True)


def smoothing_chart(matrix: np.ndarray, scale: Scale) -> go.Figure:
    """Where each level's probability goes."""
    words = [[percent(cell) for cell in row] for row in matrix.tolist()]
    return _grid(np.sqrt(matrix), words, scale, "%{text} of %{y} goes to %{x}", "Goes to", "Level", 230)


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


def _grid(
    shades: np.ndarray,
    words: list[list[str]],
    scale: Scale,
    hover: str,
    x: str,
    y: str,
    height: int,
    *,
    write: bool = False,
) -> go.Figure:
    cells = go.Heatmap(
        z=shades,
        x=_labels(scale),
        y=_labels(scale),
        text=words,
        texttemplate="%{text}" if write and len(scale) <= _MOST_WRITTEN_LEVELS else None,
        textfont={"size": 11},
        hovertemplate=f"{hover}<extra></extra>",
        colorscale=DENSITY,
        zmin=0,
        # Short of full colour, so that the page's own text colour reads on every cell.
        zmax=shades.max() * (1.6 if write else 1),
        showscale=False,
        xgap=1,
        ygap=1,
    )
    axis = {"type": "category", "showgrid": False, "fixedrange": True}
    return figure(cells, x=x, y=y, height=height, xaxis=axis, yaxis=axis, margin_t=4)


def _labels(scale: Scale) -> list[str]:
    return [literal(label) for label in scale.labels]
