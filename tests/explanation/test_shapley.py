import numpy as np
import pandas as pd
import pytest
import shap

from eddss_core import EddssError, Schema, Strategy, Target, explain, fit, prescribe
from eddss_core.data.sample import UNUSED_FEATURES
from eddss_core.explanation.shapley import background, contributions
from eddss_core.explanation.steadying import luck
from eddss_core.explanation.walk import mirrored_orders, plan_walk, usual_orders
from eddss_core.model.model import Model
from eddss_core.strategy.guardrails import Condition, Guardrail

PARTS = "parts_granted"
COLUMN_OF = {"prescription": "prescribed", "expected": "expected", "uncertainty": "uncertainty"}


def exact_values(model, claims, target, of):
    """shap's exact explainer, on the public interface alone. Its features are positions in a pool of claims."""
    features = list(model.layout.features)
    pool = pd.concat([model.background[features], claims[features]], ignore_index=True)

    def output(positions):
        rows = {
            column: pool[column].to_numpy()[positions[:, j].astype(int)] for j, column in enumerate(features)
        }
        return prescribe(model.predict(pd.DataFrame(rows)))[f"{target}_{COLUMN_OF[of]}"].to_numpy(float)

    positions = np.repeat(np.arange(len(pool), dtype=float)[:, None], len(features), axis=1)
    background, cases = np.split(positions, [len(model.background)])
    return shap.ExactExplainer(output, shap.maskers.Independent(background))(cases, silent=True)


def narrow_model(claims, features):
    target = Target(PARTS, range(0, 101, 10), requested="parts_requested")
    return fit(claims[[PARTS, "parts_requested", *features]].iloc[:1500], Schema(targets=[target]))


@pytest.mark.long
@pytest.mark.parametrize(("of", "tolerance"), [("expected", 0.5), ("prescription", 1.0)])
def test_sampled_values_are_near_the_exact_ones(claims, of, tolerance):
    features = [
        "odometer_km",
        "vehicle_age_months",
        "regular_service",
        "assembly",
        "goodwill_plan",
        "parts_cost",
    ]
    model, cases = narrow_model(claims, [*features, "first_owner", "customer_type"]), claims.iloc[3000:3004]
    error = abs(explain(model, cases, PARTS, of).values - exact_values(model, cases, PARTS, of).values)
    assert error.max(axis=1).mean() < tolerance


@pytest.mark.long
def test_steadied_values_are_nearer_to_converged_ones_than_the_walk_alone(model, claims):
    found, others = contributions(model, claims.iloc[3000:3012], PARTS, "expected"), background(model)[1]

    def walked(orders):
        return [
            (walk := plan_walk(claim, others, orders))
            .steps(model.estimate(PARTS, walk.rows(claim, others)).proba @ np.arange(0, 101, 10))
            .mean(axis=0)
            for claim in model.encode(found.fields)
        ]

    converged = np.array(walked(mirrored_orders(800, others.shape[1], seed=9)))
    ours, alone = (
        abs(v - converged).max(axis=1).mean() for v in (found.values, walked(usual_orders(*others.shape)))
    )
    assert ours < min(1.2, 0.7 * alone)


def test_the_sketch_takes_the_luck_out_of_a_walk_on_a_known_game():
    """Two of three facts must be taken to pass a cut, so each is worth a third. The other facts do nothing."""
    claim, others = np.ones(24), np.zeros((100, 24))
    others[:, 3:] = np.random.default_rng(0).random((100, 21))
    walk = plan_walk(claim, others, usual_orders(*others.shape))
    score = 4 * walk.rows(claim, others)[:, :3].sum(axis=1)
    worth, truth = 100.0 * (score > 6), np.r_[[100 / 3] * 3, [0] * 21]
    walked = walk.steps(worth).mean(axis=0)
    steadied = walked - luck(walk, worth, score)
    assert abs(steadied - truth).max() < abs(walked - truth).max() / 3
    assert steadied.sum() == pytest.approx(100)
    assert steadied[3:] == pytest.approx(0)

    # A guardrail that the fourth fact lifts: that fact tips the balance whenever it comes after two of the others.
    lifted = walk.taken[:, 3]
    worth, truth = worth * lifted, np.r_[[100 / 6] * 3, 50, [0] * 20]
    steadied = walk.steps(worth).mean(axis=0) - luck(walk, worth, score, lifted)
    assert steadied == pytest.approx(truth, abs=1.5)


