"""A proposed model or strategy beside the active one, on the same claims."""

from dataclasses import dataclass, replace

from eddss_core.errors import EddssError
from eddss_core.model.forecast import Forecast
from eddss_core.store.claims import fitted_claims
from eddss_core.store.market import OVERSEERS, Market, state
from eddss_core.store.models import get_model, model_history
from eddss_core.strategy.outcomes import Outcome, outcome
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Comparison:
    """Outcomes on tuning claims that neither model learned from. They subtract, with paired errors."""

    proposed: Outcome
    active: Outcome


def compare(market: Market, *, model: int | None = None, strategy: Strategy | None = None) -> Comparison:
    """What would change if the stored `model`, the `strategy` or both were activated. No certificate is drawn."""
    now = state(market, *OVERSEERS)
    strategy, active = strategy or now.strategy, get_model(market, now.model_number)
    if model in (None, now.model_number):
        return Comparison(outcome(active.tuning, strategy), outcome(active.tuning, now.strategy))

    proposed = get_model(market, model)
    claims, split = fitted_claims(market, model)
    parts = model_history(market, now.model_number)["part"]
    fair = ~claims.index[split.tuning].isin(parts.index[parts == "training"])
    if not fair.any():
        raise EddssError("The active model has learned from all the claims that could judge this one.")
    new, old = proposed.tuning.take(fair), active.predict(claims.iloc[split.tuning[fair]])
    # The stored claims carry revised decisions; the held-out ones carry those that were taken blind.
    old = replace(old, targets={name: replace(old[name], actual=new[name].actual) for name in old.targets})
    return Comparison(
        outcome(_previewed(new, proposed.tuning), strategy),
        outcome(_previewed(old, active.tuning), now.strategy),
    )


def _previewed(forecast: Forecast, tuning: Forecast) -> Forecast:
    return replace(forecast, tuning=tuning, calibration=tuning)
