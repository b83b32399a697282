"""The whole trade-off between automation and errors, computed exactly by sorting."""

import numpy as np
import pandas as pd

from eddss_core.model.forecast import Forecast
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.deciding import Decisions, decide
from eddss_core.strategy.doubt import decided, wrong
from eddss_core.strategy.outcomes import money
from eddss_core.strategy.strategy import Strategy


def automation_curve(forecast: Forecast, strategy: Strategy) -> pd.DataFrame:
    """One row for each threshold on the routing rule's doubt, from strict to loose, on the decided claims.

    `automatic` counts the claims within `threshold`, and `automation` is their share. The rest is about those
    claims: their `agreement` with the experts, their `mae` in the scale's unit, and the money `mispaid`
    too much or too little (NaN without money). Claims that go to review under any rule are never automatic.
    """
    decisions, known = decide(forecast, strategy), decided(forecast)
    rows = np.flatnonzero(known & decisions.eligible)
    rows = rows[np.argsort(decisions.doubt[rows])]
    doubt, automatic = decisions.doubt[rows], np.arange(1, len(rows) + 1)
    actual = {column: target.actual for column, target in forecast.targets.items()}
    misses = [
        np.abs(target.scale.values[decisions.ranks[column]] - target.scale.values[actual[column]])
        for column, target in forecast.targets.items()
    ]
    mispaid = np.abs(money(forecast, decisions.ranks) - money(forecast, actual))
    curve = {
        "threshold": doubt,
        "automatic": automatic,
        "automation": automatic / known.sum(),
        "agreement": 1 - wrong(forecast, decisions.ranks, strategy.tolerance)[rows].cumsum() / automatic,
        "mae": np.mean(misses, axis=0)[rows].cumsum() / automatic,
        "mispaid": mispaid.sum(axis=0)[rows].cumsum() if len(mispaid) else np.full(len(rows), np.nan),
    }
    # No threshold can part claims with equal doubt.
    last_of_ties = np.diff(doubt, append=np.inf) > 0
    return pd.DataFrame({name: values[last_of_ties] for name, values in curve.items()})


def abstentions(forecast: Forecast, decisions: Decisions, column: str) -> pd.DataFrame:
    """Counts of claims: a row for each level that is prescribed for `column`, a column for each cause."""
    scale = forecast[column].scale
    cells = decisions.ranks[column] * len(Cause) + decisions.causes
    counts = np.bincount(cells, minlength=len(scale) * len(Cause)).reshape(len(scale), len(Cause))
    return pd.DataFrame(counts, index=scale.labels, columns=[cause.title for cause in Cause])
