"""A proposed model or strategy beside the active one, on the same claims."""

from dataclasses import dataclass, replace

import pandas as pd

from eddss_core.errors import EddssError
from eddss_core.model.forecast import Forecast
from eddss_core.store.claims import read_decided
from eddss_core.store.market import OVERSEERS, Market, current_state, reading, state
from eddss_core.store.models import Candidate, get_model, model_history
from eddss_core.strategy.outcomes import Outcome, outcome
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Pair:
    """Two models' forecasts for tuning claims that neither learned from. Neither draws a certificate."""

    proposed: Forecast
    active: Forecast
    ids: pd.Index


@dataclass(frozen=True, eq=False)
class Comparison:
    """Outcomes on the same claims. They subtract, with paired errors."""

    proposed: Outcome
    active: Outcome


def compare(market: Market, *, model: int | None = None, strategy: Strategy | None = None) -> Comparison:
    """What would change if the stored `model`, the `strategy` or both were activated."""
    now = state(market, *OVERSEERS)
    proposed = active = get_model(market, now.model_number).tuning
    if model not in (None, now.model_number):
        pair = paired(market, Candidate(get_model(market, model), model_history(market, model)))
        proposed, active = pair.proposed, pair.active
    return Comparison(outcome(proposed, strategy or now.strategy), outcome(active, now.strategy))


def paired(market: Market, candidate: Candidate) -> Pair:
    """The candidate, stored or not, beside the active model."""
    with reading(market, *OVERSEERS) as db:
        now = current_state(db, market)
        claims = read_decided(db, market, now.layout).claims
    active, parts = get_model(market, now.model_number), model_history(market, now.model_number)["part"]
    ids = candidate.history.index[candidate.history["part"] == "tuning"]
    fair = ~ids.isin(parts.index[parts == "training"])
    if not fair.any():
        raise EddssError("The active model has learned from all the claims that could judge this one.")
    new, old = candidate.model.tuning.take(fair), active.predict(claims.loc[ids[fair]])
    # The stored claims carry revised decisions; the held-out ones carry those that were taken blind.
    old = replace(old, targets={name: replace(old[name], actual=new[name].actual) for name in old.targets})
    return Pair(_previewed(new, candidate.model.tuning), _previewed(old, active.tuning), ids[fair])


def _previewed(forecast: Forecast, tuning: Forecast) -> Forecast:
    return replace(forecast, tuning=tuning, calibration=tuning)
