"""What `Training` does to the features, labels and weights that an engine is given."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core.data.layout import Layout
from eddss_core.data.schema import Schema, Target
from eddss_core.errors import EddssError
from eddss_core.model.coding import Coding
from eddss_core.model.soft_labels import geometric_labels
from eddss_core.model.splitting import ages
from eddss_core.model.training import Training


def without_features(schema: Schema, training: Training, claims: pd.DataFrame) -> Schema:
    """`schema`, ignoring the features that `training` leaves out."""
    for column in training.without_features:
        if column not in claims:
            raise EddssError("cannot be left out: the claims have no such column", column=column)
        if any(column == target.requested for target in schema.targets):
            raise EddssError("cannot be left out: it holds a request", column=column)
    ignore = tuple(dict.fromkeys([*schema.ignore, *training.without_features]))
    return replace(schema, ignore=ignore, keep=[c for c in schema.keep if c not in training.without_features])


def labels(
    decisions: np.ndarray, claims: pd.DataFrame, schema: Schema, target: Target, training: Training
) -> np.ndarray:
    """The decisions as distributions over the levels, shape (claims, levels)."""
    for column in training.soft_labels:
        schema.target(column)
    size = len(target.scale)
    matrix = np.array(training.soft_labels.get(target.column, np.eye(size)))
    if len(matrix) != size:
        raise EddssError(f"soft labels need one row for each of its {size} levels", column=target.column)
    if not training.age_smoothing:
        return matrix[decisions]
    return geometric_labels(decisions, training.age_smoothing * ages(claims, schema), size) @ matrix


def weights(decisions: np.ndarray, training: Training) -> np.ndarray:
    """(claims,), with mean 1: the inverse frequency of each claim's level, to the power asked for."""
    raw = np.bincount(decisions)[decisions] ** -float(training.rare_level_weight)
    return raw / raw.mean()


def directions(layout: Layout, coding: Coding, training: Training) -> np.ndarray:
    """(features,): 1 for a feature that may only raise the decision, -1 for one that may only lower it."""
    ways = np.zeros(len(layout.features), int)
    for column, way in training.monotone.items():
        if column not in layout.features or coding.sizes[layout.features.index(column)]:
            raise EddssError("only a feature that is a number can be made to push one way", column=column)
        if way == "lowers" and any(column == target.requested for target in layout.schema.targets):
            raise EddssError("a request caps the decision, so more of it cannot only lower it", column=column)
        ways[layout.features.index(column)] = 1 if way == "raises" else -1
    return ways
