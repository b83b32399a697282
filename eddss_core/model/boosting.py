"""Boosting on several folds in step, with trees for most features and an effect for each value of a code.

Trees overfit a code with hundreds of values, such as a defect code. So between trees, each value's own effect
takes a Newton step, shrunk by as much as the data call for, like a random effect in a mixed model.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from eddss_core.model.folds import Fold, out_of_fold
from eddss_core.model.trees import Trees

_ROUNDS_IN_STEP, _LEAST_GAIN = 5, 5e-4
_STEADY_ROWS = 6000
"""With this many rows the loss is steady enough to stop after two idle steps, and not three."""
_ALWAYS = {"objective": "none", "max_bin": 63, "verbose": -1, "min_data_per_group": 20}
_ALWAYS |= {"deterministic": True, "force_row_wise": True, "feature_pre_filter": False}


class Objective(Protocol):
    """A loss over scores of shape (rows, outputs)."""

    outputs: int

    def slopes(self, fold: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the curvature for the scores of the rows that `fold` learns from."""

    def judge(self, out_of_fold: np.ndarray) -> float:
        """The loss of all rows' out-of-fold scores."""


@dataclass(frozen=True, eq=False)
class Boosted:
    """The members' trees and effects."""

    shape: tuple[int, int]
    """Members, and outputs of each."""
    trees: tuple[Trees, ...]
    effects: tuple[tuple[int, np.ndarray], ...]
    """A code's position among the inputs, and its values' effects, shape (values, members, outputs)."""

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Shape (members, rows, outputs)."""
        scores = np.zeros((len(inputs), *self.shape))
        for trees in self.trees:
            scores += trees.predict(inputs).reshape(scores.shape)
        for position, effects in self.effects:
            scores += effects[inputs[:, position].astype(int)]
        return scores.transpose(1, 0, 2)


class Boosting:
    """Members that grow in step, so that all rows' out-of-fold loss says when to stop.

    Trees split the categories at `few` freely. The codes in `many`, with their sizes, get effects.
    """

    def __init__(
        self,
        inputs: np.ndarray,
        few: list[int],
        many: dict[int, int],
        folds: list[Fold],
        objective: Objective,
        seed: int,
    ) -> None:
        import lightgbm

        self.folds, self.objective, self.seed = folds, objective, seed
        self.data: Any = lightgbm.Dataset(
            inputs, categorical_feature=few, params=_ALWAYS | {"seed": seed}
        ).construct()
        self.codes = {position: inputs[:, position].astype(int) for position in many}
        shape = len(folds), objective.outputs
        self.effects = {position: np.zeros((size, *shape)) for position, size in many.items()}
        self.variances = {position: np.full(shape, 0.3) for position in many}
        self.trees: list[Trees] = []
        self.scores = [[np.zeros((len(rows), objective.outputs)) for rows in fold] for fold in folds]
        self.loss = objective.judge(self.out_of_fold)

    @property
    def out_of_fold(self) -> np.ndarray:
        """Each row's scores from the member that did not learn from it, shape (rows, outputs)."""
        return out_of_fold(self.folds, [checked for _, checked in self.scores])

    @property
    def result(self) -> Boosted:
        return Boosted(
            (len(self.folds), self.objective.outputs), tuple(self.trees), tuple(self.effects.items())
        )

    def grow(self, rounds: int, report: Callable[[float], object], **settings: Any) -> None:
        """Add up to `rounds` trees with LightGBM's `settings`, and keep those that lower the loss."""
        import lightgbm

        settings |= _ALWAYS | {"num_class": self.objective.outputs}
        boosters = []
        for member, (learning, checking) in enumerate(self.folds):
            boosters.append(
                lightgbm.Booster(settings | {"seed": self.seed + member}, self.data.subset(learning))
            )
            boosters[-1].add_valid(self.data.subset(checking), "checking")
        members = [self._steps(member, booster) for member, booster in enumerate(boosters)]
        best, kept, idle = (self.scores, self.effects), [], 0
        for done in range(0, rounds, _ROUNDS_IN_STEP):
            report(done / rounds)
            self.effects = {position: effects.copy() for position, effects in self.effects.items()}
            self.scores = [next(member) for member in members]
            loss = self.objective.judge(self.out_of_fold)
            idle += 1
            if loss < self.loss * (1 - _LEAST_GAIN):
                self.loss, best, idle = loss, (self.scores, self.effects), 0
                kept = [booster.current_iteration() for booster in boosters]
            if idle == (2 if self.data.num_data() >= _STEADY_ROWS else 3):
                break
        self.scores, self.effects = best
        if kept:
            dumps = (booster.dump_model(count) for booster, count in zip(boosters, kept, strict=True))
            self.trees.append(Trees.from_lightgbm(*dumps))

    def _steps(self, member: int, booster: Any) -> Iterator[list[np.ndarray]]:
        """Step by step, the member's scores for the rows that it learns from and for those that check it."""
        base = [scores.copy() for scores in self.scores[member]]
        codes = {
            position: [codes[rows] for rows in self.folds[member]] for position, codes in self.codes.items()
        }
        scores: list[np.ndarray] = []

        def slopes(grown: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
            gradient, curvature = self.objective.slopes(member, base[0] + grown.reshape(base[0].shape))
            return gradient.reshape(grown.shape), curvature.reshape(grown.shape)

        def read(grown: np.ndarray, _: Any) -> list:
            start = base[len(scores)]
            scores.append(start + grown.reshape(start.shape))
            return []

        while True:
            for _ in range(_ROUNDS_IN_STEP):
                booster.update(fobj=slopes)
            scores = []
            booster.eval_train(read)
            booster.eval_valid(read)
            for position, values in codes.items():
                change = self._move_effects(member, position, values[0], scores[0])
                for part in (0, 1):
                    base[part] += change[values[part]]
                    scores[part] += change[values[part]]
            yield scores

    def _move_effects(self, member: int, position: int, values: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """One Newton step for a code's effects, after estimating their variance by the method of moments."""
        effects, variance = self.effects[position][:, member], self.variances[position][member]
        gradient, curvature = (
            np.column_stack([np.bincount(values, column, len(effects)) for column in slope.T])
            for slope in self.objective.slopes(member, scores)
        )
        evidence, weight = effects * curvature - gradient, (curvature + 1 / variance) ** -2
        excess = (weight * (evidence**2 - curvature)).sum(axis=0) / (
            (weight * curvature**2).sum(axis=0) + 1e-9
        )
        variance[:] = excess.clip(1e-4, 10)
        change = (evidence / (curvature + 1 / variance) - effects).clip(-1, 1)
        effects += change
        return change
