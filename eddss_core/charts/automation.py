"""Charts of the trade-off between automation and errors, and of prediction sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.charts.style import ACCENT, AGAINST, FOR, NEUTRAL, SERIES, figure, literal, pinned, short

HEIGHT = 320
AGREEMENT = "Agreement on automatic claims"
GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
_AUTOMATION = {"tickformat": ".0%", "range": [0, 1.02]}
_FORMATS = {"agreement": ".1%", "mae": ".2f", "saved": ",.0f"}
_MARKS = (
    {"symbol": "circle", "size": 14, "color": AGAINST},
    {"symbol": "diamond-open", "size": 17, "color": ACCENT, "line": {"width": 3}},
)
_DRAWN_POINTS = 400
_SET_PANELS = {
    "coverage": ("Holds the expert's decision", ".0%"),
    "size": ("Levels in a set", ".1f"),
    "gaps": ("Sets with a gap", "~%"),
}
# In the order of the causes. Doubt, the commonest, gets the main colour.
_CAUSE_COLOURS = ("#B569C4", "#8C564B", "#C9A400", AGAINST, NEUTRAL, FOR, ACCENT, "#56B4E9", "#D6456B")


def trade_off_chart(
    curve: pd.DataFrame, column: str, title: str, marks: Mapping[str, pd.Series | None]
) -> go.Figure:
    """The curve's `column` against automation, with up to two named rows marked: the chosen one first."""
    margins = {} if column == "saved" else pinned(72, 58)
    return _against_automation([_line(curve, column), *_marked(marks, column)], column, title, **margins)


def front_chart(front: pd.DataFrame, marks: Mapping[str, Any], curve: pd.DataFrame) -> go.Figure:
    """A `pareto_front`, as the first trace and in its order, beside the active model's `curve`."""
    bar = {"title": {"text": "Risk"}, "thickness": 10, "outlinewidth": 0}
    dots = {
        "x": front["automation"].to_numpy(),
        "y": front["agreement"].to_numpy(),
        "name": "Best settings",
        "mode": "markers",
        "marker": {"size": 8, "color": front["risk"].to_numpy(), "colorscale": "Viridis", "colorbar": bar},
        "unselected": {"marker": {"opacity": 1}},
        "hovertemplate": _hover("agreement", ", risk %{marker.color:.2f}"),
    }
    active = _line(curve, "agreement") | {"name": "Active model", "hovertemplate": None, "hoverinfo": "skip"}
    traces = [dots, *_marked(marks, "agreement"), active]
    return _against_automation(traces, "agreement", AGREEMENT, clickmode="event+select", dragmode=False)


def abstention_chart(counts: pd.DataFrame) -> go.Figure:
    """The claims that go to a person, by the prescribed level (rows) and the cause (columns)."""
    bars = [
        {
            "type": "bar",
            "name": f"{cause} ({claims.sum():,})",
            "x": [short(level, 18) for level in counts.index],
            "y": claims.to_numpy(),
            "marker": {"color": colour},
        }
        for (cause, claims), colour in zip(counts.items(), _CAUSE_COLOURS, strict=True)
        if claims.any()
    ]
    layout = {"barmode": "stack", "xaxis_type": "category", "showlegend": True, "legend_traceorder": "normal"}
    return figure(*bars, x="Prescribed", y="Claims sent to a person", height=HEIGHT, **layout)


