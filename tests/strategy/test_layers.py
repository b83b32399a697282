import numpy as np
import pytest

from eddss_core import Strategy, prescribe
from eddss_core.errors import EddssError
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.layers import layered_ranks, risks, set_coverage
from eddss_core.strategy.routing import Layered
from tests.strategy.forecasts import calibrated, layered, random_layered, with_held_out

NARROW, WIDE = [50] * 7, [10, 20, 30, 50, 70, 80, 90]


def test_the_tier_counts_the_yes_answers_and_a_part_is_rounded_within_the_request():
    above = [[0.4, 0.1], [0.9, 0.6], [0.9, 0.4], [0.9, 0.4], [0.4, 0.6], [0.9, 0.4]]
    medians = np.array([[50], [50], [36], [34], [70], [80]])
    forecast = layered(above, medians, cap=[10, 10, 10, 10, 10, 5])
    assert layered_ranks(forecast["granted"]).tolist() == [0, 10, 4, 3, 7, 5]


def test_each_layer_sends_its_own_doubts_to_a_person():
    # Every calibration claim scores 0.6 in the first layer, and lies on the edge of its interval in the second.
    calibration = layered([[1, 0.6]] * 50, NARROW, actual=5)
    claims = layered([[0.1, 0], [0.5, 0], [1, 0], [1, 0]], [NARROW, NARROW, NARROW, WIDE])
    forecast, rule = with_held_out(claims, calibration), Layered(partial_coverage=0.5)
    causes = decide(forecast, Strategy(routing=rule)).causes
    assert causes.tolist() == [Cause.AUTOMATIC, Cause.TIER_RISK, Cause.AUTOMATIC, Cause.PARTIAL_RISK]
    sets = prescribe(forecast, Strategy(routing=rule))["granted_set"]
    assert sets.tolist() == [[0], [0, 50], [50], [30, 40, 50, 60, 70]]
    found = risks(claims["granted"], calibration["granted"], rule, layered_ranks(claims["granted"]))
    assert found.tier_risk * 3 == pytest.approx([1, 2, 1, 1])
    assert found.partial_risk == pytest.approx([0, 0, 0, 40 / 80])
    assert decide(forecast, Strategy(routing=Layered(0.85, 2 / 3, 0.5, 0.5))).automatic.all()


def test_an_empty_set_of_tiers_goes_to_a_person():
    forecast = with_held_out(layered([[0.5, 0]], NARROW), layered([[0.1, 0]] * 50, NARROW, actual=0))
    assert decide(forecast, Strategy(routing=Layered(tier_risk=1))).causes.tolist() == [Cause.EMPTY_SET]


@pytest.mark.parametrize("coverage", [0.6, 0.9])
def test_both_layers_keep_their_coverage_in_repeated_calibrations(coverage):
    fresh, rule = random_layered(4000, seed=999), Layered(coverage, 1, coverage, 1)
    target, rows, found = fresh["granted"], np.arange(4000), []
    tier = np.digitize(target.actual, [1, 10])
    for seed in range(60):
        drawn = risks(target, random_layered(400, seed)["granted"], rule, layered_ranks(target))
        low, high = drawn.interval
        inside = ((low <= 10 * target.actual) & (10 * target.actual <= high))[tier == 1]
        found.append(
            [drawn.tiers[rows, tier].mean(), inside.mean(), drawn.levels(target)[rows, target.actual].mean()]
        )
    first, second, whole = np.mean(found, axis=0)
    assert (first, second) == pytest.approx((coverage, coverage), abs=0.03)
    assert whole >= set_coverage(Strategy(routing=rule), fresh)


def test_the_layered_rule_needs_its_engine():
    with pytest.raises(EddssError, match="needs the hierarchical engine"):
        decide(calibrated(20), Strategy(routing=Layered()))
