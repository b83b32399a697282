import numpy as np
import pytest
from scipy import stats

from eddss_core.evaluation.intervals import mean_interval, share_interval


@pytest.mark.parametrize(("hits", "claims"), [(0, 5), (17, 20), (300, 300), (1, 1)])
def test_shares_match_scipy(hits, claims):
    wilson = stats.binomtest(hits, claims).proportion_ci(method="wilson")
    assert share_interval(hits / claims, claims) == pytest.approx(wilson, abs=1e-12)


def test_means_match_scipy():
    values = np.array([3.0, 1, 4, 1, 5, 9])
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values.mean(), stats.sem(values), 6) == pytest.approx(student)
