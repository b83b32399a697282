"""From a model and a strategy to the snapshots of claims."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eddss_core.data.features import describe, feature_name
from eddss_core.explanation.shapley import Contributions, attribute
from eddss_core.explanation.snapshot import Fact, Snapshot, TargetSnapshot
from eddss_core.model.forecast import Forecast, TargetForecast
from eddss_core.model.model import Model
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.deciding import Decisions, decide
from eddss_core.strategy.doubt import decomposed, pays
from eddss_core.strategy.layers import set_coverage
from eddss_core.strategy.prescribing import reasons
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.measures import polarised, poles


def snapshots(
    model: Model,
    claims: pd.DataFrame | Forecast,
    strategy: Strategy | None = None,
    *,
    preview: bool = False,
) -> list[Snapshot]:
    """A snapshot of each claim, in their order. `preview` routes as drafts do, from the tuning claims.

    Given the model's forecast in place of the claims, a new strategy on recently explained claims runs no tree.
    """
    strategy = strategy or Strategy()
    forecast = claims if isinstance(claims, Forecast) else model.predict(claims)
    decisions = decide(forecast, strategy, preview=preview)
    why = {
        column: attribute(model, forecast.fields, column, strategy=strategy) for column in forecast.targets
    }
    routes, rules = reasons(forecast, strategy, decisions), strategy.guardrails
    return [
        Snapshot(
            claim_id=str(forecast.ids[row]),
            facts=facts(model, fields),
            targets=tuple(_target(forecast, column, row, decisions, why[column]) for column in why),
            route="automatic" if decisions.causes[row] == Cause.AUTOMATIC else "review",
            reason=routes[row],
            novel=bool(decisions.holds[Cause.NOVEL][row]),
            guardrails=tuple(
                rules[i].describe(model.schema) for i in np.flatnonzero(decisions.fired[:, row])
            ),
            set_coverage=set_coverage(strategy, forecast),
            currency=model.schema.currency,
        )
        for row, fields in enumerate(forecast.fields.to_dict("records"))
    ]


def facts(model: Model, fields: Mapping[str, object]) -> tuple[Fact, ...]:
    """Feature values as people read them."""
    found = []
    for column, value in fields.items():
        name, text = feature_name(model.layout, column), describe(model.layout, column, value)
        # "Cost (€): 20 €" would say its unit twice.
        found.append(Fact(column, name.removesuffix(f" ({text.rpartition(' ')[2]})"), text))
    return tuple(found)


def _target(
    claims: Forecast, column: str, row: int, decisions: Decisions, why: Contributions
) -> TargetSnapshot:
    forecast: TargetForecast = claims[column]
    request, proba, amount = forecast.target.requested, forecast.proba[[row]], float(forecast.amount[row])
    asked = request is not None and pd.notna(claims.fields[request].iloc[row])
    total, aleatoric, epistemic = (float(part[row]) for part in decomposed(forecast))
    return TargetSnapshot(
        column=column,
        name=claims.schema.name(column),
        levels=forecast.scale.levels,
        prescribed=int(decisions.ranks[column][row]),
        unguarded=int(decisions.unguarded[column][row]),
        requested=int(forecast.cap[row]) if asked else None,
        request_column=request,
        amount=amount if pays(forecast) and 0 <= amount < np.inf else None,
        proba=tuple(proba[0].tolist()),
        plausible=tuple(np.flatnonzero(decisions.sets[column][row]).tolist()),
        split=tuple(poles(proba)[0].tolist()) if polarised(proba)[0] else None,
        uncertainty=total,
        aleatoric=aleatoric,
        epistemic=epistemic,
        base=why.base,
        contributions=tuple(why.values[row].tolist()),
    )
