import numpy as np
import pytest

from eddss_core import Certified, Strategy
from eddss_core.evaluation.contest import CANDIDATES, IN_USE, contest, contests, ranked_by
from eddss_core.evaluation.trial import Trial
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.routing import SetSize, Threshold


def market(rng, claims, **noises):
    """Doubts that are the true chance of an error, blurred by so much noise each, and the errors."""
    chance = rng.random(claims) ** 3
    return {name: chance + rng.normal(0, noise, claims) for name, noise in noises.items()}, rng.random(
        claims
    ) < chance


def test_a_better_measure_wins_and_is_recommended():
    doubts, errors = market(np.random.default_rng(0), 1500, blurred=0.5, exact=0, noise=50, in_use=0.5)
    found = contest(doubts, errors.astype(float))
    assert list(found.ratios.index) == ["exact", "blurred", "noise"]
    assert found.ratios.loc["noise", "ratio_low"] < 0 < found.ratios.loc["noise", "ratio_high"]
    assert found.clearly_better
    assert found.test.leaders == ["exact"]
    assert (found.curves["oracle"] <= found.curves["exact"] + 1e-12).all()


def test_among_equally_good_measures_a_change_is_rarely_advised_and_intervals_cover():
    rng = np.random.default_rng(1)
    noises = dict.fromkeys([*"abcdef", IN_USE], 0.3)
    found = [
        contest(doubts, errors.astype(float))
        for doubts, errors in (market(rng, 250, **noises) for _ in range(40))
    ]
    assert sum(each.clearly_better for each in found) <= 4
    assert all(each.test is None for each in found)
    truth = np.mean([each.ratios["ratio"].mean() for each in found])
    covered = [(each.ratios["ratio_low"] < truth) & (truth < each.ratios["ratio_high"]) for each in found]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.04)


def test_every_measure_competes_on_a_model_and_the_one_in_use_is_among_them(model):
    found = contests(Trial(model, Strategy(routing=Certified(measure="entropy"))))
    assert list(found) == ["errors", "mae", "mse"]
    for each in found.values():
        assert set(each.ratios.index) == set(CANDIDATES)
        assert each.in_use == each.ratios.loc["entropy", "ratio"] > 0.2


def test_changing_the_measure_keeps_the_rest_of_the_strategy(model):
    strict = Strategy(costs="absolute", routing=Certified(0.01, 0.95))
    expected = Strategy(costs="absolute", routing=Certified(0.01, 0.95, measure="leik"))
    assert ranked_by(strict, "leik", model.tuning) == expected
    assert ranked_by(Strategy(routing=SetSize()), "leik", model.tuning).routing == Certified(measure="leik")

    before = Strategy(routing=Threshold(0.3))
    after = ranked_by(before, "variance", model.tuning)
    shares = [outcome(model.tuning, strategy).automation.value for strategy in (before, after)]
    assert 0.1 < shares[0] == pytest.approx(shares[1], abs=0.01)
