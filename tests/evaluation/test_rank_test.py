import numpy as np
import pandas as pd
import pytest

from eddss_core.evaluation.rank_test import holm, rank_test


def test_holm_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


def test_one_order_on_every_data_set():
    steps = np.arange(1, 11)
    found = rank_test(pd.DataFrame({"worst": steps, "best": 4 * steps, "middle": 2 * steps}))
    assert found.ranks.to_dict() == {"best": 1, "middle": 2, "worst": 3}
    # Friedman's statistic is 20 on two degrees of freedom, and each pair agrees in sign ten times.
    assert found.p_value == pytest.approx(np.exp(-10))
    assert (
        found.pairs.loc["best", "worst"] == found.pairs.loc["worst", "middle"] == pytest.approx(3 * 2 / 2**10)
    )
    assert found.leaders == ["best"]


def test_equal_methods_tie_despite_rounding_errors_and_gaps():
    scores = np.append(np.random.default_rng(0).random(20), np.nan)
    found = rank_test(pd.DataFrame({"a": scores, "b": scores + 1e-15, "c": scores - 0.5}))
    assert found.ranks.tolist() == [1.5, 1.5, 3]
    assert found.leaders == ["a", "b"]
    assert rank_test(pd.DataFrame(dict.fromkeys("abc", scores))).leaders == ["a", "b", "c"]
