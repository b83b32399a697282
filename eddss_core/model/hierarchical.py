"""The hierarchical engine (Haas 2025): a cost-sensitive ranker of three tiers, then quantile regression.

Costs bend the ranker's answers, so probabilities come from further rankers that are fitted without them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from eddss_core.errors import EddssError
from eddss_core.model.code_means import CodeMeans, learn_code_means
from eddss_core.model.engine import Examples
from eddss_core.model.hierarchical_layers import (
    PARTIAL,
    QUANTILES,
    YES,
    Layers,
    check_learnable,
    question_weights,
    tiers,
)
from eddss_core.model.trees import Trees
from eddss_core.progress import Progress

_MEMBERS = 3
_PRIOR_CLAIMS = 10
_MOST_ROUNDS = 400
_QUANTILE_ROUNDS = 100
_BOOSTING = {
    "learning_rate": 0.12,
    "num_leaves": 24,
    "lambda_l2": 5,
    "max_bin": 127,
    "deterministic": True,
    "force_row_wise": True,
    "verbose": -1,
}
_NOT_IMPOSSIBLE = 0.005


@dataclass(frozen=True, eq=False)
class Hierarchical:
    """One target's model. Its trees see each category as the mean decision on it."""

    means: CodeMeans
    ranker: Trees
    members: tuple[Trees, ...]
    regressors: tuple[Trees, ...]
    """One for each of the `QUANTILES`."""
    weights: np.ndarray
    values: np.ndarray
    """(levels,): the scale."""

    def estimate(self, matrix: np.ndarray, cap: np.ndarray) -> tuple[np.ndarray, Layers, np.ndarray]:
        inputs = _replaced(matrix, self.means.features, self.means.of(matrix))
        pairs = _pairs(inputs)
        above, *members = (
            expit(trees.predict(pairs)).reshape(2, -1).T for trees in (self.ranker, *self.members)
        )
        quantiles = np.sort(np.hstack([trees.predict(inputs) for trees in self.regressors]))
        quantiles = quantiles.clip(self.values[1], self.values[cap.clip(1, len(self.values) - 2), None])
        more, full = np.moveaxis(-np.sort(-np.array(members))[..., None], 2, 0)
        proba = np.concatenate([1 - more, (more - full) * _spread(quantiles, self.values[1:-1]), full], -1)
        return proba, Layers(above, quantiles, self.weights), logit(above.clip(1e-9, 1 - 1e-9)).mean(axis=1)


def learn_hierarchical(
    examples: Examples, progress: Progress, costs: np.ndarray
) -> tuple[Hierarchical, None]:
    """An `Engine`, once it is given the `costs[actual, prescribed]` between the levels."""
    check_learnable(costs)
    if examples.directions.any():
        raise EddssError("the hierarchical engine cannot hold a feature to one direction")
    levels, weights = len(examples.scale), question_weights(costs)
    means, own_means = learn_code_means(examples, np.flatnonzero(examples.sizes), _PRIOR_CLAIMS)
    inputs = _replaced(examples.matrix, means.features, own_means)
    in_tier = examples.weights[:, None] * examples.labels @ np.eye(3)[tiers(np.arange(levels), levels)]

    members, folds = [], np.random.default_rng(examples.seed).permutation(len(examples)) % _MEMBERS
    for fold in range(_MEMBERS):
        progress(0.2 * fold, "learning the first layer")
        taught, checked = (_questions(inputs[rows], in_tier[rows]) for rows in (folds != fold, folds == fold))
        members.append(_boost(taught, _MOST_ROUNDS, checked, objective="cross_entropy"))
    progress(0.6, "learning with your costs")
    rounds = max(trees.leaves.shape[1] for trees in members)
    ranker = _boost(_questions(inputs, in_tier, weights), rounds, objective="cross_entropy")
    progress(0.8, "learning the levels in between")
    regressors = _regressors(inputs, examples)
    return Hierarchical(means, ranker, tuple(members), regressors, weights, examples.scale.values), None


def _replaced(matrix: np.ndarray, features: np.ndarray, columns: np.ndarray) -> np.ndarray:
    inputs = matrix.copy(order="F")
    inputs[:, features] = columns.T
    return inputs


def _pairs(inputs: np.ndarray) -> np.ndarray:
    """Each claim with the first question, then each with the second."""
    return np.column_stack([np.tile(inputs, (2, 1)), np.repeat([0.0, 1.0], len(inputs))])


def _questions(inputs: np.ndarray, in_tier: np.ndarray, weights: Any = 1.0) -> dict[str, np.ndarray]:
    yes, no = ((in_tier @ (weights * answer)).T.ravel() for answer in (YES, ~YES))
    both = yes + no
    return {"data": _pairs(inputs), "label": yes / np.where(both, both, 1), "weight": both / both.mean()}


def _regressors(inputs: np.ndarray, examples: Examples) -> tuple[Trees, ...]:
    decisions, values = examples.labels.argmax(axis=1), examples.scale.values
    rows = tiers(decisions, len(values)) == PARTIAL
    partial = {"data": inputs[rows], "label": values[decisions[rows]], "weight": examples.weights[rows]}
    if not rows.any():
        # With nothing to go by, all partial levels count as alike.
        partial = {"data": np.zeros((len(values) - 2, inputs.shape[1])), "label": values[1:-1]}
    return tuple(
        _boost(partial, _QUANTILE_ROUNDS, objective="quantile", alpha=share, num_leaves=16, learning_rate=0.3)
        for share in QUANTILES
    )


def _boost(
    taught: dict[str, Any], rounds: int, checked: dict[str, Any] | None = None, **settings: Any
) -> Trees:
    """Boosted trees, which stop early if there are examples to be `checked` on."""
    import lightgbm

    booster = lightgbm.train(
        {**_BOOSTING, **settings, "early_stopping_round": 15 if checked else 0},
        lightgbm.Dataset(**taught),
        rounds,
        valid_sets=[lightgbm.Dataset(**checked)] if checked else None,
    )
    return Trees.from_lightgbm(booster.dump_model())


def _spread(quantiles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The chances, (claims, partial levels), of rounding a draw from the quantiles to each of `values`."""
    below = np.empty((len(quantiles), len(values) + 1))
    below[:, 0], below[:, -1] = 0, 1
    widths = np.diff(quantiles).clip(1e-9)
    for position, edge in enumerate((values[1:] + values[:-1]) / 2, 1):
        between = ((edge - quantiles[:, :-1]) / widths).clip(0, 1) @ np.diff(QUANTILES)
        below[:, position] = between / np.ptp(QUANTILES)
    return (1 - _NOT_IMPOSSIBLE) * np.diff(below) + _NOT_IMPOSSIBLE / len(values)
