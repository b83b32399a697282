"""Charts of one claim, drawn from its snapshot."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from eddss_core import wording
from eddss_core.charts.style import ACCENT, AGAINST, FOR, NEUTRAL, figure, literal, short
from eddss_core.data.scale import Scale
from eddss_core.explanation.certainty import chance
from eddss_core.explanation.snapshot import Snapshot, TargetSnapshot
from eddss_core.explanation.text import Reason, effect_text, position_text, reasons

_MOST_TICKS = 11
_LABELLED = 0.04
"""The share of the force plot's width that a bar needs to get a label."""


def force_plot(snapshot: Snapshot, target: TargetSnapshot) -> go.Figure:
    """Raising facts push from the left and lowering ones from the right. They meet at the prescription."""
    ranked, scale = reasons(snapshot, target), target.scale
    meeting = float(scale.values[target.prescribed])
    traces, middles, edges = [], [], [scale.values[0], scale.values[-1]]
    for sign, colour in ((1, FOR), (-1, AGAINST)):
        labels, effects = _lumped([reason for reason in ranked if sign * reason.effect > 0], 3)
        starts = meeting - np.cumsum(effects)
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "y": [0] * len(effects),
                "x": effects.tolist(),
                "base": starts.tolist(),
                "width": 1,
                "marker": {"color": colour, "line": {"color": "white", "width": 1}},
                "text": [effect_text(effect, scale) for effect in effects],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": "white"},
                "hovertext": _hovers(labels, effects, scale),
                "hoverinfo": "text",
            }
        )
        middles += zip(starts + effects / 2, abs(effects), labels, [colour] * len(labels), strict=True)
        edges += list(starts)
    low, high = min(edges), max(edges)
    pad = 0.02 * (high - low)
    wide = sorted(middle for middle in middles if middle[1] >= _LABELLED * (high - low))
    # Each label gets a line of its own, and runs away from the labels that reach further down.
    left = [middle for middle in wide if middle[0] < (low + high) / 2]
    right = wide[len(left) :][::-1]
    notes = [
        _callout(x, label, colour, len(side) - 1 - place + below, anchor)
        for side, anchor, below in ((left, "left", 0), (right, "right", len(left)))
        for place, (x, _, label, colour) in enumerate(side)
    ]
    lines = len(wide)
    return figure(
        *traces,
        height=110 + 18 * lines,
        barmode="overlay",
        showlegend=False,
        uniformtext={"mode": "hide", "minsize": 11},
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        annotations=notes + _landmarks(target, (low + high) / 2),
        xaxis=_scale_axis(scale) | {"range": [low - pad, high + pad], "side": "top", "showgrid": False},
        yaxis={"visible": False, "range": [-0.7 - 0.66 * lines, 2.1], "fixedrange": True},
    )


def decision_plot(snapshot: Snapshot, target: TargetSnapshot) -> go.Figure:
    """The running sum from the typical claim, at the top, through the weightiest facts to the prescription."""
    scale = target.scale
    labels, effects = _lumped([reason for reason in reasons(snapshot, target) if reason.effect], 7)
    path = target.base + np.concatenate([[0], np.cumsum(effects)])
    rows = list(range(len(effects) + 2))
    steps = {
        "type": "bar",
        "orientation": "h",
        "y": rows[1:-1],
        "x": effects.tolist(),
        "base": path[:-1].tolist(),
        "width": 0.6,
        "marker": {"color": [FOR if effect > 0 else AGAINST for effect in effects]},
        "hovertext": _hovers(labels, effects, scale),
        "hoverinfo": "text",
    }
    line = {
        "type": "scatter",
        "x": [*path.tolist(), path[-1]],
        "y": rows,
        "line": {"color": NEUTRAL, "width": 1.5, "shape": "vh"},
        "mode": "lines+markers",
        "marker": {"size": [11, *[0] * len(effects), 13], "color": [*[NEUTRAL] * len(path), ACCENT]},
        "hoverinfo": "skip",
    }
    names = [
        f"{short(label)}  <b>{effect_text(e, scale)}</b>" for label, e in zip(labels, effects, strict=True)
    ]
    names = [_typical(target), *names, f"<b>Recommended: {literal(target.label(target.prescribed))}</b>"]
    low, high = min(scale.values[0], path.min()), max(scale.values[-1], path.max())
    pad = 0.04 * (high - low)
    return figure(
        line,
        steps,
        x=f"{target.name}: running total (effects in {scale.unit})",
        height=70 + 26 * len(rows),
        showlegend=False,
        margin={"t": 8},
        xaxis=_scale_axis(scale, 6) | {"range": [low - pad, high + pad], "showgrid": True},
        yaxis={"tickvals": rows, "ticktext": names, "range": [len(rows) - 0.5, -0.5], "zeroline": False},
    )


