"""How a model and a strategy do on decided claims, as plain data and as text."""

import math
from typing import Any

import numpy as np

from eddss_core.data.schema import Schema
from eddss_core.evaluation.scorecard import METRICS, scorecard
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.doubt import decided
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, money, number, percent

_SHARES = {
    "agreement": "Agreement with the experts",
    "automation": "Could be automated",
    "automatic_agreement": "Agreement among those",
}
_MONEY = {
    "payout": "Payout",
    "expert_payout": "Experts' payout",
    "underpayment": "Underpayment",
    "overpayment": "Overpayment",
}


def summarise(forecast: Forecast, strategy: Strategy) -> dict[str, Any]:
    """The figures of the claims that are decided on every target, ready for JSON. None is undefined."""
    result, rows = outcome(forecast, strategy), decided(forecast)
    decisions, targets = result.decisions, {}
    for column, target in forecast.targets.items():
        actual, sets = target.actual[rows], decisions.sets[column][rows]
        figures = scorecard(actual, decisions.ranks[column][rows], target.proba[rows])
        figures["set_coverage"] = sets[np.arange(len(actual)), actual].mean()
        figures["set_size"] = sets.sum(axis=1).mean()
        targets[column] = {key: _defined(value) for key, value in figures.items()}
    return {
        "claims": result.claims,
        "undecided": len(forecast) - result.claims,
        **{key: _defined(getattr(result, key).value) for key in (*_SHARES, *_MONEY)},
        "absurd_amounts": result.set_apart.tolist(),
        "certificate": decisions.certificate.sentence if decisions.certificate else None,
        "targets": targets,
    }


def summary_text(summary: dict[str, Any], schema: Schema) -> str:
    """`summary` for a terminal."""
    lines = [f"Judged on {count(summary['claims'], 'decided claim')}."]
    if summary["undecided"]:
        lines[0] += f" Left out: {count(summary['undecided'])} with a decision missing."
    figures = {title: percent(summary[key], 1) for key, title in _SHARES.items() if summary[key] is not None}
    figures |= {
        title: money(summary[key], schema.currency)
        for key, title in _MONEY.items()
        if summary[key] is not None
    }
    lines += _aligned(figures)
    if absurd := summary["absurd_amounts"]:
        largest = money(absurd[0], schema.currency)
        lines.append(f"The sums leave out {count(len(absurd), 'absurd amount')}, of up to {largest}.")
    if summary["certificate"]:
        lines.append(summary["certificate"])
    for column, values in summary["targets"].items():
        figures = {
            f"{metric.title} ({key})": metric.show(values[key])
            for key, metric in METRICS.items()
            if values[key] is not None
        }
        figures["Prediction set holds the expert's level"] = percent(values["set_coverage"], 1)
        figures["Levels in a prediction set"] = number(values["set_size"], 2)
        lines += ["", schema.name(column), *_aligned(figures)]
    return "\n".join(lines)


def _aligned(figures: dict[str, str]) -> list[str]:
    return [f"  {title:<46}{value:>16}" for title, value in figures.items()]


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
