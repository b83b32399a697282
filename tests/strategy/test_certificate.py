import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.simulation import GUARDRAILS, calibrations, mapie_automation
from eddss_core import Certified, Strategy
from eddss_core.plain import from_plain, to_plain
from eddss_core.strategy.certificate import Certificate, Evidence, bound, certify
from eddss_core.strategy.routing import Capacity, SetSize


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


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([(0.1, 1000, 100)], "(10.0 %), so more claims like these are unlikely to help"),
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
