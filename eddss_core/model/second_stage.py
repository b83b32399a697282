"""Stage two: how decisions depart from the one peak that a rating gives them."""

from dataclasses import dataclass, replace

import numpy as np

from eddss_core.model.boosting import Boosted, Boosting
from eddss_core.model.engine import Examples
from eddss_core.model.folds import Fold
from eddss_core.model.forecast import fold
from eddss_core.model.inputs import Inputs, widened
from eddss_core.model.link import Link
from eddss_core.model.objectives import Departures, Slipping, departed
from eddss_core.progress import Progress, reporter

_COMMON_LEVEL = 0.03
_MOST_ROUNDS = 60
_SLIP_STEPS, _PRIOR_SLIPS = 3, 20
_SLIPPING = {"num_leaves": 8, "learning_rate": 0.5, "lambda_l2": 5, "max_delta_step": 3}
_DEPARTING = _SLIPPING | {"num_leaves": 12, "learning_rate": 0.3, "lambda_l2": 30, "feature_fraction": 0.7}


@dataclass(frozen=True, eq=False)
class SecondStage:
    link: Link
    """Stage one's, with the levels that slips go to learned anew."""
    slipping: Boosted
    """Where the rating does not hold, as on claims that split the experts."""
    departures: Boosted
    """Where a level is likelier than the rating says, as when experts round."""
    levels: np.ndarray
    """The common levels, for which `departures` has scores."""

    def proba(self, inputs: np.ndarray, scores: np.ndarray, raters: slice) -> np.ndarray:
        """From `scores`, (members, rows, scores), to (members, rows, levels). Trees see the `raters`' means."""
        slipping = self.slipping.predict(inputs)
        rated = widened(
            inputs, (scores[raters] @ self.link.weights).mean(axis=0), slipping[raters, :, 0].mean(axis=0)
        )
        return departed(self.link.proba(scores, slipping), self.levels, self.departures.predict(rated))


def learn_second_stage(
    inputs: np.ndarray,
    kinds: Inputs,
    examples: Examples,
    folds: list[Fold],
    link: Link,
    scores: np.ndarray,
    progress: Progress,
) -> tuple[SecondStage, np.ndarray]:
    """The stage for out-of-fold `scores`, and its own out-of-fold probabilities."""
    slipping = Boosting(inputs, kinds.few, {}, folds, Slipping(examples, folds, link, scores), examples.seed)
    slipping.grow(
        _MOST_ROUNDS, reporter(progress, "looking for claims that split experts", 0.6, 0.7), **_SLIPPING
    )
    slip_scores = slipping.out_of_fold
    for _ in range(_SLIP_STEPS):
        link = replace(link, slips=_where_slips_land(examples, link, scores, slip_scores))
    start = link.proba(scores, slip_scores)

    shares = np.average(examples.labels, axis=0, weights=examples.weights)
    levels = np.flatnonzero(shares >= min(_COMMON_LEVEL, shares.max()))
    rated = widened(inputs, scores @ link.weights, slip_scores[:, 0])
    objective = Departures(examples, folds, start, levels)
    departures = Boosting(rated, kinds.few, kinds.many, folds, objective, examples.seed)
    departures.grow(_MOST_ROUNDS, reporter(progress, "learning where experts round", 0.7, 0.9), **_DEPARTING)
    return SecondStage(link, slipping.result, departures.result, levels), departed(
        start, levels, departures.out_of_fold
    )


def _where_slips_land(examples: Examples, link: Link, scores: np.ndarray, slipping: np.ndarray) -> np.ndarray:
    """One EM step for the link's slips, whose sum stays. Where experts split, they go to the scale's ends."""
    usual, factor = link.slips.sum(), np.exp(slipping)
    chances = fold(link.proba(scores, slipping), examples.cap)
    surprise = examples.labels * examples.weights[:, None] / np.where(examples.labels, chances, 1)
    seen_as = np.minimum(np.arange(len(link.slips)), examples.cap[:, None])
    slips = link.slips * factor / (1 + (factor - 1) * usual) * np.take_along_axis(surprise, seen_as, axis=1)
    landed = slips.sum(axis=0) + _PRIOR_SLIPS * link.slips / usual
    return usual * landed / landed.sum()
