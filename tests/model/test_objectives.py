from dataclasses import replace

import numpy as np
import pytest

from eddss_core.model.forecast import fold
from eddss_core.model.link import Likelihood, Link
from eddss_core.model.objectives import Departures, Slipping, departed, log_loss
from tests.model.examples import examples_of

ROWS = 30
EVERYONE = [(np.arange(ROWS), np.arange(ROWS))]


@pytest.fixture
def soft():
    """Weighted soft labels, some of them capped."""
    rng = np.random.default_rng(0)
    hard = examples_of(np.zeros((ROWS, 1)), np.zeros(ROWS, int), 5, cap=rng.integers(1, 5, ROWS))
    return replace(
        hard, labels=fold(rng.dirichlet(np.ones(5), ROWS), hard.cap), weights=rng.random(ROWS) + 0.5
    )


def differences(loss, at, step=1e-5):
    steps = step * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(loss(at + each) - loss(at - each)) / 2 / step for each in steps], at.shape)


def test_the_links_loss_and_gradient_are_those_of_its_folded_probabilities(soft):
    link = Link(np.array([1.5]), np.array([-1, 0, 0.5, 2]), np.full(5, 0.01))
    scores, likelihood = np.random.default_rng(1).normal(size=(ROWS, 1)), Likelihood(soft)
    assert likelihood.loss(link, scores) == pytest.approx(log_loss(link.proba(scores), soft))
    expected = differences(lambda at: log_loss(link.proba(at), soft), scores)
    np.testing.assert_allclose(likelihood.slopes(link, scores)[0], expected[:, 0], atol=1e-6)


def test_the_departures_loss_and_gradient_are_those_of_their_folded_probabilities(soft):
    rng = np.random.default_rng(1)
    start, levels, scores = rng.dirichlet(np.ones(5), ROWS), np.array([0, 2, 4]), rng.normal(size=(ROWS, 3))
    objective = Departures(soft, EVERYONE, start, levels)

    def loss(at):
        return log_loss(departed(start, levels, at), soft)

    assert objective.judge(scores) == pytest.approx(loss(scores), rel=1e-5)
    np.testing.assert_allclose(objective.slopes(0, scores)[0], differences(loss, scores), atol=1e-5)


def test_the_slipping_loss_and_gradient_are_those_of_its_probabilities(soft):
    rng = np.random.default_rng(1)
    link = Link(np.array([1.5]), np.array([-1, 0, 0.5, 2]), np.full(5, 0.01))
    rating, scores = rng.normal(size=(2, ROWS, 1))
    objective = Slipping(soft, EVERYONE, link, rating)

    def loss(at):
        return log_loss(link.proba(rating, at), soft)

    assert objective.judge(scores) == pytest.approx(loss(scores))
    np.testing.assert_allclose(objective.slopes(0, scores)[0], differences(loss, scores), atol=1e-6)


def test_the_link_recovers_the_one_that_drew_the_decisions_even_when_many_are_capped():
    rng = np.random.default_rng(0)
    scores, cuts = rng.normal(size=(20_000, 1)), np.array([-2, -0.5, 0, 3])
    ranks = cuts.searchsorted(2 * scores[:, 0] + rng.logistic(size=20_000))
    link = Likelihood(examples_of(scores, ranks, 5, cap=rng.integers(1, 5, 20_000))).fit(scores)
    np.testing.assert_allclose([*link.weights, *link.cuts], [2, *cuts], atol=0.15)
