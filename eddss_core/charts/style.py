"""The look that all charts share, legible on a light and on a dark page."""

import html
from typing import Any

import plotly.graph_objects as go

# Blue against orange stays distinct under every common kind of colour blindness.
FOR = "#2B7BD6"
AGAINST = "#E07B1F"
NEUTRAL = "#8A94A3"
ACCENT = "#169C84"
SERIES = (FOR, AGAINST, ACCENT, "#B569C4", NEUTRAL, "#C9A400")
DENSITY = ((0.0, "rgba(43,123,214,0.04)"), (1.0, "rgba(43,123,214,0.85)"))


def literal(text: object) -> str:
    """The user's text, made safe for a Plotly label, which reads HTML, TeX and `%{}` templates."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def short(label: str, most: int = 44) -> str:
    """A literal label, cut in the middle, so that both the name and the value stay recognisable."""
    half = most // 2
    return literal(label if len(label) <= most else f"{label[: half - 1]}…{label[-half:]}")


def pinned(left: int, bottom: int, top: int = 32) -> dict[str, Any]:
    """A layout with margins in pixels. Fitting them to the labels would make the browser draw several times."""
    margin = {"l": left, "r": 16, "t": top, "b": bottom, "autoexpand": False}
    return {"margin": margin, "xaxis_automargin": False, "yaxis_automargin": False}


def figure(*traces: Any, x: str = "", y: str = "", height: int = 320, **layout: Any) -> go.Figure:
    """A figure with titled axes. `layout` goes to Plotly, and wins over the defaults."""
    defaults = {
        # Validating Plotly's default template would cost more than drawing the chart.
        "template": {},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
        "colorway": SERIES,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": literal(x)}, "automargin": True},
        "yaxis": {"title": {"text": literal(y)}, "automargin": True},
    }
    return go.Figure(list(traces), _merged(defaults, layout))


def _merged(default: Any, given: Any) -> Any:
    """Plotly's own `update_layout` would take a third of a slider move's time on the server."""
    if not isinstance(default, dict) or not isinstance(given, dict):
        return given
    return default | {key: _merged(default.get(key), value) for key, value in given.items()}
