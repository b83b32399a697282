"""A claim with some fields changed."""

import numpy as np
import pandas as pd

from eddss_core.data.features import claims_from
from eddss_core.errors import EddssError
from eddss_core.explanation.dependence import Fields, dependence
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model

_MOST_DAYS = 100_000


def what_if(model: Model, claim: Forecast, changes: Fields) -> tuple[Forecast, Fields]:
    """The forecast for one claim with `changes` to its features, and the dependent fields that followed."""
    (fields,) = claim.fields.to_dict("records")
    for column in changes.keys() - fields.keys():
        raise EddssError("the model does not read this column", column=column)
    changes = {column: np.nan if value is None else value for column, value in changes.items()}
    for column in changes.keys() & set(model.layout.date_features):
        if abs(changes[column]) > _MOST_DAYS:
            raise EddssError(f"a date can lie at most {_MOST_DAYS:,} days away", column=column)
    followed = dependence(model).follow(fields, changes)
    amounts = {part.target.amount: part.amount[0] for part in claim.targets.values() if part.target.amount}
    changed = pd.DataFrame([{**amounts, **fields, **followed, **changes}])
    return model.predict(claims_from(changed, model.layout)), followed
