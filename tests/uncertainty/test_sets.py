from typing import get_args

import numpy as np
import pytest
from crepes import ConformalClassifier

from eddss_core.uncertainty.sets import SetScore, conformal_quantile, has_gap, prediction_sets
from tests.strategy.forecasts import PERCENT, calibrated, chances, forecast_of

SCORES = get_args(SetScore)


@pytest.mark.parametrize(("claims", "coverage", "expected"), [(9, 0.9, 9), (8, 0.9, np.inf), (99, 0.07, 7)])
def test_the_threshold_is_the_conformal_order_statistic(claims, coverage, expected):
    assert conformal_quantile(np.arange(claims, 0, -1.0), coverage) == expected


@pytest.mark.parametrize("by_level", [False, True])
def test_sets_equal_those_of_crepes(by_level):
    new, seen = calibrated(200, seed=1, spread=0.3)["granted"], calibrated(700, spread=0.3)["granted"]
    scores = 1 - seen.proba[np.arange(700), seen.actual]
    peer = ConformalClassifier().fit(scores, bins=seen.actual if by_level else None)
    by_rank = [
        peer.predict_p(1 - new.proba, bins=np.full(200, rank) if by_level else None, smoothing=False)[:, rank]
        for rank in range(11)
    ]
    assert (prediction_sets(new, seen, 0.877, by_level=by_level) == (np.array(by_rank).T > 0.123)).all()


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("by_level", [False, True])
def test_coverage_holds_over_repeated_calibrations(score, by_level):
    everyone, rng = calibrated(5000, range(5), spread=0.7)["granted"], np.random.default_rng(0)
    covered = np.mean(
        [
            prediction_sets(everyone, everyone.take(rng.integers(5000, size=300)), 0.9, score, by_level)[
                np.arange(5000), everyone.actual
            ]
            for _ in range(200)
        ],
        axis=0,
    )
    assert 0.895 < covered.mean() < 0.925
    if by_level:
        assert min(covered[everyone.actual == rank].mean() for rank in range(5)) > 0.892


@pytest.mark.parametrize(
    ("score", "expected"), [("least_ambiguous", [0, 100]), ("adaptive", [0, 100]), ("contiguous", PERCENT)]
)
def test_only_contiguous_sets_fill_the_gap_of_a_polarised_claim(score, expected):
    split = forecast_of([chances({0: 0.55, 50: 0.01, 100: 0.44})] * 100, actual=[0, 10] * 50)["granted"]
    sets = prediction_sets(split, split, 0.9, score)
    assert np.array(PERCENT)[sets[0]].tolist() == list(expected)
    assert has_gap(sets)[0] == (score != "contiguous")


@pytest.mark.parametrize("by_level", [False, True])
def test_contiguous_sets_have_no_gaps_and_hold_the_peak(by_level):
    forecast = calibrated(1000, spread=0.3)["granted"]
    sets = prediction_sets(forecast, forecast, 0.6, "contiguous", by_level)
    assert not has_gap(sets).any()
    assert sets[np.arange(1000), forecast.proba.argmax(axis=1)].all()


@pytest.mark.parametrize("score", SCORES)
def test_too_few_claims_give_every_level_up_to_the_request(score):
    sets = prediction_sets(calibrated(1, cap=5)["granted"], calibrated(3)["granted"], 0.9, score)
    assert sets[0].tolist() == [level <= 50 for level in PERCENT]
