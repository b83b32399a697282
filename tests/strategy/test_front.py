import numpy as np
import pytest

from eddss_core import Strategy
from eddss_core.strategy.front import pareto_front, undominated
from eddss_core.strategy.outcomes import outcome
from tests.strategy.forecasts import random_layered, with_held_out


def test_a_row_is_undominated_unless_another_is_as_good_throughout_and_better_once():
    gains = np.array([[1, 3], [2, 2], [2, 1], [0, 3], [2, 2]])
    assert undominated(gains).tolist() == [True, True, False, False, True]


def test_each_point_of_the_front_is_what_its_rule_gives():
    forecast = with_held_out(random_layered(500), random_layered(500, seed=1))
    front = pareto_front(forecast, Strategy(tolerance=1))
    assert front["automation"].is_monotonic_increasing
    assert front["automation"].iloc[0] < 0.2 < 0.9 < front["automation"].iloc[-1]
    for point in front.iloc[::5].itertuples():
        found = outcome(forecast, Strategy(tolerance=1, routing=point.rule))
        assert found.automation.value == pytest.approx(point.automation)
        assert found.automatic_agreement.value == pytest.approx(point.agreement)
        better = front.query("automation >= @point.automation and agreement >= @point.agreement")
        assert (better["risk"].drop(point.Index) > point.risk).all()


def test_the_front_is_empty_where_every_claim_is_held_back():
    assert pareto_front(random_layered(50), Strategy(novelty_gate=1)).empty
