"""Boosted trees as plain arrays, evaluated without walking them.

Each tree keeps one bit for each of its leaves. A split that sends a row to the right clears the bits of the
leaves on its left, and the first bit that survives all splits is the row's leaf (QuickScorer: Lucchese and
others, SIGIR 2015). The splits on one feature are merged beforehand, so a row costs one table look-up for each
feature, for all trees at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_SPLIT = np.dtype(
    [("tree", "i4"), ("feature", "i4"), ("threshold", "f8"), ("missing_left", "?"), ("left_leaves", "u8")]
)
_CELLS_IN_CACHE = 2**16


@dataclass(frozen=True, eq=False)
class Trees:
    """Sums of trees with at most 64 leaves each."""

    splits: np.ndarray
    """One record for each split of each tree."""
    leaves: np.ndarray
    """(outputs, rounds, leaves): the leaves' values, from left to right."""

    @staticmethod
    def from_lightgbm(dump: dict[str, Any]) -> "Trees":
        """The trees of `Booster.dump_model()`, which must have no categorical splits."""
        outputs, trees = dump["num_tree_per_iteration"], dump["tree_info"]
        rounds = len(trees) // outputs
        leaves = np.zeros((len(trees), max(tree["num_leaves"] for tree in trees)), np.float32)
        splits = []

        def visit(node: dict[str, Any], tree: int, first: int) -> int:
            if "leaf_value" in node:
                leaves[tree, first] = node["leaf_value"]
                return first + 1
            middle = visit(node["left_child"], tree, first)
            threshold = node["threshold"]
            missing_left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
            splits.append((tree, node["split_feature"], threshold, missing_left, 2**middle - 2**first))
            return visit(node["right_child"], tree, middle)

        for position, tree in enumerate(trees):
            visit(tree["tree_structure"], position % outputs * rounds + position // outputs, 0)
        return Trees(np.array(splits, _SPLIT), leaves.reshape(outputs, rounds, -1))

    @cached_property
    def _tables(self) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """For each feature in use: its thresholds, and each tree's surviving bits in each bin, NaN last."""
        bits = np.min_scalar_type(2 ** self.leaves.shape[-1] - 1)
        tables = []
        for feature in np.unique(self.splits["feature"]):
            splits = self.splits[self.splits["feature"] == feature]
            edges, bins = np.unique(splits["threshold"], return_inverse=True)
            surviving = ~splits["left_leaves"].astype(bits)
            table = ~np.zeros((len(edges) + 2, self.leaves[..., 0].size), bits)
            np.bitwise_and.at(table, (bins + 1, splits["tree"]), surviving)
            table[:-1] = np.bitwise_and.accumulate(table[:-1])
            right = ~splits["missing_left"]
            np.bitwise_and.at(table[-1], splits["tree"][right], surviving[right])
            tables.append((feature, np.append(edges, np.inf), table))
        return tables

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """The sums for `inputs`, shape (rows, outputs)."""
        outputs, rounds, width = self.leaves.shape
        if not self._tables:
            return np.tile(self.leaves[..., 0].sum(axis=1, dtype=float), (len(inputs), 1))
        binned = [(table, edges.searchsorted(inputs[:, feature])) for feature, edges, table in self._tables]
        before_tree = np.arange(outputs * rounds) * width - 1
        sums = np.empty((len(inputs), outputs))
        step = max(1, _CELLS_IN_CACHE // len(before_tree))
        for start in range(0, len(inputs), step):
            rows = slice(start, start + step)
            alive, *others = (table.take(bins[rows], axis=0) for table, bins in binned)
            for other in others:
                alive &= other
            values = self.leaves.take(before_tree + np.bitwise_count(alive ^ (alive - 1)))
            sums[rows] = values.reshape(-1, outputs, rounds).sum(axis=2)
        return sums
