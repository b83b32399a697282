"""The default engine: a score for the rating, then the departures from one peak.

Each part is fitted on the same folds, and sees only the out-of-fold results of the parts before it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eddss_core.model.blend import Blend, learn_blend
from eddss_core.model.boosting import Boosted, Boosting
from eddss_core.model.code_means import CodeMeans, learn_code_means
from eddss_core.model.engine import Examples
from eddss_core.model.folds import Fold, make_folds, out_of_fold
from eddss_core.model.forest import Forest, learn_forest
from eddss_core.model.inputs import Inputs, widened
from eddss_core.model.link import Likelihood, Link
from eddss_core.model.objectives import Rating, log_loss
from eddss_core.model.second_stage import SecondStage, learn_second_stage
from eddss_core.model.smooth import Smooth, learn_smooth
from eddss_core.model.space import Space
from eddss_core.progress import Progress, reporter

_MOST_ERAS, _CLAIMS_AN_ERA = 8, 500
_PHASES, _MOST_ROUNDS = [(2, 0.7), (4, 0.4), (12, 0.15)], 200
"""The leaves and learning rate of stage one's trees: rules that add up come first, and interactions last."""
_TRIAL_TREES, _FOREST_TREES, _LEAST_SHARE = 2, 24, 0.07
_PRIOR_CLAIMS = 0.5
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class TwoStage:
    """One target's members. A part that did not earn its place is None."""

    inputs: Inputs
    means: CodeMeans
    space: Space
    rating: Boosted
    link: Link
    smooth: Smooth | None = None
    second: SecondStage | None = None
    forest: Forest | None = None
    blend: Blend | None = None

    def estimate(self, matrix: np.ndarray, cap: np.ndarray) -> tuple[np.ndarray, None, np.ndarray]:
        blocks = np.split(matrix, range(_ROWS_AT_ONCE, len(matrix), _ROWS_AT_ONCE))
        members, scores = zip(*map(self._rated, blocks), strict=True)
        return np.concatenate(members, axis=1), None, np.concatenate(scores)

    def members(self, matrix: np.ndarray, raters: slice = np.s_[:]) -> np.ndarray:
        """Shape (members, rows, levels). The second stage is told the mean score of the members in `raters`."""
        return self._rated(matrix, raters)[0]

    def _rated(self, matrix: np.ndarray, raters: slice = np.s_[:]) -> tuple[np.ndarray, np.ndarray]:
        newest = np.zeros(len(matrix))
        inputs = widened(self.inputs.of(matrix), newest, self.means.of(matrix))
        scores = self.rating.predict(inputs)
        if self.smooth:
            scores = np.dstack([scores, self.smooth.predict(self.space.points(inputs))])
        proba = self.second.proba(inputs, scores, raters) if self.second else self.link.proba(scores)
        if self.forest and self.blend:
            proba = self.blend.of(proba, self.forest.proba(self.space.standard(inputs)))
        return proba, (scores @ self.link.weights).mean(axis=0)


def learn_two_stage(examples: Examples, progress: Progress) -> tuple[TwoStage, np.ndarray]:
    """An `Engine`. Its out-of-fold probabilities follow the newest policy, like any forecast."""
    rng = np.random.default_rng(examples.seed)
    folds = make_folds(len(examples), rng)
    model, proba = _learn(examples, folds, rng, progress)
    if _eras(examples).any():
        checked = [
            model.members(examples.matrix[rows], np.s_[i : i + 1])[i] for i, (_, rows) in enumerate(folds)
        ]
        proba = out_of_fold(folds, checked)
    return model, proba


def _learn(
    examples: Examples, folds: list[Fold], rng: np.random.Generator, progress: Progress
) -> tuple[TwoStage, np.ndarray]:
    kinds = Inputs.learn(examples.matrix, examples.sizes)
    means, own_means = learn_code_means(examples, np.array(list(kinds.many), int), _PRIOR_CLAIMS)
    plain, likelihood = widened(kinds.of(examples.matrix), _eras(examples)), Likelihood(examples)
    inputs = widened(plain, own_means)

    # The rating has its own effects for codes, which the noise in their means would only blur.
    rating = _boost_rating(plain, kinds, examples, folds, progress)
    scores = rating.out_of_fold
    model = TwoStage(kinds, means, Space.learn(inputs, kinds), rating.result, likelihood.fit(scores))
    if examples.directions.any():  # The later parts could not keep to them.
        return model, model.link.proba(scores)

    progress(0.55, "looking for smooth trends")
    smooth, trend = learn_smooth(model.space.points(inputs), examples, folds, rng)
    both = np.c_[scores, trend]
    link = likelihood.fit(both)
    if _earns_its_place(likelihood.loss(link, both), likelihood.loss(model.link, scores)):
        model, scores = replace(model, smooth=smooth, link=link), both

    second, proba = learn_second_stage(inputs, kinds, examples, folds, model.link, scores, progress)
    model = replace(model, second=second)

    progress(0.9, "looking for claims that nearly repeat")
    standard, without = model.space.standard(inputs), log_loss(proba, examples)
    for trees in (_TRIAL_TREES, _FOREST_TREES):
        forest, remembered = learn_forest(standard, examples, folds, trees, rng)
        blend = learn_blend(proba, remembered, examples)
        blended = blend.of(proba, remembered)
        faint = trees == _FOREST_TREES and blend.share < _LEAST_SHARE
        if faint or not _earns_its_place(log_loss(blended, examples), without):
            return model, proba
    return replace(model, forest=forest, blend=blend), blended


def _boost_rating(
    inputs: np.ndarray, kinds: Inputs, examples: Examples, folds: list[Fold], progress: Progress
) -> Boosting:
    boosting = Boosting(inputs, kinds.few, kinds.many, folds, Rating(examples, folds), examples.seed)
    settings: dict[str, Any] = {
        "min_data_in_leaf": int(np.clip(len(examples) / 100, 5, 40)),
        "lambda_l2": 3,
        "feature_fraction": 0.8,
    }
    if examples.directions.any():
        settings["monotone_constraints"] = [*examples.directions.tolist(), 0]
    for phase, (leaves, rate) in enumerate(_PHASES):
        report = reporter(progress, "learning how experts rate claims", 0.18 * phase, 0.18 * (phase + 1))
        boosting.grow(_MOST_ROUNDS, report, num_leaves=leaves, learning_rate=rate, **settings)
    return boosting


def _eras(examples: Examples) -> np.ndarray:
    """0 for the newest examples, and up for older ones. Trees can put an earlier policy down to its era."""
    if examples.age is None:
        return np.zeros(len(examples))
    count = np.clip(len(examples) // _CLAIMS_AN_ERA, 1, _MOST_ERAS)
    return np.quantile(examples.age, np.arange(1, count) / count).searchsorted(examples.age)


def _earns_its_place(loss: float, without: float) -> bool:
    """A part slows every prediction, so it must save 0.4 % of the loss. Few claims leave it the benefit of doubt."""
    return loss < 0.996 * without + 10
