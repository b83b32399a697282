"""Fully grown, extremely randomised trees. They remember what boosting smooths away: claims that nearly repeat."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eddss_core.model.engine import Examples
from eddss_core.model.folds import Fold, out_of_fold

_MOST_ROWS = 6000
_FEATURE_SHARE = 0.35
_WALKS_IN_CACHE = 2**16
_NODE = np.dtype([("feature", "i4"), ("threshold", "f4"), ("right", "i4")])


@dataclass(frozen=True, eq=False)
class Forest:
    """All trees' nodes in one array, in which a node's left child follows it."""

    nodes: np.ndarray
    """A leaf has a negative feature, and its `right` is a row of `chances`."""
    roots: np.ndarray
    """(members, trees)."""
    chances: np.ndarray
    """(distinct leaves, levels)."""

    def proba(self, inputs: np.ndarray, members: slice = np.s_[:]) -> np.ndarray:
        """Shape (members, rows, levels), for inputs with no missing values."""
        roots = self.roots[members]
        proba = np.empty((len(roots), len(inputs), self.chances.shape[1]))
        step = max(1, _WALKS_IN_CACHE // roots.size)
        for start in range(0, len(inputs), step):
            leaves = self._walk(inputs[start : start + step].astype(np.float32, order="C"), roots.ravel())
            proba[:, start : start + step] = self.chances[leaves.reshape(*roots.shape, -1)].mean(axis=1)
        return proba

    def _walk(self, inputs: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """The row of `chances` for each tree and, within it, each row of `inputs`."""
        at = roots.repeat(len(inputs))
        cell = np.tile(np.arange(len(inputs)) * inputs.shape[1], len(roots))
        walk, leaves = np.arange(len(at)), np.empty(len(at), int)
        while len(at):
            node: Any = self.nodes.take(at)
            leaves[walk] = node["right"]
            goes_on = np.flatnonzero(node["feature"] >= 0)
            node, at, cell, walk = (values.take(goes_on) for values in (node, at, cell, walk))
            at = np.where(inputs.take(cell + node["feature"]) <= node["threshold"], at + 1, node["right"])
        return leaves


def learn_forest(
    inputs: np.ndarray, examples: Examples, folds: list[Fold], trees: int, rng: np.random.Generator
) -> tuple[Forest, np.ndarray]:
    """A forest with that many trees for each member, and its out-of-fold probabilities."""
    from sklearn.tree import ExtraTreeRegressor

    # Squared error on the chances of "at most this level" is the ranked probability score.
    at_most, inputs = examples.labels.cumsum(axis=1)[:, :-1], inputs.astype(np.float32)
    grown, values, roots = [], [], [0]
    for learning, _ in folds:
        for _ in range(trees):
            rows = rng.permutation(learning)[:_MOST_ROWS]
            learner = ExtraTreeRegressor(max_features=_FEATURE_SHARE, random_state=int(rng.integers(2**31)))
            tree = learner.fit(inputs[rows], at_most[rows], examples.weights[rows]).tree_
            grown.append(
                np.rec.fromarrays([tree.feature, tree.threshold, tree.children_right + roots[-1]], _NODE)
            )
            values.append(tree.value[tree.feature < 0, :, 0].round(6))
            roots.append(roots[-1] + tree.node_count)
    nodes, leaves = np.concatenate(grown).view(_NODE, np.ndarray), np.concatenate(values)
    # Most leaves hold one decision, so few are distinct. A random projection tells them apart quickly.
    _, first, kind = np.unique(leaves @ rng.random(leaves.shape[1]), return_index=True, return_inverse=True)
    nodes["right"][nodes["feature"] < 0] = kind
    chances = np.diff(leaves[first], prepend=0, append=1).clip(0)
    forest = Forest(nodes, np.reshape(roots[:-1], (len(folds), trees)), chances)
    checked = [forest.proba(inputs[rows], np.s_[i : i + 1])[0] for i, (_, rows) in enumerate(folds)]
    return forest, out_of_fold(folds, checked)
