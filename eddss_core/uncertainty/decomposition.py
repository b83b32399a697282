"""Uncertainty split into "experts disagree" (aleatoric) and "the model has seen few like it" (epistemic).

Each form is concave, so the members' mean is at least as uncertain as they are on average, and the
difference is their disagreement (Depeweg et al. 2018; Sale et al. 2024; Haas 2025).
"""

from typing import NamedTuple

import numpy as np

from eddss_core.errors import EddssError
from eddss_core.uncertainty.measures import DEFAULT, MEASURES, Measure, binary_entropy, binary_variance

FORMS: dict[str, Measure] = {
    "entropy": MEASURES["entropy"],
    "variance": MEASURES["variance"],
    "one_against_rest_entropy": Measure(
        "One-against-rest entropy",
        "The entropy of 'this level or another?', summed over the levels.",
        lambda p: binary_entropy(p).sum(axis=0),
        lambda levels: levels * float(binary_entropy(np.array(1 / levels))),
    ),
    "one_against_rest_variance": Measure(
        "One-against-rest variance",
        "The variance of 'this level or another?', summed over the levels.",
        lambda p: binary_variance(p).sum(axis=0),
        lambda levels: 1 - 1 / levels,
    ),
    "ordinal_entropy": MEASURES["ordinal_entropy"],
    "ordinal_variance": MEASURES["ordinal_variance"],
}


class Decomposition(NamedTuple):
    """Each of shape (claims,), scaled to 0..1 by the form's maximum. The two parts add up to the total."""

    total: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray


def decompose(members: np.ndarray, form: str = DEFAULT) -> Decomposition:
    """The uncertainty of an ensemble's probabilities, shape (members, claims, levels), and its two parts."""
    if form not in FORMS:
        raise EddssError(f'"{form}" cannot be split into its parts; choose from {", ".join(FORMS)}')
    members = np.asarray(members, dtype=float)
    total = FORMS[form].scaled(members.mean(axis=0))
    aleatoric = np.minimum(FORMS[form].scaled(members).mean(axis=0), total)
    return Decomposition(total, aleatoric, total - aleatoric)
