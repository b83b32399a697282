"""The cumulative link, which turns scores into probabilities with one peak."""

from dataclasses import dataclass

import numpy as np

from eddss_core.model.engine import Examples

_EVEN_BLEND = 3.0
_LEAST_SPREAD = 0.05
"""Scores come in log-odds or steps. One that hardly varies is noise, which no weight should blow up."""


@dataclass(frozen=True, eq=False)
class Link:
    """The decision is the level between whose cuts a weighted sum of scores, plus logistic noise, falls.

    A small share of decisions are slips that ignore the scores, so that a few odd ones cannot bend the fit.
    """

    weights: np.ndarray
    """(scores,), none negative."""
    cuts: np.ndarray
    """(levels - 1,), rising."""
    slips: np.ndarray
    """(levels,): the chance of slipping to each level."""

    def proba(self, scores: np.ndarray, slipping: np.ndarray | float = 0.0) -> np.ndarray:
        """From shape (..., scores) to (..., levels). `slipping`, (..., 1), adds to the log-odds of a slip."""
        (by_score, by_edge), factor = self.odds(scores), np.exp(slipping)
        kept = 1 - self.slips.sum()
        proba = kept * np.diff(1 / (1 + by_score[..., None] * by_edge)) + factor * self.slips
        return proba / (kept + factor * self.slips.sum())

    def odds(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The odds of passing an edge are a factor for the scores, (...), times one for the edge, (levels + 1,)."""
        by_score, by_cut = (np.exp(each.clip(-300, 300)) for each in (scores.dot(self.weights), -self.cuts))
        return by_score, np.concatenate([[np.inf], by_cut, [0]])


class Likelihood:
    """How well scores, shape (claims, scores), explain decisions. One at the cap means "this much or more"."""

    def __init__(self, examples: Examples) -> None:
        self.claim, self.rank = map(np.ascontiguousarray, examples.labels.nonzero())
        self.mass = (examples.labels * examples.weights[:, None])[self.claim, self.rank]
        self.levels = len(examples.scale)
        self.beyond = np.where(self.rank < examples.cap[self.claim], self.rank + 1, self.levels)

    def loss(self, link: Link, scores: np.ndarray) -> float:
        """The negative log-likelihood, summed over the examples."""
        return -self.mass @ np.log(self._terms(link, scores)[-1])

    def slopes(self, link: Link, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The loss's gradient and curvature for a lone score. A decision counts as far as it is no slip."""
        lower, upper, chance = self._terms(link, scores)
        mass = (1 - link.slips.sum()) * link.weights[0] * self.mass * (upper - lower) / chance
        gradient, curvature = 1 - upper - lower, link.weights[0] * (upper - upper**2 + lower - lower**2)
        return np.bincount(self.claim, mass * gradient), np.bincount(self.claim, mass * curvature)

    def slipped(self, link: Link, scores: np.ndarray) -> np.ndarray:
        """The chance that each decision, in the order of `claim`, was a slip."""
        lower, upper, chance = self._terms(link, scores)
        return 1 - (1 - link.slips.sum()) * (upper - lower) / chance

    def fit(self, scores: np.ndarray, start: Link | None = None) -> Link:
        """The likeliest link; given a `start`, a few steps towards it."""
        from scipy.optimize import minimize

        shares = np.bincount(self.rank, self.mass, self.levels) + 0.5
        shares /= shares.sum()
        below, kinds, spread = (
            shares.cumsum()[:-1],
            scores.shape[1],
            np.hypot(scores.std(axis=0), _LEAST_SPREAD),
        )
        first = start or Link(1 / kinds / spread, np.log(below / (1 - below)), 0.01 * shares)
        standard = scores / spread

        def unpack(point: np.ndarray) -> Link:
            steps = np.r_[point[1], np.exp(point[2:-kinds])]
            return Link(point[-kinds:] / spread, steps.cumsum(), np.exp(point[0]) * shares)

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            link = unpack(point)
            lower, upper, chance = self._terms(link, scores)
            slip, gaps, uneven = link.slips.sum(), np.diff(link.cuts), point[-kinds:] - point[-kinds:].mean()
            pull = (1 - slip) * self.mass / chance
            down, up = pull * lower * (1 - lower), pull * upper * (1 - upper)
            by_cut = np.bincount(self.rank, down, self.levels + 1) - np.bincount(
                self.beyond, up, self.levels + 1
            )
            by_step = by_cut[-2:0:-1].cumsum()[::-1]
            # Weak priors keep the gaps of unseen levels open, some slips expected, and the blend even.
            prior = (0.1 * gaps - 0.3 * np.log(gaps)).sum() - 0.5 * point[0] + _EVEN_BLEND * uneven @ uneven
            gradient = np.r_[
                pull @ (upper - lower) / (1 - slip) - self.mass.sum() - 0.5,
                by_step[0],
                (by_step[1:] + 0.1) * gaps - 0.3,
                np.bincount(self.claim, up - down) @ standard + 2 * _EVEN_BLEND * uneven,
            ]
            return prior - self.mass @ np.log(chance), gradient

        point = np.r_[
            np.log(first.slips.sum()), first.cuts[0], np.log(np.diff(first.cuts)), first.weights * spread
        ]
        bounds = [(-12, -1), (None, None), *[(-12, 4)] * (self.levels - 2), *[(0, 50)] * kinds]
        effort = {"maxiter": 5 if start else 100}
        return unpack(minimize(objective, point, jac=True, bounds=bounds, options=effort).x)

    def _terms(self, link: Link, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The noise's chance of staying below each decision's two cuts, and the decision's own chance."""
        (by_score, by_edge), slips = link.odds(scores), np.append(0, link.slips.cumsum())
        by_score = by_score.take(self.claim)
        lower, upper = (1 / (1 + by_score * by_edge.take(edge)) for edge in (self.rank, self.beyond))
        return (
            lower,
            upper,
            (1 - slips[-1]) * (upper - lower) + slips.take(self.beyond) - slips.take(self.rank),
        )