def sets_chart(curves: Mapping[str, pd.DataFrame], asked: float) -> go.Figure:
    """Each named score's `set_curves` in three panels, with the coverage that is `asked` for marked."""
    traces: list[dict[str, Any]] = [
        {
            "x": [0.5, 1],
            "y": [0.5, 1],
            "mode": "lines",
            "line": GUIDE,
            "showlegend": False,
            "hoverinfo": "skip",
        }
    ]
    layout: dict[str, Any] = {}
    shapes = []
    for place, (column, (title, digits)) in enumerate(_SET_PANELS.items()):
        x, y = (f"{axis}{place + 1 if place else ''}" for axis in "xy")
        traces += [
            {
                "x": curve.index.to_numpy(),
                "y": curve[column].to_numpy(),
                "xaxis": x,
                "yaxis": y,
                "name": name,
                "legendgroup": name,
                "showlegend": not place,
                "mode": "lines",
                "line": {"color": colour},
            }
            for (name, curve), colour in zip(curves.items(), SERIES, strict=False)
        ]
        across = {
            "anchor": y,
            "domain": [0.375 * place, 0.375 * place + 0.25],
            "title": {"text": "Asked for"},
        }
        layout[f"xaxis{x[1:]}"] = {
            **across,
            "tickformat": ".0%",
            "tickvals": [0.5, 0.75, 1],
            "range": [0.5, 1],
        }
        layout[f"yaxis{y[1:]}"] = {
            "rangemode": "nonnegative",
            "anchor": x,
            "title": {"text": title, "standoff": 4},
            "tickformat": digits,
        }
        shapes.append(upright(asked, x, y))
    return figure(*traces, height=HEIGHT, shapes=shapes, margin_r=20, **layout)


def level_coverage_chart(levels: pd.DataFrame, asked: float) -> go.Figure:
    """A `coverage_by_level` against the coverage that is `asked` for."""
    bars = {
        "type": "bar",
        "x": [short(level, 18) for level in levels.index],
        "y": levels["coverage"].to_numpy(),
        "customdata": levels["claims"].to_numpy(),
        "marker": {"color": FOR},
        "hovertemplate": "%{y:.0%} of %{customdata:,} claims<extra></extra>",
    }
    return figure(
        bars,
        x="Expert's decision",
        y="Sets that hold it",
        height=HEIGHT,
        xaxis_type="category",
        yaxis={"tickformat": ".0%", "range": [0, 1.05]},
        shapes=[level_line(asked, "Asked for")],
    )


def upright(at: float, x: str = "x", y: str = "y") -> dict[str, Any]:
    """A line across the whole height of a panel."""
    return {
        "type": "line",
        "xref": x,
        "yref": f"{y} domain",
        "x0": at,
        "x1": at,
        "y0": 0,
        "y1": 1,
        "line": GUIDE,
    }


def level_line(at: float, name: str) -> dict[str, Any]:
    """A line across the whole width of a chart, named in the legend."""
    ends = {"xref": "x domain", "x0": 0, "x1": 1, "y0": at, "y1": at}
    return {"type": "line", **ends, "line": GUIDE, "name": name, "showlegend": True}


def _line(curve: pd.DataFrame, column: str) -> dict[str, Any]:
    # More points than pixels would only slow the browser down.
    drawn = np.linspace(0, len(curve) - 1, min(len(curve), _DRAWN_POINTS)).round().astype(int)
    return {
        "x": curve["automation"].to_numpy()[drawn],
        "y": curve[column].to_numpy()[drawn],
        "name": "Every threshold",
        "mode": "lines" if len(curve) > 20 else "lines+markers",
        "line": {"color": FOR, "width": 3},
        "hovertemplate": _hover(column),
    }


def _marked(marks: Mapping[str, Any], column: str) -> list[dict[str, Any]]:
    return [
        {
            "x": [point["automation"]],
            "y": [point[column]],
            "name": literal(name),
            "mode": "markers",
            "marker": marker,
            "hovertemplate": _hover(column),
        }
        for (name, point), marker in zip(marks.items(), _MARKS, strict=False)
        if point is not None
    ]


def _hover(column: str, more: str = "") -> str:
    return f"%{{x:.1%}} automated: %{{y:{_FORMATS[column]}}}{more}<extra></extra>"


def _against_automation(traces: list[Any], column: str, title: str, **layout: Any) -> go.Figure:
    ticks = {"tickformat": "~%" if column == "agreement" else ",~f"}
    x = "Claims decided automatically"
    return figure(
        *traces, x=x, y=title, height=HEIGHT, xaxis=_AUTOMATION, yaxis=ticks, showlegend=True, **layout
    )
