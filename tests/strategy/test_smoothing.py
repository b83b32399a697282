from typing import get_args

import numpy as np
import pytest
from scipy import stats

from eddss_core.strategy.smoothing import Relation, Shape, ShapeName, smoothing_matrix

FIVE = np.full(5, 0.2)


def test_basic_smoothing_gives_the_worked_rows():
    matrix = smoothing_matrix("basic", 1, FIVE)
    assert matrix[0] == pytest.approx([0.5, 0.2667, 0.1333, 0.0667, 0.0333], abs=5e-5)
    assert matrix[2] == pytest.approx([0.0833, 0.1667, 0.5, 0.1667, 0.0833], abs=5e-5)


@pytest.mark.parametrize("shape", get_args(ShapeName))
@pytest.mark.parametrize("levels", [2, 3, 11, 30])
def test_every_shape_gives_distributions_that_peak_on_their_own_level(shape, levels):
    prior = np.arange(levels) / sum(range(levels))
    matrix = smoothing_matrix(shape, 0.9, prior)
    assert matrix.min() >= 0
    assert matrix.sum(axis=1) == pytest.approx(1)
    assert matrix.argmax(axis=1).tolist() == list(range(levels))
    assert matrix.trace() < levels
    assert smoothing_matrix(shape, 0, prior) == pytest.approx(np.eye(levels))


def test_cautious_moves_mass_down_and_generous_mirrors_it():
    cautious = smoothing_matrix("cautious", 1, FIVE)
    assert cautious.diagonal() == pytest.approx([1, 0.875, 0.75, 0.625, 0.5])
    assert not np.triu(cautious, 1).any()
    assert smoothing_matrix("generous", 1, FIVE) == pytest.approx(cautious[::-1, ::-1])


def test_a_relation_splits_each_side_by_itself_and_turns_back_at_the_ends():
    matrix = smoothing_matrix(Relation([0.5] * 5, [0.25] * 5), 1, FIVE)
    assert matrix[1] == pytest.approx([0.125, 0.5, 0.375 * 4 / 7, 0.375 * 2 / 7, 0.375 / 7])
    assert matrix[[0, 4]] == pytest.approx(smoothing_matrix("basic", 1, FIVE)[[0, 4]])


def test_smoothing_by_prior_takes_most_from_the_commonest_level():
    matrix = smoothing_matrix(Shape("prior", 0.4), 1, np.array([0.6, 0.3, 0.1]))
    assert 1 - matrix.diagonal() == pytest.approx([0.4, 0.2, 0.4 / 6])


@pytest.mark.parametrize(
    ("shape", "weights"),
    [
        ("binomial", stats.binom.pmf(range(5), 4, 0.3)),
        ("poisson", stats.poisson.pmf(range(5), 1.5)),
        ("exponential", stats.laplace.pdf(range(5), 1)),
        ("beta", np.diff(stats.beta.cdf(np.linspace(0, 1, 6), 6, 14))),
        ("triangular", np.array([0.2, 0.6, 0.2, 0, 0])),
    ],
)
def test_shapes_follow_their_distributions(shape, weights):
    assert smoothing_matrix(Shape(shape, 1), 1, FIVE)[1] == pytest.approx(weights / weights.sum())
