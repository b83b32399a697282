"""Each part of the engine, on data that only that part can fit."""

from dataclasses import replace

import numpy as np
import pytest

from eddss_core.evaluation.metrics import log_loss
from eddss_core.model.two_stage import learn_two_stage
from eddss_core.progress import silent
from tests.model.examples import examples_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def forecast(examples, matrix):
    return learn_two_stage(examples, silent)[0].members(np.array(matrix, float)).mean(axis=0)


def test_a_polarised_pocket_gets_two_peaks(rng):
    table = rng.uniform(size=(3000, 2))
    ranks = np.where(table[:, 1] > 0.8, 4 * rng.integers(2, size=3000), (5 * table[:, 0]).astype(int))
    calm, split = forecast(examples_of(table, ranks, 5), [[0.5, 0.3], [0.5, 0.9]])
    assert calm[2] > 0.9
    assert min(split[0], split[4]) > 0.4
    assert split[1:4].sum() < 0.15


def test_a_code_with_hundreds_of_values_is_learned_and_an_unseen_one_is_unsure(rng):
    codes, merits = rng.integers(300, size=(4000, 1)), rng.integers(3, size=300)
    proba = forecast(examples_of(codes.astype(float), merits[codes[:, 0]], 3, sizes=[300]), np.c_[-1:300])
    assert (proba[1:].argmax(axis=1) == merits).mean() > 0.97
    assert proba[0].max() < proba[1:].max(axis=1).mean()


def test_forecasts_follow_the_newest_policy(rng):
    table, age = rng.uniform(size=(4000, 1)), np.linspace(1, 0, 4000)
    ranks = (table[:, 0] > np.where(age > 0.3, 0.3, 0.7)).astype(int)
    examples = replace(examples_of(table, ranks, 2), age=age)
    model, out_of_fold = learn_two_stage(examples, silent)
    assert model.members(np.array([[0.5]]))[:, 0, 0].mean() > 0.9
    assert out_of_fold[abs(table[:, 0] - 0.5) < 0.1, 0].mean() > 0.9


def test_out_of_fold_probabilities_cannot_explain_noise(rng):
    ranks = rng.integers(3, size=1500)
    table = np.c_[rng.normal(size=(1500, 3)), rng.integers([40, 900], size=(1500, 2))]
    examples = examples_of(table, ranks, 3, sizes=[0, 0, 0, 40, 900])
    for each in (examples, replace(examples, age=rng.random(1500))):
        assert log_loss(ranks, learn_two_stage(each, silent)[1]) == pytest.approx(np.log(3), abs=0.02)