def test_few_features_get_the_exact_values(claims):
    model = narrow_model(claims, ["vehicle_age_months", "months_since_service", "regular_service"])
    cases = claims.iloc[3000:3003]
    for of in COLUMN_OF:
        ours, exact = explain(model, cases, PARTS, of), exact_values(model, cases, PARTS, of)
        assert abs(exact.values).max() > 0.05
        np.testing.assert_allclose(ours.values, exact.values, atol=1e-6)
        np.testing.assert_allclose(ours.base_values, exact.base_values, atol=1e-6)


@pytest.mark.parametrize("of", COLUMN_OF)
def test_values_add_up_to_what_is_prescribed(model, claims, of):
    strategy, cases = Strategy(costs="customer_friendly", smoothing="generous"), claims.iloc[3000:3008]
    why = explain(model, cases, PARTS, of, strategy)
    column = f"{PARTS}_{COLUMN_OF[of]}"
    assert why.feature_names == list(model.layout.features)
    assert why.base_values + why.values.sum(axis=1) == pytest.approx(
        prescribe(model.predict(cases), strategy)[column].to_numpy(float), abs=1e-6
    )
    assert why.base_values[0] == pytest.approx(
        prescribe(model.predict(model.background), strategy)[column].mean()
    )


def test_a_text_scale_counts_steps(loan_model, loans):
    why = explain(loan_model, loans.iloc[:5], "verdict")
    prescribed = prescribe(loan_model.predict(loans.iloc[:5]))["verdict_prescribed"]
    steps = [["Deny", "Settle", "Approve"].index(level) for level in prescribed]
    assert why.base_values + why.values.sum(axis=1) == pytest.approx(steps)


def test_a_claim_gets_the_same_values_alone_and_among_many(model, claims):
    among = contributions(model, claims.iloc[3000:3040], PARTS, "expected")
    alone = contributions(model, claims.iloc[[3017]], PARTS, "expected")
    np.testing.assert_allclose(alone.values[0], among.values[17], atol=1e-9)
    assert set(among.importance.index[:5]).isdisjoint(UNUSED_FEATURES)
    assert among.importance.index[0] == "vehicle_age_months"


def test_another_strategy_or_output_runs_no_tree(model, claims, monkeypatch):
    case = claims.iloc[[3002]]
    first = explain(model, case, PARTS).values
    monkeypatch.delattr(Model, "estimate")
    assert (explain(model, case, PARTS, strategy=Strategy(costs="cost_oriented")).values != first).any()
    assert (explain(model, case, PARTS, of="expected").values != first).any()


def test_a_guardrail_on_an_unseen_category_gets_the_blame(model, claims, forecast):
    granted = prescribe(forecast)[f"{PARTS}_prescribed"].idxmax()
    case = claims.loc[[granted]].assign(region="Overseas")
    strategy = Strategy(guardrails=[Guardrail([Condition("region", one_of=["Overseas"])], at_most=0)])
    why = explain(model, case, PARTS, strategy=strategy)[0]
    assert why.base_values + why.values.sum() == pytest.approx(0, abs=1e-9)
    assert why.feature_names[why.values.argmin()] == "region"


def test_an_absurd_number_is_explained_like_any_other(model, claims):
    case = claims.iloc[[3000]].assign(odometer_km=1e300)
    why, expected = (
        explain(model, case, PARTS, "expected")[0],
        prescribe(model.predict(case))[f"{PARTS}_expected"],
    )
    assert why.base_values + why.values.sum() == pytest.approx(expected.item(), abs=1e-6)


def test_a_row_in_place_of_a_table_is_refused(model, claims):
    with pytest.raises(EddssError, match="DataFrame"):
        explain(model, claims.iloc[0], PARTS)


def test_no_claims_give_no_values(model, claims):
    assert explain(model, claims.iloc[:0], PARTS).shape == (0, len(model.layout.features))


@pytest.mark.parametrize(
    ("target", "of", "message"), [("paint", "expected", "not a target"), (PARTS, "odds", "one of")]
)
def test_an_unknown_target_or_output_is_refused(model, claims, target, of, message):
    with pytest.raises(EddssError, match=message):
        explain(model, claims.iloc[:1], target, of)
