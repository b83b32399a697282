"""The default engine."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from eddss_core.model.engine import Examples
from eddss_core.model.trees import Trees
from eddss_core.progress import Progress


@dataclass(frozen=True, eq=False)
class TwoStage:
    members: tuple[Trees, ...]

    def estimate(self, matrix: np.ndarray, cap: np.ndarray) -> tuple[np.ndarray, None]:
        return softmax([trees.predict(matrix) for trees in self.members], axis=-1), None


def learn_two_stage(examples: Examples, progress: Progress) -> tuple[TwoStage, np.ndarray]:
    import lightgbm

    ranks = examples.labels.argmax(axis=1)
    settings = {"objective": "multiclass", "num_class": len(examples.scale), "num_leaves": 8, "verbose": -1}
    settings |= {"learning_rate": 0.2, "lambda_l2": 5, "max_bin": 63}
    members, out_of_fold = [], np.empty_like(examples.labels)
    for fold in range(3):
        rows = np.arange(len(ranks)) % 3 != fold
        booster = lightgbm.train(settings, lightgbm.Dataset(examples.matrix[rows], ranks[rows]), 25)
        members.append(Trees.from_lightgbm(booster.dump_model()))
        out_of_fold[~rows] = softmax(members[-1].predict(examples.matrix[~rows]), axis=-1)
    return TwoStage(tuple(members)), out_of_fold
