from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulation import GUARDRAILS, draws, population
from eddss_core import EddssError, Strategy
from eddss_core.model.forecast import OPEN
from eddss_core.strategy.curve import abstentions, automation_curve
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.routing import Threshold
from tests.strategy.forecasts import GRADES, calibrated, chances, forecast_of


def test_figures_of_a_worked_example():
    proba = [chances({50: p, 0: 1 - p}) for p in (1, 1, 0.7, 0.7, 1)]
    forecast = forecast_of(proba, actual=[5, 10, 3, 5, OPEN], amount=[100, 200, 1000, np.nan, 50])
    result = outcome(forecast, Strategy(routing=Threshold(0.1)))
    expected = {
        **{
            "automation": 0.5,
            "agreement": 0.5,
            "automatic_agreement": 0.5,
            "too_low": 0.25,
            "too_high": 0.25,
        },
        **{"payout": 650, "expert_payout": 550, "underpayment": 100, "overpayment": 200, "mean_level": 0.5},
    }
    assert {name: getattr(result, name).value for name in expected} == pytest.approx(expected)
    assert result.confusion["granted"][:, 5].tolist() == [0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 1]


def test_an_absurd_amount_is_set_apart():
    forecast = forecast_of([chances({100: 1})] * 101, actual=0, amount=[10] * 100 + [3e12])
    result = outcome(forecast, Strategy())
    assert (result.overpayment.value, result.set_apart.tolist()) == (pytest.approx(1000), [3e12])


def test_a_text_scale_has_no_money_and_open_claims_no_outcome():
    assert not outcome(calibrated(50, GRADES), Strategy()).has_money
    with pytest.raises(EddssError, match="no claim has a decision"):
        outcome(forecast_of([[1, 0, 0]], GRADES), Strategy())


@pytest.mark.parametrize(
    ("settings", "way"),
    [
        ({"smoothing": "generous"}, 1),
        ({"costs": "customer_friendly"}, 1),
        ({"smoothing": "cautious"}, -1),
        ({"costs": "cost_oriented"}, -1),
    ],
)
def test_presets_move_the_payout_their_way(model, settings, way):
    change = outcome(model.tuning, Strategy(**settings)).payout - outcome(model.tuning, Strategy()).payout
    assert way * change.value > change.error > 0
    grades = calibrated(500, GRADES, spread=1)
    assert (
        way
        * (outcome(grades, Strategy(**settings)).mean_level - outcome(grades, Strategy()).mean_level).value
        > 0
    )


def test_paired_errors_match_the_spread_over_samples():
    old, new = Strategy(routing=Threshold(0.1)), Strategy(costs="cost_oriented", routing=Threshold(0.3))
    samples = [population().take(rows) for rows in draws(2000, 150)[:, 0]]
    pairs = [(outcome(sample, new), outcome(sample, old)) for sample in samples]
    for name in ("payout", "overpayment", "agreement", "automation", "automatic_agreement"):
        changes = [getattr(after, name) - getattr(before, name) for after, before in pairs]
        spread = np.std([change.value for change in changes])
        assert np.mean([change.error for change in changes]) == pytest.approx(spread, rel=0.2)


def test_each_point_of_the_curve_is_what_its_threshold_gives():
    forecast, strategy = population().take(slice(1000)), Strategy(guardrails=GUARDRAILS)
    curve = automation_curve(forecast, strategy)
    assert curve["threshold"].is_unique
    for point in curve.iloc[::10].itertuples():
        result = outcome(forecast, replace(strategy, routing=Threshold(point.threshold)))
        assert (point.automation, point.agreement) == pytest.approx(
            (result.automation.value, result.automatic_agreement.value)
        )


def test_the_curve_adds_up_misses_and_money():
    proba = [chances({50: p, 0: 1 - p}) for p in (0.7, 1, 1)]
    curve = automation_curve(forecast_of(proba, actual=[3, 5, 10], amount=[1000, 100, 200]), Strategy())
    assert curve[["automatic", "mae", "mispaid"]].to_numpy().ravel() == pytest.approx(
        [2, 25, 100, 3, 70 / 3, 300]
    )


def test_abstentions_are_counted_by_level_and_cause():
    forecast = forecast_of([[1, 0, 0], [0.6, 0.4, 0], [0, 0, 1]], GRADES, actual=0)
    table = abstentions(forecast, outcome(forecast, Strategy(routing=Threshold())).decisions, "granted")
    assert (table["Automatic"].tolist(), table["Too uncertain"].tolist()) == ([1, 0, 1], [1, 0, 0])
