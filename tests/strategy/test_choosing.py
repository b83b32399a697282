from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eddss_core import EddssError, Strategy
from eddss_core.strategy.choosing import cheapest_ranks
from eddss_core.strategy.costs import Preset
from eddss_core.strategy.smoothing import Relation, ShapeName, smoothing_matrix
from tests.strategy.forecasts import GRADES, PERCENT, calibrated, chances, forecast_of


def prescribed(by_level, **settings):
    return PERCENT[cheapest_ranks(forecast_of([chances(by_level)])["granted"], Strategy(**settings))[0]]


def test_a_polarised_claim_gets_no_compromise_unless_the_floor_is_lifted():
    split = {0: 0.49, 90: 0.02, 100: 0.49}
    assert prescribed(split) == 0
    assert prescribed(split, candidate_floor=0) == 90


def test_generous_smoothing_pays_nothing_on_a_certain_refusal():
    assert prescribed({0: 1}, smoothing="generous", costs="customer_friendly") == 0
    assert prescribed({0: 1}, smoothing="generous", costs="customer_friendly", candidate_floor=0) > 0


def test_ties_go_to_the_lower_level_despite_rounding():
    assert prescribed({10: 0.1, 20: 0.2, 30: 0.2, 70: 0.3, 80: 0.2}, costs="absolute") == 30


@pytest.mark.parametrize("costs", get_args(Preset))
def test_no_preset_moves_a_near_certain_claim(costs):
    sure = forecast_of(0.92 * np.eye(11) + 0.08 * np.eye(11)[::-1])["granted"]
    for smoothing in (None, *get_args(ShapeName)):
        assert cheapest_ranks(sure, Strategy(costs=costs, smoothing=smoothing)).tolist() == list(range(11))


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 7), st.sampled_from(get_args(ShapeName)), st.floats(0, 1))
def test_the_prescription_is_what_a_plain_search_finds(seed, levels, shape, floor):
    rng = np.random.default_rng(seed)
    costs = rng.random((levels, levels)) * (1 - np.eye(levels))
    forecast = calibrated(20, range(levels), seed, spread=1, cap=rng.integers(levels, size=20))["granted"]
    smoothing = smoothing_matrix(shape, 1, forecast.prior)
    expected = [
        min(
            (rank for rank in range(cap + 1) if proba[rank] >= floor * proba.max()),
            key=lambda rank: sum(p * costs[min(y, cap), rank] for y, p in enumerate(proba @ smoothing)),
        )
        for proba, cap in zip(forecast.proba, forecast.cap, strict=True)
    ]
    strategy = Strategy(costs=costs, smoothing=shape, candidate_floor=floor)
    assert cheapest_ranks(forecast, strategy).tolist() == expected


@pytest.mark.parametrize("settings", [{"costs": 1 - np.eye(2)}, {"smoothing": Relation([0, 0.2], [1, 1])}])
def test_a_setting_for_another_scale_names_the_target(settings):
    with pytest.raises(EddssError, match=r'"granted": .* is for 2 levels, but the scale has 3'):
        cheapest_ranks(calibrated(5, GRADES)["granted"], Strategy(**settings))
