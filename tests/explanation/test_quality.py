import pytest

from eddss_core.explanation.quality import deletion_curves, kernel_agreement, stability

PARTS = "parts_granted"


def test_tiny_changes_disturb_explanations_less_than_large_ones(model, forecast):
    fields = forecast.fields[:10]
    tiny = stability(model, fields, PARTS, steps={"odometer_km": 1e-6})
    large = stability(model, fields, PARTS, steps={"odometer_km": 60_000, "vehicle_age_months": 24})
    assert tiny.order_changed[5] <= 0.1
    assert large.order_changed[5] >= large.top_changed[5] > 0.1
    assert stability(model, fields, PARTS, steps={}) is None


def test_removing_the_weightiest_features_first_hurts_most(model, forecast):
    curves = deletion_curves(model, forecast.fields[:10], PARTS).set_index("removed")
    assert curves.loc[0].tolist() == [0, 0]
    assert curves.explained[2] > 3 * curves.random[2]


def test_kernel_shap_agrees_where_both_are_exact(loan_model):
    agreement = kernel_agreement(loan_model, loan_model.tuning.fields[:3], "verdict")
    assert agreement.worst_difference == pytest.approx(0, abs=1e-6)
    assert agreement.correlation == pytest.approx(1)