def probability_chart(target: TargetSnapshot) -> go.Figure:
    """The chance of each level, with the prediction set in colour and the prescription marked."""
    ranks = range(target.highest + 1)
    groups = (
        ("Plausible", ACCENT, [rank for rank in ranks if rank in target.plausible]),
        ("Unlikely", NEUTRAL, [rank for rank in ranks if rank not in target.plausible]),
    )
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": group,
            "y": [100 * target.proba[rank] for rank in group],
            "marker": {"color": colour},
            "text": [chance(target.proba[rank]) if target.proba[rank] >= 0.02 else "" for rank in group],
            "textposition": "outside",
            "constraintext": "none",
            "hovertext": [f"{literal(target.label(rank))}: {chance(target.proba[rank])}" for rank in group],
            "hoverinfo": "text",
        }
        for name, colour, group in groups
    ]
    labels = [short(label, 18) for label in target.scale.labels]
    labels[target.prescribed] = f"<b>▲ {labels[target.prescribed]}</b>"
    return figure(
        *bars,
        x=f"{target.name}: an expert's decision (▲ recommended)",
        y="Chance (%)",
        height=230,
        barmode="overlay",
        showlegend=True,
        xaxis={"tickvals": list(range(len(labels))), "ticktext": labels, "range": [-0.6, len(labels) - 0.4]},
        yaxis={"range": [0, 115], "tickvals": [0, 50, 100]},
    )


def _lumped(ranked: Sequence[Reason], most: int) -> tuple[list[str], np.ndarray]:
    """The labels and effects of the first `most` reasons, and of all the others as one."""
    kept, others = (ranked, []) if len(ranked) <= most + 1 else (ranked[:most], ranked[most:])
    labels, effects = [str(reason.fact) for reason in kept], [reason.effect for reason in kept]
    if others:
        labels.append(wording.count(len(others), "other fact"))
        effects.append(sum(reason.effect for reason in others))
    return labels, np.array(effects)


def _hovers(labels: Sequence[str], effects: np.ndarray, scale: Scale) -> list[str]:
    return [
        "<br>".join([*map(literal, textwrap.wrap(label, 60)), f"{effect_text(effect, scale)} {scale.unit}"])
        for label, effect in zip(labels, effects, strict=True)
    ]


def _scale_axis(scale: Scale, most: int = _MOST_TICKS) -> dict[str, Any]:
    step = -(-(len(scale) - 1) // (most - 1))
    labels = [short(label, 18) for label in scale.labels[::step]]
    return {"tickvals": scale.values[::step].tolist(), "ticktext": labels, "zeroline": False}


def _typical(target: TargetSnapshot) -> str:
    return f"Typical claim: {literal(position_text(target.base, target.scale))}"


def _callout(x: float, label: str, colour: str, line: int, anchor: str) -> dict[str, Any]:
    arrow = {"arrowcolor": colour, "arrowwidth": 1, "ax": 0, "ay": 14 + 18 * line}
    return {"x": x, "y": -0.5, "text": short(label), "xanchor": anchor, **arrow}


def _landmarks(target: TargetSnapshot, centre: float) -> list[dict[str, Any]]:
    """Labels above the force plot's bars. Both run inward, the outer one above the inner."""
    meeting = float(target.scale.values[target.prescribed])
    marks = [
        (meeting, f"<b>Recommended: {literal(target.label(target.prescribed))}</b>"),
        (target.base, _typical(target)),
    ]
    marks.sort(key=lambda mark: abs(mark[0] - centre))
    arrow = {"y": 0.5, "ax": 0, "arrowcolor": NEUTRAL, "arrowwidth": 1.5}
    return [
        {"x": x, "text": text, "ay": -14 - 18 * line, "xanchor": "left" if x < centre else "right", **arrow}
        for line, (x, text) in enumerate(marks)
    ]
