from dataclasses import replace

import numpy as np
import pytest

from eddss_core import Certified, EddssError, Strategy
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.doubt import wrong
from eddss_core.strategy.routing import DOUBTS, Capacity, Defer, ReviewCost, SetSize, Threshold
from tests.strategy.forecasts import GRADES, calibrated, chances, forecast_of, with_held_out

RULES = [Certified(0.2), Threshold(1), Capacity(1), ReviewCost(1e6, 1), SetSize(), Defer(0)]


def automatic(proba, rule, amount=None, **settings):
    return decide(forecast_of(proba, amount=amount), Strategy(routing=rule, **settings)).automatic.tolist()


def test_a_threshold_automates_up_to_and_including_itself():
    proba = [chances({50: p, 60: 1 - p}) for p in (0.95, 0.7, 0.69)]
    assert automatic(proba, Threshold(0.3)) == [True, True, False]
    assert automatic(proba, Threshold(0.3), tolerance=1) == [True, True, True]


def test_an_ordinal_measure_tells_a_split_from_a_near_miss():
    proba = [chances({0: 0.5, 100: 0.5}), chances({0: 0.5, 10: 0.5})]
    assert automatic(proba, Threshold(0.5, measure="ordinal_variance")) == [False, True]
    assert automatic(proba, Threshold(0.5, measure="entropy")) == [True, True]


def test_review_cost_weighs_the_money_at_stake():
    proba = [chances({0: 0.75, 100: 0.25})] * 3
    assert automatic(proba, ReviewCost(25), amount=[99, 100, 1000]) == [True, False, False]
    assert automatic(proba, ReviewCost(25, error_cost=99)) == [True] * 3
    with pytest.raises(EddssError, match="cost of a wrong decision"):
        automatic(proba, ReviewCost(25))


def test_set_size_automates_where_the_set_is_just_the_prescription():
    decisions = decide(
        calibrated(500), Strategy(routing=SetSize(), costs="customer_friendly", set_coverage=0.7)
    )
    alone = (decisions.sets["granted"] == np.eye(11)[decisions.ranks["granted"]]).all(axis=1)
    assert (decisions.automatic == alone).all()
    assert (decisions.sets["granted"].sum(axis=1) == 1).sum() > alone.sum() > 0


@pytest.mark.parametrize("measure", DOUBTS)
def test_capacity_automates_the_surest_share_of_new_claims(measure):
    forecast = with_held_out(calibrated(3000, seed=1, spread=0.1), calibrated(3000, spread=0.1))
    decisions = decide(forecast, Strategy(routing=Capacity(0.4, measure=measure), set_coverage=0.99))
    errors = wrong(forecast, decisions.ranks)
    assert decisions.automatic.mean() == pytest.approx(0.4, abs=0.04)
    assert errors[decisions.automatic].mean() < errors.mean()


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.25, 1), (0.5, 1), (0.75, 3), (1, 4)])
def test_capacity_is_not_exceeded_by_ties(share, expected):
    proba = [chances({0: p, 10: 1 - p}) for p in (1, 0.9, 0.9, 0.6)]
    assert sum(automatic(proba, Capacity(share))) == expected


def test_capacity_takes_the_more_familiar_of_equally_sure_claims():
    forecast = replace(forecast_of([[1, 0, 0]] * 4, GRADES), novelty=np.array([0.8, 0.2, 0.6, 0.4]))
    assert decide(forecast, Strategy(routing=Capacity(0.5))).automatic.tolist() == [False, True, False, True]


def misleading(seed):
    """The model is equally sure throughout, but on dear claims it errs and the assessor is right."""
    rng = np.random.default_rng(seed)
    dear = rng.random(1000) < 0.2
    final = np.where(dear & (rng.random(1000) < 0.8), 10, 0)
    actual = np.where(~dear & (rng.random(1000) < 0.05), 5, final)
    proba = [chances({0: 0.8, 50: 0.1, 100: 0.1})] * 1000
    return forecast_of(proba, actual=actual, final=final, amount=np.where(dear, 5000, 100)), dear


@pytest.mark.parametrize("rule", [Defer(0.5), Certified(0.1, measure="learned")])
def test_learned_rules_find_where_the_model_errs(rule):
    forecast, dear = misleading(0)
    forecast = with_held_out(forecast, misleading(1)[0], misleading(2)[0])
    assert (decide(forecast, Strategy(routing=rule)).automatic == ~dear).all()


def test_defer_keeps_within_capacity_and_needs_reviewed_decisions(model):
    assert decide(misleading(0)[0], Strategy(routing=Defer(0.1))).automatic.all()
    assert decide(model.tuning, Strategy(routing=Defer(0.2))).automatic.mean() >= 0.8
    with pytest.raises(EddssError, match="there are 0"):
        decide(calibrated(100, GRADES), Strategy(routing=Defer()))


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_novel_and_irregular_claims_go_to_review_under_every_rule(rule):
    sure = forecast_of([[1, 0, 0]] * 100, GRADES, actual=0, final=0)
    new = replace(sure.take(slice(3)), novelty=np.array([0.989, 1 - 0.01, 0]), irregular=np.arange(3) == 2)
    causes = decide(with_held_out(new, sure), Strategy(routing=rule)).causes
    assert causes.tolist() == [Cause.AUTOMATIC, Cause.NOVEL, Cause.IRREGULAR]


def test_an_empty_set_goes_to_review():
    sure = forecast_of([[0.9, 0.1, 0]] * 100, GRADES, actual=0)
    new = with_held_out(forecast_of([[0.9, 0.1, 0], [0.8, 0.2, 0]], GRADES), sure)
    assert decide(new, Strategy(routing=Threshold(1))).causes.tolist() == [Cause.AUTOMATIC, Cause.EMPTY_SET]


def test_a_claim_is_automatic_only_if_all_its_targets_are(model):
    strategy, tuning = Strategy(routing=Threshold(0.2)), model.tuning
    alone = [decide(replace(tuning, targets={c: t}), strategy).automatic for c, t in tuning.targets.items()]
    assert (alone[0] != alone[1]).any()
    assert (decide(tuning, strategy).automatic == (alone[0] & alone[1])).all()


@pytest.mark.parametrize("rule", [Certified(0.1), Capacity(0.5, measure="learned"), Defer(), ReviewCost()])
def test_a_route_does_not_depend_on_the_other_claims(forecast, rule):
    strategy = Strategy(routing=rule)
    singly = [decide(forecast.take([row]), strategy).causes[0] for row in range(20)]
    assert singly == decide(forecast, strategy).causes[:20].tolist()


def test_a_preview_never_looks_at_the_calibration_claims():
    right, mistaken = (forecast_of([[1, 0, 0]] * 200, GRADES, actual=actual) for actual in (0, 2))
    forecast = with_held_out(right.take([0]), right, mistaken)
    preview, real = decide(forecast, Strategy(), preview=True), decide(forecast, Strategy())
    assert (preview.causes[0], preview.sets["granted"].sum()) == (Cause.AUTOMATIC, 1)
    assert (real.causes[0], real.sets["granted"].sum()) == (Cause.UNCERTIFIED, 3)
