import numpy as np
import pytest
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

from eddss_core.evaluation import metrics

RNG = np.random.default_rng(0)
LEVELS = np.arange(6)
PROBA = RNG.dirichlet([0.4] * 6, 400)
# Level 4 is never the expert's: an unseen level must not shift any figure.
ACTUAL = np.array([0, 1, 2, 3, 5, 5])[[RNG.choice(6, p=p) for p in PROBA]]
DECIDED = PROBA.argmax(axis=1)


def test_decision_metrics_match_scikit_learn():
    assert metrics.accuracy(ACTUAL, DECIDED) == sklearn.accuracy_score(ACTUAL, DECIDED)
    assert metrics.mae(ACTUAL, DECIDED) == sklearn.mean_absolute_error(ACTUAL, DECIDED)
    assert metrics.mse(ACTUAL, DECIDED) == sklearn.mean_squared_error(ACTUAL, DECIDED)
    kappa = sklearn.cohen_kappa_score(ACTUAL, DECIDED, labels=LEVELS, weights="quadratic")
    assert metrics.kappa(ACTUAL, DECIDED) == pytest.approx(kappa)


def test_probability_metrics_match_scikit_learn():
    for proba in (PROBA, np.eye(6)[DECIDED]):
        assert metrics.log_loss(ACTUAL, proba) == pytest.approx(
            sklearn.log_loss(ACTUAL, proba, labels=LEVELS)
        )
    brier = sklearn.brier_score_loss(ACTUAL, PROBA, labels=LEVELS)
    assert metrics.brier(ACTUAL, PROBA) == pytest.approx(brier)
    cuts = [sklearn.brier_score_loss(k >= ACTUAL, PROBA[:, : k + 1].sum(axis=1).clip(0, 1)) for k in range(5)]
    assert metrics.rps(ACTUAL, PROBA) == pytest.approx(sum(cuts))


def test_reliability_matches_scikit_learn():
    observed, stated = calibration_curve(ACTUAL == DECIDED, PROBA.max(axis=1), n_bins=10)
    bins = metrics.reliability(ACTUAL, PROBA)
    assert bins["observed"].tolist() == pytest.approx(observed)
    assert bins["stated"].tolist() == pytest.approx(stated)


def test_worked_example():
    actual, decided = np.array([0, 0, 0, 2, 4]), np.array([0, 0, 3, 1, 0])
    assert metrics.one_off_accuracy(actual, decided) == 0.6
    assert metrics.average_mae(actual, decided) == (1 + 1 + 4) / 3
    assert metrics.worst_mae(actual, decided) == 4
    # Four claims at 75 % of which two are right, and one at 95 % that is right.
    proba = np.array([[0.75, 0.25]] * 4 + [[0.05, 0.95]])
    assert metrics.calibration_error(np.array([0, 0, 1, 1, 1]), proba) == pytest.approx(
        0.8 * 0.25 + 0.2 * 0.05
    )


@pytest.mark.parametrize(("decide", "power"), [(metrics.median, 1), (metrics.nearest_to_mean, 2)])
def test_point_decisions_have_the_least_expected_loss(decide, power):
    proba = np.vstack([PROBA, [0, 0.5, 0.5, 0, 0, 0]])
    risks = proba @ np.abs(LEVELS[:, None] - LEVELS) ** power
    assert decide(proba).tolist() == risks.argmin(axis=1).tolist()


def test_kappa_is_undefined_when_nothing_varies():
    assert np.isnan(metrics.kappa(np.ones(3), np.ones(3)))
