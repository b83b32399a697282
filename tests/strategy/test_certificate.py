import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.simulation import GUARDRAILS, calibrations, mapie_automation
from eddss_core import Certified, Strategy, prescribe
from eddss_core.model.fitting import split_claims
from eddss_core.plain import from_plain, to_plain
from eddss_core.strategy.certificate import Certificate, Evidence, bound, certify
from eddss_core.strategy.deciding import certificate_for
from eddss_core.strategy.routing import Capacity, Defer, ReviewCost, SetSize, Threshold


def evidence(*groups):
    """From (doubt, claims, errors) for each group of tied claims."""
    doubt = np.concatenate([np.full(claims, doubt) for doubt, claims, _ in groups])
    return Evidence(doubt, np.concatenate([np.arange(claims) < errors for _, claims, errors in groups]))


def certified(*groups):
    return certify(evidence(*groups), evidence(*groups), 0.02, 0.9)


def test_it_takes_114_claims_without_an_error():
    assert certified((0.1, 114, 0)).holds
    assert not certified((0.1, 113, 0)).holds


def test_testing_stops_at_the_first_failure():
    tuning = evidence((0.1, 900, 0), (0.2, 100, 9), (0.3, 100, 9), (0.4, 900, 90))
    calibration = evidence((0.1, 900, 0), (0.2, 100, 5), (0.3, 100, 20), (0.4, 900, 0))
    assert certify(tuning, calibration, 0.02, 0.9) == Certificate(
        True, 0.02, 0.9, 2000, 1000, 5, threshold=0.2
    )


def test_the_sentence_gives_the_promise_and_its_assumption():
    certificate = certified((0.1, 600, 2), (np.inf, 400, 0))
    for part in ("60 % of claims", "90 % sure", "at most 2 %", "as long as new claims resemble the 1,000"):
        assert part in certificate.sentence
    assert from_plain(Certificate, to_plain(certificate)) == certificate


def test_the_claims_that_it_asks_for_would_suffice():
    short = certified((0.1, 100, 1), (0.9, 100, 50))
    assert "more decided claims" in short.sentence
    sure = short.claims_needed // 4
    assert certified((0.1, sure, -(-sure // 100)), (0.9, sure, sure // 2)).holds
    assert not certified((0.1, sure - 100, -(-sure // 100) - 1)).holds


def test_an_unlucky_split_does_not_ask_for_a_handful_of_claims():
    certificate = certify(evidence((0.1, 500, 0)), evidence((0.1, 500, 8)), 0.02, 0.9)
    assert not certificate.holds
    assert "8 of the 1,000 surest held-out claims. That is a near miss" in certificate.sentence


@pytest.mark.parametrize(
    "rule",
    [
        Certified(0.2),
        Certified(0.2, measure="learned"),
        Threshold(),
        Capacity(),
        ReviewCost(),
        SetSize(),
        Defer(),
    ],
    ids=repr,
)
def test_what_is_prescribed_as_automatic_is_what_was_certified(model, claims, rule):
    strategy = Strategy(costs="customer_friendly", smoothing="generous", guardrails=GUARDRAILS, routing=rule)
    tested = claims.iloc[split_claims(claims, model).calibration]
    table = prescribe(model.predict(tested.drop(columns=model.schema.outcomes)), strategy)
    automatic, differs = table["route"] == "automatic", False
    for target in model.schema.targets:
        differs |= table[f"{target.column}_prescribed"] != tested[[target.column, target.requested]].min(
            axis=1
        )
    certificate = certificate_for(model.tuning, model.calibration, strategy)
    assert certificate.holds
    assert (certificate.automatic, certificate.errors) == (automatic.sum(), (automatic & differs).sum())


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([(0.1, 1000, 100)], "(10.0 %), so more claims like these are unlikely to help"),
        ([(0.1, 30, 1)], "(3.3 %), which does not tell whether more claims would help"),
        ([(0.1, 1000, 19)], "more than the 12,000"),
        ([(np.inf, 1000, 0)], "every held-out claim to review"),
    ],
)
def test_a_hopeless_case_says_why(groups, words):
    assert not certified(*groups).holds
    assert words in certified(*groups).sentence


def test_a_fixed_threshold_gets_the_exact_upper_limit():
    limit = binomtest(7, 300, alternative="less").proportion_ci(0.9).high
    certificate = bound(evidence((0.1, 300, 7), (np.inf, 50, 50)), np.inf, 0.9)
    assert limit <= certificate.max_error < limit + 0.001
    assert not bound(evidence((0.1, 300, 7)), 0.05, 0.9).holds


@pytest.mark.parametrize(
    ("size", "max_error"),
    [
        (2250, 0.02),
        *(pytest.param(*case, marks=pytest.mark.long) for case in [(450, 0.02), (450, 0.05), (6000, 0.02)]),
    ],
)
def test_the_promise_holds_in_repeated_calibrations_and_automates_as_much_as_mapie(size, max_error):
    strategy = Strategy(guardrails=GUARDRAILS, routing=Certified(max_error, 0.9))
    runs = calibrations(strategy, size)
    assert (runs["error"] > max_error).sum() <= 30
    assert runs["automation"].mean() >= max(mapie_automation(strategy, size), 0.25)


@pytest.mark.long
@pytest.mark.parametrize("rule", [Certified(0.02, measure="learned"), SetSize(), Capacity(0.6)], ids=repr)
def test_the_promise_holds_where_selectors_and_sets_are_learned_too(rule):
    runs = calibrations(Strategy(guardrails=GUARDRAILS, routing=rule, set_coverage=0.8), 2250)
    assert (runs["error"] > runs["limit"]).sum() <= 30
    assert runs["automation"].mean() > 0.5
