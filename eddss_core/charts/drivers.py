"""Charts of what each feature does over many claims. Every claim is in the picture, whatever its value."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.charts.evidence import named_rows
from eddss_core.charts.style import AGAINST, FOR, NEUTRAL, figure, literal

# Gold to violet: apart from "for" and "against", and distinct without red-green vision.
_LOW_TO_HIGH = ((0, "#E0B800"), (1, "#7A4FD0"))
_HOVER = "%{text}<br>%{customdata:+.2f}<extra></extra>"


def beeswarm(
    effects: pd.DataFrame, fields: pd.DataFrame, words: pd.DataFrame, names: list[str], unit: str
) -> go.Figure:
    """A row of dots for each column of `effects`. `fields` holds the values, and `words` how they read."""
    traces = []
    for row, (name, effect) in enumerate(effects.items()):
        values = fields[name]
        place = _place(values) if pd.api.types.is_numeric_dtype(values) else np.nan
        dots = pd.DataFrame(
            {"x": effect, "y": row + _spread(effect, np.ptp(effects.to_numpy())), "place": place}
        )
        traces.append(dots.assign(text=words[name].map(literal)))
    dots = pd.concat(traces)
    legend = {"tickvals": [0, 1], "ticktext": ["Low value", "High value"], "thickness": 8, "outlinewidth": 0}
    scale = {"colorscale": _LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": legend}
    numbers, others = dots[dots["place"].notna()], dots[dots["place"].isna()]
    layout: dict[str, Any] = named_rows(pd.Index(names)) | {
        "height": 110 + 26 * effects.shape[1],
        "showlegend": True,
    }
    return figure(
        _dots(numbers, numbers["x"], {"color": numbers["place"], **scale}, showlegend=False),
        _dots(others, others["x"], {"color": NEUTRAL}, name="A category, or not given"),
        x=f"Effect on the expected decision ({unit})",
        **layout,
    )


def number_dependence(
    effect: pd.Series, values: pd.Series, words: pd.Series, name: str, unit: str
) -> go.Figure:
    """The effect against the value. Claims without one stand in a strip of their own, on the right."""
    dots = pd.DataFrame({"x": values, "y": effect, "text": words.map(literal)})
    known, missing = dots[values.notna()], dots[values.isna()]
    # A few huge values would press all others against the axis.
    skewed = (known["x"] > 0).all() and known["x"].max() > 30 * known["x"].median()
    chart = figure(
        _dots(known, known["y"], _by_sign(known["y"])),
        x=name,
        y=f"Effect ({unit})",
        showlegend=False,
        xaxis={"type": "log" if skewed else "linear"},
    )
    if len(missing):
        missing = missing.assign(x=_spread(missing["y"], np.ptp(effect)))
        chart.add_trace(_dots(missing, missing["y"], _by_sign(missing["y"]), xaxis="x2"))
        strip = {
            "domain": [0.9, 1],
            "anchor": "y",
            "range": [-1, 1],
            "tickvals": [0],
            "ticktext": ["not given"],
        }
        chart.update_layout(xaxis={"domain": [0, 0.87]}, xaxis2=strip | {"zeroline": False})
    return chart


def category_dependence(effect: pd.Series, groups: pd.Categorical, words: pd.Series, unit: str) -> go.Figure:
    """The effects in a row for each group of values."""
    spread = effect.groupby(groups.codes).transform(_spread, np.ptp(effect))
    dots = pd.DataFrame({"x": effect, "y": groups.codes + spread, "text": words.map(literal)})
    layout: dict[str, Any] = named_rows(groups.categories) | {"height": 130 + 28 * len(groups.categories)}
    return figure(_dots(dots, effect, _by_sign(effect)), x=f"Effect ({unit})", **layout)


def _dots(dots: pd.DataFrame, effect: pd.Series, marker: dict[str, object], **options: object) -> go.Scatter:
    return go.Scatter(
        x=dots["x"],
        y=dots["y"],
        text=dots["text"],
        customdata=effect,
        mode="markers",
        marker={"size": 6, "opacity": 0.75, **marker},
        hovertemplate=_HOVER,
        **options,
    )


def _place(values: pd.Series) -> pd.Series:
    """From 0 for the lowest value to 1 for the highest, however many claims share them."""
    ranks = values.rank(method="dense")
    return (ranks - 1) / max(ranks.max() - 1, 1)


def _by_sign(effect: pd.Series) -> dict[str, object]:
    return {"color": np.where(effect >= 0, FOR, AGAINST)}


def _spread(effect: pd.Series, span: float) -> pd.Series:
    """Offsets within ±0.4 that stack dots of nearly the same effect to either side in turn."""
    turn = effect.groupby((effect * 80 / (span or 1)).round()).cumcount()
    offset = (turn + 1) // 2 * (1 - 2 * (turn % 2))
    return offset * 0.4 / max(offset.abs().max(), 4)
