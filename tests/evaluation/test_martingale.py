import numpy as np
import pytest

from eddss_core.evaluation.martingale import FALSE_ALARM, evidence


def breaches(rates, runs, promised=0.02):
    """The check at which each run is declared in breach, or infinity."""
    errors = np.random.default_rng(0).random((runs, len(rates))) < rates
    reached = [evidence(run, promised) >= 1 for run in errors]
    return np.array([run.argmax() if run.any() else np.inf for run in reached])


def test_at_the_promised_rate_the_bet_is_fair():
    runs = (np.arange(2**8)[:, None] >> np.arange(8)) & 1
    chances = np.where(runs, 0.1, 0.9).prod(axis=1)
    wealth = np.array([evidence(run, 0.1) for run in runs]) / FALSE_ALARM
    assert chances @ wealth == pytest.approx(np.ones(8))


def test_looking_after_every_check_rarely_declares_a_false_breach():
    assert np.isfinite(breaches(np.full(3000, 0.02), 400)).mean() <= FALSE_ALARM


def test_a_broken_promise_is_found_soon_even_after_a_long_good_run():
    assert np.median(breaches(np.full(1000, 0.1), 50)) < 100
    late = breaches(np.append(np.full(5000, 0.005), np.full(1000, 0.1)), 50)
    assert late.min() > 5000 and np.median(late) < 5200


def test_no_checks_are_no_evidence():
    assert evidence(np.array([], bool), 0.02).shape == (0,)
