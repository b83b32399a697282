import numpy as np
import pytest

from eddss_core.evaluation.lessons import MOST_SWAPS, all_measures, estranged, lean_sweep


def test_leaning_to_the_customer_trades_underpayment_for_overpayment(model):
    sweep = lean_sweep(model.tuning).loc[[-4, -1, 0, 1, 4]]
    assert (np.diff(sweep["underpayment"]) < 0).all()
    assert (np.diff(sweep["overpayment"]) > 0).all()
    experts = sweep["payout"] + sweep["underpayment"] - sweep["overpayment"]
    assert experts.to_numpy() == pytest.approx(experts.iloc[0])


def test_entropy_cannot_tell_a_split_from_a_near_miss():
    split, near = all_measures(np.array([0.5, 0, 0.5])), all_measures(np.array([0.5, 0.5, 0]))
    assert len(split) == 14
    assert (split["entropy"], near["entropy"]) == pytest.approx((1 / np.log2(3),) * 2)
    assert (split["ordinal_variance"], near["ordinal_variance"]) == pytest.approx((1, 0.5))


def test_contested_claims_are_familiar_until_their_facts_are_swapped(model):
    claims = estranged(model, "parts_granted")
    groups = claims.assign(novel=claims["novelty"] >= 0.99).groupby(["swaps", "contested"]).mean()
    assert groups["aleatoric"][0, True] > 3 * groups["aleatoric"][0, False]
    assert groups["novel"][0].max() < 0.15
    assert groups["novel"][MOST_SWAPS].min() > 0.8
