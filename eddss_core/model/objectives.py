"""The losses that the two stages boost. In both, a decision at the cap means "this much or more"."""

from dataclasses import replace

import numpy as np

from eddss_core.model.engine import Examples
from eddss_core.model.folds import Fold
from eddss_core.model.forecast import fold as folded
from eddss_core.model.link import Likelihood, Link


class Rating:
    """One score under a cumulative link, which follows the out-of-fold scores as they improve."""

    outputs = 1

    def __init__(self, examples: Examples, folds: list[Fold]) -> None:
        self.likelihood = Likelihood(examples)
        self.parts = [Likelihood(examples.take(learning)) for learning, _ in folds]
        self.link = replace(self.likelihood.fit(np.zeros((len(examples), 1))), weights=np.ones(1))

    def slopes(self, fold: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gradient, curvature = self.parts[fold].slopes(self.link, scores)
        return gradient[:, None], curvature[:, None]

    def judge(self, out_of_fold: np.ndarray) -> float:
        if np.ptp(out_of_fold) > 1e-3:
            self.link = self.likelihood.fit(out_of_fold, self.link)
        return self.likelihood.loss(self.link, out_of_fold)


class Slipping:
    """A score that adds to the log-odds of a slip. It finds the pockets in which the rating does not hold."""

    outputs = 1

    def __init__(self, examples: Examples, folds: list[Fold], link: Link, scores: np.ndarray) -> None:
        self.whole, self.usual = Likelihood(examples), link.slips.sum()
        self.slipped, self.start_loss = self.whole.slipped(link, scores), self.whole.loss(link, scores)
        parts = [(Likelihood(examples.take(learning)), scores[learning]) for learning, _ in folds]
        self.parts = [(part, part.slipped(link, rating)) for part, rating in parts]

    def slopes(self, fold: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        part, slipped = self.parts[fold]
        factor = np.exp(scores.take(part.claim))
        before, after = (factor * chance / (1 + (factor - 1) * chance) for chance in (self.usual, slipped))
        gradient, curvature = (part.mass * slope for slope in (before - after, before * (1 - before)))
        return np.bincount(part.claim, gradient)[:, None], np.bincount(part.claim, curvature)[:, None]

    def judge(self, out_of_fold: np.ndarray) -> float:
        rise = np.expm1(out_of_fold.take(self.whole.claim))
        return self.start_loss + self.whole.mass @ (
            np.log1p(rise * self.usual) - np.log1p(rise * self.slipped)
        )


class Departures:
    """A score for each of some levels, by whose exponent its chance in `start` is multiplied."""

    def __init__(self, examples: Examples, folds: list[Fold], start: np.ndarray, levels: np.ndarray) -> None:
        self.outputs = len(levels)
        capped = np.arange(start.shape[1]) >= examples.cap[:, None]
        mass, fixed = examples.labels * examples.weights[:, None], ~np.isin(np.arange(start.shape[1]), levels)

        def by_output(chances: np.ndarray) -> np.ndarray:
            return np.vstack([chances[:, levels].T, chances[:, fixed].sum(axis=1)]).astype(np.float32)

        # Each has a row for each output, and a last one for all other levels.
        self.whole = [by_output(each) for each in (start, start * capped, mass * ~capped, mass * capped)]
        self.whole[-1] = self.whole[-1].sum(axis=0)
        self.parts = [[each.take(learning, axis=-1) for each in self.whole] for learning, _ in folds]
        self.start_loss = log_loss(start, examples)

    def slopes(self, fold: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, from_cap, exact, at_cap = self.parts[fold]
        factors, weight = _factors(scores), exact.sum(axis=0) + at_cap
        proba, beyond = start * factors, from_cap * factors
        proba /= proba.sum(axis=0)
        gradient = weight * proba - exact - beyond * (at_cap / beyond.sum(axis=0))
        return gradient[:-1].T, (weight * proba * (1 - proba))[:-1].T

    def judge(self, out_of_fold: np.ndarray) -> float:
        start, from_cap, exact, at_cap = self.whole
        factors = _factors(out_of_fold)
        total, beyond = (start * factors).sum(axis=0), (from_cap * factors).sum(axis=0) / from_cap.sum(axis=0)
        change = (exact.sum(axis=0) + at_cap) * np.log(total) - at_cap * np.log(beyond)
        return self.start_loss + change.sum(dtype=float) - np.vdot(exact[:-1].T, out_of_fold)


def departed(proba: np.ndarray, levels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`proba`, shape (..., levels), after the `Departures` scores of some of its levels."""
    proba = proba.copy()
    proba[..., levels] *= np.exp(scores)
    proba /= proba.sum(axis=-1, keepdims=True)
    return proba


def log_loss(proba: np.ndarray, examples: Examples) -> float:
    """The negative log-likelihood of the examples, summed."""
    claim, rank = examples.labels.nonzero()
    chance = folded(proba, examples.cap)[claim, rank]
    return -(examples.labels[claim, rank] * examples.weights[claim]) @ np.log(chance)


def _factors(scores: np.ndarray) -> np.ndarray:
    factors = np.ones((scores.shape[1] + 1, len(scores)), np.float32)
    np.exp(scores.T, out=factors[:-1], dtype=np.float32)
    return factors
