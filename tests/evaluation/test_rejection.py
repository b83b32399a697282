from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from eddss_core.evaluation.rejection import auc, rejection_curve, rejection_ratio, resampled_ratios

RNG = np.random.default_rng(0)
LOSS = RNG.poisson(0.6, 5000)
TIED = (LOSS + RNG.normal(0, 2, 5000)).round()


def test_the_oracle_scores_one_and_noise_about_zero():
    assert rejection_ratio(LOSS, LOSS) == 1
    assert rejection_ratio(-LOSS, LOSS) == -1
    assert rejection_ratio(np.zeros(5000), LOSS) == 0
    assert rejection_ratio(np.random.default_rng(1).random(5000), LOSS) == pytest.approx(0, abs=0.05)


def test_row_order_does_not_matter():
    shares = np.linspace(0, 1, 21)
    for order in (np.argsort(LOSS), np.argsort(-LOSS)):
        assert rejection_ratio(TIED[order], LOSS[order]) == rejection_ratio(TIED, LOSS)
        assert (
            rejection_curve(TIED[order], LOSS[order], shares) == rejection_curve(TIED, LOSS, shares)
        ).all()


def test_ties_count_as_the_mean_over_every_way_to_break_them():
    uncertainty, loss = np.array([3, 2, 2, 2, 1]), np.array([0, 4, 1, 0, 2])

    def left(order):
        return (loss.sum() - np.append(0, loss[list(order)].cumsum())) / 5

    curve = np.mean([left([0, *middle, 4]) for middle in permutations([1, 2, 3])], axis=0)
    oracle, random = left(np.argsort(-loss)), np.linspace(loss.mean(), 0, 6)
    assert rejection_curve(uncertainty, loss, np.linspace(0, 1, 6)) == pytest.approx(curve)
    areas = np.trapezoid(random - curve) / np.trapezoid(random - oracle)
    assert rejection_ratio(uncertainty, loss) == pytest.approx(areas)


def test_a_resample_equals_the_claims_repeated():
    counts = np.random.default_rng(2).poisson(1, (3, 5000))
    repeated = [rejection_ratio(TIED.repeat(times), LOSS.repeat(times)) for times in counts]
    assert resampled_ratios(TIED, LOSS, counts) == pytest.approx(repeated)


def test_auc_matches_scikit_learn():
    assert auc(TIED, LOSS > 0) == pytest.approx(roc_auc_score(LOSS > 0, TIED))


@pytest.mark.parametrize("loss", [0, 0.1])
def test_the_ratio_is_undefined_where_no_claim_is_worse_than_another(loss):
    assert np.isnan(rejection_ratio(TIED, np.full(5000, loss)))
