import numpy as np
import pytest

from eddss_core import Strategy, prescribe
from eddss_core.explanation.rules import MOST_CONDITIONS, global_rules, local_rule
from eddss_core.strategy.guardrails import Condition, Guardrail

PARTS = "parts_granted"


def covered(rule, fields):
    return np.all([np.ones(len(fields)), *(condition.holds(fields) for condition in rule.when)], axis=0)


def test_a_local_rule_covers_its_claim_and_reports_its_true_precision(model, forecast):
    held_out, precisions = prescribe(model.tuning)[f"{PARTS}_prescribed"].to_numpy(), []
    for row, level in enumerate(prescribe(forecast)[f"{PARTS}_prescribed"][:12]):
        claim = forecast.take([row])
        rule = local_rule(model, claim, PARTS, Strategy())
        inside = covered(rule, model.tuning.fields)
        assert len(rule.when) <= MOST_CONDITIONS
        assert covered(rule, claim.fields)
        assert (10 * rule.rank, rule.covered) == (level, inside.sum())
        assert rule.prescribed == (held_out[inside] == level).sum()
        precisions.append(rule.precision)
    assert np.nanmedian(precisions) > 0.85


def test_rules_recover_a_policy_that_is_a_rule(loan_model, loans):
    rails = [
        Guardrail([Condition("secured", one_of=["Yes"])], at_least="Approve"),
        Guardrail([Condition("secured", one_of=["No"])], at_most="Deny"),
    ]
    strategy = Strategy(guardrails=rails)
    found = global_rules(loan_model, "verdict", strategy)
    said = {(*rule.conditions(loan_model.schema), rule.rank) for rule in found.rules}
    assert said == {("Secured is Yes", 2), ("Secured is No", 0)}
    assert (found.coverage, found.fidelity) == (1, 1)


def test_the_fidelity_of_global_rules_holds_on_fresh_claims(model, claims):
    found, fresh = global_rules(model, PARTS, Strategy()), model.predict(claims.iloc[:1000])
    said = np.select(
        [covered(rule, fresh.fields) for rule in found.rules], [10 * r.rank for r in found.rules], -1
    )
    right = said == prescribe(fresh)[f"{PARTS}_prescribed"]
    assert found.coverage == pytest.approx((said >= 0).mean(), abs=0.08)
    assert found.fidelity == pytest.approx(right[said >= 0].mean(), abs=0.06)
    assert found.coverage > 0.5 and found.fidelity > 0.8
