"""Charts of one claim, drawn from its snapshot."""

import math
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

_LABELLED = 0.04
"""The share of the force plot's length that a bar needs to get a label."""
_LINE = 18
"""The height of a label in pixels, which are also the force plot's vertical unit."""
_LETTERS_ACROSS = 100


def force_plot(snapshot: Snapshot, target: TargetSnapshot) -> go.Figure:
    """Raising facts push from the left and lowering ones from the right. They meet at the prescription."""
    ranked, scale = reasons(snapshot, target), target.scale
    meeting = float(scale.values[target.prescribed])
    traces, bars = [], list[tuple[float, str, str, float]]()
    edges = [target.base, *scale.values[max(target.prescribed - 1, 0) : target.prescribed + 2]]
    for sign, colour in ((1, FOR), (-1, AGAINST)):
        labels, effects = _lumped([reason for reason in ranked if sign * reason.effect > 0], 3)
        starts = meeting - np.cumsum(effects)
        traces.append(
            _bars(labels, effects, starts, scale)
            | {
                "y": [0] * len(effects),
                "width": 28,
                "marker": {"color": colour, "line": {"color": "white", "width": 1}},
                "text": [effect_text(effect, scale) for effect in effects],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": "white"},
            }
        )
        bars += zip(starts + effects / 2, map(short, labels), [colour] * len(labels), effects, strict=True)
        edges += list(starts)
    low, length = min(edges), np.ptp(edges)
    below = sorted(bar[:3] for bar in bars if abs(bar[3]) >= _LABELLED * length)
    above = sorted([(meeting, _prescribed(target), NEUTRAL), (target.base, _typical(target), NEUTRAL)])
    # Labels run to the right, so the axis leaves each of them room there.
    room = [(x - low) / max(1 - len(label) / _LETTERS_ACROSS, 0.4) for x, label, _ in above + below]
    top, bottom = 30 + _LINE * len(above), -36 - _LINE * len(below)
    return figure(
        *traces,
        height=top - bottom + 30,
        barmode="overlay",
        showlegend=False,
        uniformtext={"mode": "hide", "minsize": 11},
        margin={"l": 24, "r": 24, "t": 30, "b": 0, "pad": 0},
        annotations=_callouts(above, 1) + _callouts(below, -1),
        xaxis=_scale_axis(scale, 11)
        | {"range": [low - 0.01 * length, low + 1.02 * max(length, *room)], "side": "top", "showgrid": False},
        yaxis={"visible": False, "range": [bottom, top], "fixedrange": True},
    )


def decision_plot(snapshot: Snapshot, target: TargetSnapshot) -> go.Figure:
    """The running sum from the typical claim, at the top, through the weightiest facts to the prescription."""
    scale = target.scale
    labels, effects = _lumped([reason for reason in reasons(snapshot, target) if reason.effect], 7)
    path = target.base + np.concatenate([[0], np.cumsum(effects)])
    rows = list(range(len(effects) + 2))
    colours = [FOR if effect > 0 else AGAINST for effect in effects]
    steps = _bars(labels, effects, path[:-1], scale) | {
        "y": rows[1:-1],
        "width": 0.6,
        "marker": {"color": colours},
    }
    line = {
        "type": "scatter",
        "x": [*path.tolist(), path[-1]],
        "y": rows,
        "line": {"color": NEUTRAL, "width": 1.5, "shape": "vh"},
        "mode": "lines+markers",
        "marker": {"size": [11, *[0] * len(effects), 13], "color": [*[NEUTRAL] * len(path), ACCENT]},
        "hoverinfo": "skip",
        "zorder": -1,
    }
    names = [
        f"{short(label)}  <b>{effect_text(e, scale)}</b>" for label, e in zip(labels, effects, strict=True)
    ]
    names = [_typical(target), *names, _prescribed(target)]
    low, high = min(scale.values[0], path.min()), max(scale.values[-1], path.max())
    pad = 0.04 * (high - low)
    return figure(
        line,
        steps,
        x=f"{target.name}: running total (effects in {scale.unit})",
        height=70 + 26 * len(rows),
        showlegend=False,
        margin={"t": 8},
        xaxis=_scale_axis(scale, 7) | {"range": [low - pad, high + pad], "showgrid": True},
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
            "width": 0.8,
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
        x=f"{target.name}: an expert's decision (▲ prescribed)",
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


def _bars(labels: Sequence[str], effects: np.ndarray, starts: np.ndarray, scale: Scale) -> dict[str, Any]:
    hovers = [
        "<br>".join([*map(literal, textwrap.wrap(label, 60)), f"{effect_text(effect, scale)} {scale.unit}"])
        for label, effect in zip(labels, effects, strict=True)
    ]
    bars = {"type": "bar", "orientation": "h", "x": effects.tolist(), "base": starts.tolist()}
    return bars | {"hovertext": hovers, "hoverinfo": "text"}


def _scale_axis(scale: Scale, most: int) -> dict[str, Any]:
    step = math.ceil((len(scale) - 1) / (most - 1))
    labels = [short(label, 18) for label in scale.labels[::step]]
    return {"tickvals": scale.values[::step].tolist(), "ticktext": labels, "zeroline": False}


def _typical(target: TargetSnapshot) -> str:
    return f"Typical claim: {short(position_text(target.base, target.scale), 28)}"


def _prescribed(target: TargetSnapshot) -> str:
    return f"<b>Prescribed: {short(target.label(target.prescribed), 28)}</b>"


def _callouts(marks: Sequence[tuple[float, str, str]], side: int) -> list[dict[str, Any]]:
    """Labels above (1) or below (-1) the bars. The leftmost stands furthest out, so that no line crosses one."""
    arrow = {"y": 14 * side, "ax": 0, "xanchor": "left", "arrowwidth": 1, "arrowhead": 0}
    return [
        {"x": x, "text": label, "arrowcolor": colour, "ay": -side * _LINE * (len(marks) - place), **arrow}
        for place, (x, label, colour) in enumerate(marks)
    ]
