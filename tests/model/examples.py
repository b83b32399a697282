"""Small tables of examples for the engine's parts."""

import numpy as np

from eddss_core.data.scale import Scale
from eddss_core.model.engine import Examples


def examples_of(matrix, ranks, levels, cap=None, sizes=None):
    rows, features = matrix.shape
    cap = np.full(rows, levels - 1) if cap is None else cap
    sizes = np.zeros(features, int) if sizes is None else np.array(sizes)
    labels = np.eye(levels)[np.minimum(ranks, cap)]
    return Examples(matrix, sizes, Scale(tuple(range(levels))), labels, cap, np.ones(rows), 0 * sizes, 0)
