"""The work on one chunk of claims. It is the same wherever it runs."""

import pandas as pd

from eddss_core.data.findings import Source
from eddss_core.explanation.capturing import snapshots
from eddss_core.explanation.text import summary
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.strategy.prescribing import prescribe
from eddss_core.strategy.strategy import Strategy


def score_chunk(model: Model, claims: pd.DataFrame, strategy: Strategy, explain: bool) -> pd.DataFrame:
    """The decisions table of conformed claims, indexed by whether a digest stands in for the claim's id.

    With `explain`, each target T also has `T_explanation` in words, `T_base`, and `T_effect_F` for each feature
    F. The base and the effects add up to the prescription.
    """
    forecast = model.predict(claims)
    table = prescribe(forecast, strategy).astype({"route": "str", "reason": "str"})
    for column, unread in Source.of(claims).unread.items():
        # The cell was taken as blank, and a prescription that overlooks it must not be paid unseen.
        table.loc[claims.index.isin(unread), ["route", "reason"]] = (
            "review",
            f"{model.schema.name(column)} cannot be read.",
        )
    if explain:
        table = pd.concat([table, _explanations(model, forecast, strategy).set_axis(table.index)], axis=1)
    # The last bits of a matrix product depend on the row's place in its chunk.
    return table.round(9).set_axis(claims[model.schema.id].isna() if model.schema.id else [True] * len(table))


def _explanations(model: Model, forecast: Forecast, strategy: Strategy) -> pd.DataFrame:
    rows = []
    for snapshot in snapshots(model, forecast, strategy):
        row: dict[str, object] = {}
        for target in snapshot.targets:
            row[f"{target.column}_explanation"] = summary(snapshot, target)
            row[f"{target.column}_base"] = target.base
            for fact, effect in zip(snapshot.facts, target.contributions, strict=True):
                row[f"{target.column}_effect_{fact.column}"] = effect
        rows.append(row)
    return pd.DataFrame(rows)
