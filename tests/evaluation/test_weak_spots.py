import numpy as np
import pytest

from eddss_core.evaluation.weak_spots import weak_spots


def test_a_planted_overlap_is_found_with_its_true_agreement():
    rng = np.random.default_rng(0)
    passes = rng.random((60, 3000)) < 0.3
    agrees = rng.random(3000) < np.where(passes[7] & passes[31], 0.4, 0.9)
    worst = weak_spots(passes, agrees).iloc[0]
    assert sorted(worst["conditions"]) == [7, 31]
    assert worst["confirmed"]
    assert worst["agreement_low"] < 0.4 < worst["agreement_high"]
    assert worst["share"] == (passes[7] & passes[31]).mean()


def test_the_search_does_not_make_noise_look_like_a_weak_spot():
    rng = np.random.default_rng(1)
    found = [weak_spots(rng.random((60, 1000)) < 0.3, rng.random(1000) < 0.8) for _ in range(60)]
    assert sum(table["confirmed"].any() for table in found) <= 6
    assert np.mean([table["agreement"].mean() for table in found]) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("agrees", [[True] * 200, [False] * 200, [True, False] * 5])
def test_nothing_is_found_where_there_is_nothing_to_find(agrees):
    passes = np.random.default_rng(0).random((5, len(agrees))) < 0.5
    assert weak_spots(passes, np.array(agrees)).empty
