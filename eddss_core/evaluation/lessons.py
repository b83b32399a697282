"""The experiments behind the workshop's scenes. Those that run trees do so once for each model."""

import numpy as np
import pandas as pd

from eddss_core.model.coding import UNSEEN
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.model.remembering import remembered
from eddss_core.strategy.costs import MAX_LEAN, Lean
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.routing import Threshold
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.decomposition import decompose
from eddss_core.uncertainty.measures import MEASURES, uncertainty

LEAN_STEP = 0.25
MOST_SWAPS = 10
_GROUP = 80
_FAR = 3.0


def leaning(lean: float) -> Strategy:
    return Strategy(costs=Lean(lean), routing=Threshold())


@remembered
def lean_sweep(held_out: Forecast) -> pd.DataFrame:
    """For each lean, from cost-oriented to customer-friendly, the figures of its `Outcome`."""
    leans = np.arange(-MAX_LEAN, MAX_LEAN + LEAN_STEP, LEAN_STEP)
    outcomes = [outcome(held_out, leaning(lean)) for lean in leans]
    names = "payout", "underpayment", "overpayment", "agreement"
    return pd.DataFrame({name: [getattr(found, name).value for found in outcomes] for name in names}, leans)


def all_measures(shares: np.ndarray) -> pd.Series:
    """Each measure of one distribution, 0..1."""
    return pd.Series({name: uncertainty(shares, name).item() for name in MEASURES})


@remembered
def estranged(model: Model, column: str) -> pd.DataFrame:
    """Clear-cut and `contested` tuning claims, in which ever more facts are swapped for unfamiliar ones.

    A row is a claim after so many `swaps`, with its `aleatoric` and `epistemic` uncertainty and its `novelty`.
    A swap gives a category that no claim had, or a number three standard deviations above the mean.
    """
    matrix, rng = model.encode(model.tuning.fields), np.random.default_rng(0)
    by_doubt = np.argsort(decompose(model.tuning[column].members).aleatoric, kind="stable")
    clear = rng.choice(by_doubt[: len(by_doubt) // 2], _GROUP, replace=False)
    claims = matrix[np.append(clear, by_doubt[-_GROUP:])]
    far = np.nanmean(matrix, axis=0) + _FAR * np.nanstd(matrix, axis=0)
    unfamiliar = np.where(model.coding.sizes > 0, UNSEEN, far)
    requests = np.isin(model.layout.features, [target.requested or "" for target in model.schema.targets])
    turn = (rng.random(claims.shape) + requests).argsort(axis=1).argsort(axis=1)

    rows = np.vstack([np.where(turn < swaps, unfamiliar, claims) for swaps in range(MOST_SWAPS + 1)])
    swaps, claim = np.divmod(np.arange(len(rows)), len(claims))
    parts = decompose(model.estimate(column, rows).members)._asdict()
    return pd.DataFrame(
        {"swaps": swaps, "contested": claim >= _GROUP, **parts, "novelty": model.novelty.of(rows)}
    )
