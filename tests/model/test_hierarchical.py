import numpy as np
import pandas as pd
import pytest

from eddss_core import Schema, Strategy, Target, explain, fit, load_model, prescribe
from eddss_core.errors import EddssError
from eddss_core.model.hierarchical_layers import question_weights
from eddss_core.model.training import Training
from eddss_core.strategy.costs import Asymmetric, Lean, cost_matrix
from eddss_core.strategy.layers import fitted_with, hierarchical_engine
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.routing import Layered

PERCENT = Target("granted", range(0, 101, 10), requested="asked", amount="cost")
LAYERED = Strategy(routing=Layered())


def market(claims=1500, seed=0):
    """Young things get everything and old ones nothing. In between, the kind says which part."""
    rng = np.random.default_rng(seed)
    age, kind, asked = (
        rng.uniform(0, 9, claims),
        rng.choice(["a", "b"], claims),
        rng.choice([50, 100, 100], claims),
    )
    seen = age + rng.normal(0, 0.6, claims)
    granted = np.select([seen < 3, seen > 6, kind == "a"], [100, 0, 30], 70)
    facts = {"age": age, "kind": kind, "asked": asked, "cost": rng.uniform(50, 150, claims)}
    return pd.DataFrame({**facts, "granted": np.minimum(granted, asked)})


def fitted(costs="neutral", claims=None, target=PERCENT, **options):
    claims = market() if claims is None else claims
    return fit(claims, Schema(targets=[target]), engine=hierarchical_engine(costs), **options)


@pytest.fixture(scope="module")
def model():
    return fitted()


def test_questions_weigh_the_difference_between_neighbouring_costs():
    # The rows of the preset are (0, 5, 10), (10, 0, 5) and (30, 10, 0).
    weights = question_weights(cost_matrix("customer_friendly", PERCENT.scale))
    assert weights == pytest.approx(np.array([[5, 5], [10, 5], [20, 10]]) / 20)


def test_clear_claims_get_their_tier_and_part_within_the_request(model):
    claims = pd.DataFrame(
        {"age": [1, 8, 4.5, 4.5, 1, 4.5], "kind": list("aaabbb"), "asked": [100] * 4 + [50] * 2}
    )
    decisions = prescribe(model.predict(claims.assign(cost=100.0)), LAYERED)
    assert decisions["granted_prescribed"].tolist() == [100, 0, 30, 70, 50, 50]


def test_both_engines_give_the_same_table_and_proper_probabilities(model):
    claims = market(50, seed=1)
    claims.loc[0, ["age", "kind"]] = np.nan, "unseen"
    forecast, ensemble = model.predict(claims), fit(market(300), Schema(targets=[PERCENT]))
    assert prescribe(forecast, LAYERED).columns.equals(prescribe(ensemble.predict(claims)).columns)
    assert (forecast["granted"].proba >= 0).all()
    assert forecast["granted"].proba.sum(axis=1) == pytest.approx(1)


def test_costs_move_the_payout_and_leave_the_probabilities_alone(model):
    paid = []
    for costs in ("cost_oriented", "neutral", "customer_friendly"):
        held_out = fitted(costs).tuning
        assert fitted_with(held_out["granted"], costs)
        assert not fitted_with(held_out["granted"], Lean(2))
        assert held_out["granted"].proba == pytest.approx(model.tuning["granted"].proba)
        paid.append(outcome(held_out, Strategy(costs=costs, routing=Layered())).payout.value)
    assert paid[0] < paid[1] < paid[2]


def test_an_explanation_adds_up_to_the_prescription(model):
    claim = pd.DataFrame({"age": [8.0], "kind": "a", "asked": 100, "cost": 100.0})
    why = explain(model, claim, "granted", strategy=LAYERED)
    typical = prescribe(model.predict(model.background), LAYERED)["granted_prescribed"].mean()
    assert why.base_values[0] == pytest.approx(typical)
    assert why.base_values[0] + why.values.sum() == pytest.approx(0, abs=1e-6)
    assert why.feature_names[np.abs(why.values[0]).argmax()] == "age"


def test_a_saved_model_decides_the_same(model, tmp_path):
    model.save(tmp_path / "model")
    ours, loaded = (each.predict(market(80, seed=2)) for each in (model, load_model(tmp_path / "model")))
    pd.testing.assert_frame_equal(prescribe(ours, LAYERED), prescribe(loaded, LAYERED))


@pytest.mark.parametrize("between", ["settle", "deny"])
def test_three_text_levels_work_even_if_the_middle_one_is_never_seen(between):
    claims = market(600).query("asked == 100")
    claims["granted"] = claims["granted"].map({0: "deny", 30: between, 70: between, 100: "approve"})
    model = fitted(claims=claims, target=Target("granted", ["deny", "settle", "approve"]))
    decisions = prescribe(model.predict(claims.iloc[:3].assign(age=[1, 4.5, 8])), LAYERED)
    assert decisions["granted_prescribed"].tolist() == ["approve", between, "deny"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": Asymmetric(1, 0)}, "costs that tell apart"),
        ({"training": Training(monotone={"age": "lowers"})}, "one direction"),
        (
            {"claims": market(300).query("granted in (0, 100)"), "target": Target("granted", [0, 100])},
            "between",
        ),
    ],
)
def test_what_it_cannot_learn_is_refused(options, message):
    with pytest.raises(EddssError, match=message):
        fitted(**options)
