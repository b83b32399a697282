"""How well uncertainty tells real claims from made-up ones (Malinin, Prokhorenkova and Ustimenko 2021)."""

import numpy as np
import pandas as pd

from eddss_core.evaluation.rejection import auc
from eddss_core.model.model import Model
from eddss_core.uncertainty.decomposition import FORMS, decompose

NOVELTY = "novelty"


def made_up(matrix: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many rows as `matrix`: normal numbers with each column's mean and spread, and any category."""
    known = pd.DataFrame(matrix)
    numbers = known.mean().to_numpy() + known.std().to_numpy() * rng.standard_normal(matrix.shape)
    return np.where(sizes > 0, rng.integers(np.maximum(sizes, 1), size=matrix.shape), numbers)


def spotting(model: Model, column: str) -> pd.Series:
    """The AUC with which each form's epistemic part, and the `NOVELTY` score, spot made-up claims."""
    real = model.encode(model.tuning.fields)
    strange = made_up(real, model.coding.sizes, np.random.default_rng(0))
    if requested := model.schema.target(column).requested:
        # A low request leaves little to be uncertain about, however strange the claim.
        position = model.layout.features.index(requested)
        strange[:, position] = real[:, position]
    members = np.concatenate([model.tuning[column].members, model.estimate(column, strange).members], axis=1)
    scores = {form: decompose(members, form).epistemic for form in FORMS}
    scores[NOVELTY] = np.append(model.tuning.novelty, model.novelty.of(strange))
    is_strange = np.repeat([False, True], len(real))
    return pd.Series({name: auc(score, is_strange) for name, score in scores.items()})
