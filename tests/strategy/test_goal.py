import pytest

from benchmarks.simulation import GUARDRAILS, population
from eddss_core import EddssError, Strategy
from eddss_core.strategy.costs import Lean
from eddss_core.strategy.goal import seek
from eddss_core.strategy.outcomes import outcome
from tests.strategy.forecasts import GRADES, calibrated, chances, forecast_of


@pytest.mark.parametrize("change", [-0.05, 0.05])
def test_the_goal_is_met_with_no_more_disagreement_than_the_plain_slider(change):
    held_out, active = population().take(slice(3000)), Strategy(guardrails=GUARDRAILS)
    found, before = seek(held_out, active, (held_out, active), change), outcome(held_out, active).payout.value
    result = outcome(held_out, found.strategy)
    assert found.reached
    assert found.strategy.guardrails == GUARDRAILS
    assert 1 <= (result.payout.value / before - 1) / change < 1.3
    others = [
        outcome(held_out, Strategy(costs=Lean(lean / 4), guardrails=GUARDRAILS)) for lean in range(-16, 17)
    ]
    rivals = [other.agreement.value for other in others if (other.payout.value / before - 1) / change >= 1]
    assert result.agreement.value >= max(rivals)


def test_a_goal_out_of_reach_says_how_far_the_sliders_go():
    held_out = forecast_of([chances({50: 1}), chances({0: 0.6, 50: 0.4})], actual=5, cap=5, amount=100)
    found = seek(held_out, Strategy(), (held_out, Strategy()), 2)
    assert (found.reached, found.change, found.strategy.candidate_floor) == (False, pytest.approx(1), 0.1)


def test_without_money_the_goal_is_the_mean_level():
    held_out = calibrated(500, GRADES, spread=1)
    found = seek(held_out, Strategy(), (held_out, Strategy()), -0.1)
    after, before = (
        outcome(held_out, strategy).mean_level.value for strategy in (found.strategy, Strategy())
    )
    assert 0.88 < after / before <= 0.9


@pytest.mark.parametrize("change", [0, -2, float("nan")])
def test_a_goal_must_be_a_possible_change(change):
    with pytest.raises(EddssError, match="must change"):
        seek(calibrated(5), Strategy(), (calibrated(5), Strategy()), change)
