"""Boosted trees as plain arrays, evaluated without walking them.

Each tree keeps one bit for each of its leaves. A split that sends a row to the right clears the bits of the
leaves on its left, and the first bit that survives all splits is the row's leaf (QuickScorer, by Lucchese
and others, 2015). The splits on one feature are merged beforehand, so a row costs one table look-up for each
feature, for all trees at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

MOST_CATEGORIES = 64
_SPLIT = np.dtype(
    [
        ("tree", "i4"),
        ("feature", "i4"),
        ("threshold", "f8"),
        ("missing_left", "?"),
        ("left_categories", "u8"),
        ("left_leaves", "u8"),
    ]
)
_CELLS_IN_CACHE = 2**16


@dataclass(frozen=True, eq=False)
class Trees:
    """Sums of trees with at most 64 leaves each."""

    splits: np.ndarray
    """One record for each split of each tree. Sets of categories and of leaves are bits."""
    leaves: np.ndarray
    """(outputs, rounds, leaves): the leaves' values, from left to right."""

    @staticmethod
    def from_lightgbm(*dumps: dict[str, Any]) -> "Trees":
        """The trees that `Booster.dump_model` gives. Several boosters' outputs stand side by side.

        A categorical feature must hold codes below `MOST_CATEGORIES`, and no missing values.
        """
        outputs = [
            dump["tree_info"][output :: dump["num_tree_per_iteration"]]
            for dump in dumps
            for output in range(dump["num_tree_per_iteration"])
        ]
        rounds = max(map(len, outputs))
        width = max(tree["num_leaves"] for trees in outputs for tree in trees)
        leaves = np.zeros((len(outputs) * rounds, width), np.float32)
        splits = []

        def visit(node: dict[str, Any], tree: int, first: int) -> int:
            if "leaf_value" in node:
                leaves[tree, first] = node["leaf_value"]
                return first + 1
            middle = visit(node["left_child"], tree, first)
            splits.append((tree, node["split_feature"], *_rule(node), 2**middle - 2**first))
            return visit(node["right_child"], tree, middle)

        for output, trees in enumerate(outputs):
            for position, tree in enumerate(trees):
                visit(tree["tree_structure"], output * rounds + position, 0)
        return Trees(np.array(splits, _SPLIT), leaves.reshape(len(outputs), rounds, width))

    @cached_property
    def _tables(self) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """For each feature in use: its bins' upper ends, and each tree's surviving bits in each bin."""
        bits = np.min_scalar_type(2 ** self.leaves.shape[-1] - 1)
        tables = []
        for feature in np.unique(self.splits["feature"]):
            splits = self.splits[self.splits["feature"] == feature]
            if splits["left_categories"].any():
                ends = np.arange(MOST_CATEGORIES, dtype=np.uint64)
                left = (splits["left_categories"] >> ends[:, None] & 1).astype(bool)
            else:
                # NaN sorts last, so it lands in the bin after the last end.
                ends = np.append(np.unique(splits["threshold"]), np.inf)
                left = np.vstack([ends[:, None] <= splits["threshold"], splits["missing_left"]])
            surviving = ~np.where(left, 0, splits["left_leaves"].astype(bits))
            trees, firsts = np.unique(splits["tree"], return_index=True)
            table = ~np.zeros((len(left), self.leaves[..., 0].size), bits)
            table[:, trees] = np.bitwise_and.reduceat(surviving, firsts, axis=1)
            tables.append((feature, ends.astype(float), table))
        return tables

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """The sums for `inputs`, shape (rows, outputs)."""
        outputs, rounds, width = self.leaves.shape
        if not self._tables:
            return np.tile(self.leaves[..., 0].sum(axis=1, dtype=float), (len(inputs), 1))
        binned = [(table, ends.searchsorted(inputs[:, feature])) for feature, ends, table in self._tables]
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


def _rule(node: dict[str, Any]) -> tuple[float, bool, int]:
    """What a split sends to the left: numbers up to a threshold, perhaps missing ones, or some categories."""
    threshold = node["threshold"]
    if node["decision_type"] == "==":
        return np.nan, False, sum(2 ** int(code) for code in str(threshold).split("||"))
    return threshold, node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0, 0
