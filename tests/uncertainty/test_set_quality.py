from dataclasses import replace

import numpy as np
import pytest

from eddss_core.uncertainty.set_quality import coverage_by_level, crossed_sets, set_curves, set_figures
from tests.strategy.forecasts import GRADES, calibrated, forecast_of


def test_figures_of_a_worked_example():
    held_out = forecast_of([[1, 0, 0]] * 4, GRADES, actual=[0, 0, 2, 2])["granted"]
    sets = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1], [0, 0, 1]], bool)
    assert set_figures(held_out, sets) == {"coverage": 0.75, "size": 1.25, "gaps": 0.25}
    assert coverage_by_level(held_out, sets).T.to_dict("list") == {"deny": [2, 0.5], "approve": [2, 1]}


def test_no_claim_calibrates_its_own_set():
    held_out = calibrated(200, spread=0.5)["granted"]
    spoiled = replace(
        held_out, actual=np.where(np.arange(200) % 2, held_out.actual, held_out.proba.argmin(axis=1))
    )
    before, after = (crossed_sets(each, 0.8, "least_ambiguous", False) for each in (held_out, spoiled))
    assert (before[::2] == after[::2]).all()
    assert before[1::2].sum() < after[1::2].sum()


def test_curves_keep_the_coverage_and_only_contiguous_sets_have_no_gaps():
    curves = set_curves(calibrated(3000, spread=0.5)["granted"], False)
    for score, curve in curves.items():
        assert curve["coverage"].to_numpy() == pytest.approx(curve.index, abs=0.02)
        assert curve["size"].is_monotonic_increasing
        assert curve["gaps"].any() == (score != "contiguous")
