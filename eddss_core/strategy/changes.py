"""The claims that two strategies treat differently."""

import numpy as np
import pandas as pd

from eddss_core.model.forecast import Forecast
from eddss_core.strategy.deciding import Decisions
from eddss_core.strategy.guardrails import Guardrail, guard
from eddss_core.strategy.outcomes import money

ROUTES = np.array(["Review", "Automatic"])


def represcribed(new: Decisions, old: Decisions) -> np.ndarray:
    """Whether any of a claim's prescriptions differs."""
    return np.logical_or.reduce([new.ranks[column] != old.ranks[column] for column in new.ranks])


def touched(guardrail: Guardrail, fired: np.ndarray, forecast: Forecast, decisions: Decisions) -> np.ndarray:
    """Whether the guardrail, by itself, changes any of a claim's prescriptions."""
    return np.logical_or.reduce(
        [
            guard(ranks, forecast[column].cap, forecast[column].target, [guardrail], fired[None]) != ranks
            for column, ranks in decisions.unguarded.items()
        ]
    )


def changed_claims(forecast: Forecast, new: Decisions, old: Decisions) -> pd.DataFrame:
    """A row in words for each claim whose prescription or route changes, indexed by its position.

    The largest changes in payout come first. `Payout` holds them, where there is money.
    """
    rows = np.flatnonzero(represcribed(new, old) | (new.automatic != old.automatic))
    table = pd.DataFrame(index=rows)
    for column, target in forecast.targets.items():
        labels, name = np.array(target.scale.labels), forecast.schema.name(column)
        moves = _moves(labels[old.ranks[column][rows]], labels[new.ranks[column][rows]])
        table[f"{name} (expert's)"] = moves + " (" + labels[target.actual[rows]] + ")"
    table["Route"] = _moves(*(ROUTES[decisions.automatic[rows].astype(int)] for decisions in (old, new)))
    paid = money(forecast, new.ranks) - money(forecast, old.ranks)
    if not len(paid):
        return table
    return table.assign(Payout=paid.sum(axis=0)[rows]).sort_values("Payout", key=abs, ascending=False)


def _moves(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.where(before == after, after, before + " → " + after)
