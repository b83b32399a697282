import numpy as np
import pandas as pd
import pytest

from eddss_core.evaluation.cohorts import NOT_GIVEN, OTHERS, cohorts, groups, standing_out


def sizes(values):
    return groups(pd.Series(values)).value_counts().to_dict()


def test_numbers_fall_into_rising_bands_and_blanks_are_kept():
    assert list(sizes([*range(100, 0, -1), None]).items()) == [
        *[(f"{low} to {low + 19}", 20) for low in range(1, 100, 20)],
        (NOT_GIVEN, 1),
    ]
    assert list(sizes([10, 2, 10, 1]).items()) == [("1", 1), ("2", 1), ("10", 2)]
    assert sizes([0] * 80 + list(range(1, 21))) == {"0": 80, "1 to 20": 20}


def test_rare_categories_are_pooled_and_not_dropped():
    found = sizes([f"common {n}" for n in range(11)] * 5 + [f"rare {n}" for n in range(30)] + [None] * 2)
    assert (len(found), found[OTHERS], found[NOT_GIVEN], found["common 3"]) == (13, 30, 2, 5)
    assert sizes([None, None]) == sizes([np.nan] * 2) == sizes([pd.NaT] * 2) == {NOT_GIVEN: 2}


def test_dates_fall_into_periods_that_suit_their_span():
    assert list(sizes(pd.date_range("2025-01-01", "2025-12-31")[::-1]).items())[:2] == [
        ("2025-01", 31),
        ("2025-02", 28),
    ]
    assert sizes(pd.date_range("2025-01-01", periods=2)) == {"2025-01-01": 1, "2025-01-02": 1}


def test_a_few_claims_that_happen_to_agree_get_a_wide_interval():
    gap = np.append(np.zeros(3), np.tile([-50, 0, 0, 0, 50], 40))
    table = cohorts(
        pd.DataFrame({"gap": gap, "agreement": gap == 0}), groups(pd.Series(["a"] * 3 + ["b"] * 200))
    )
    assert table[["claims", "gap", "agreement"]].to_numpy().tolist() == [[3, 0, 1], [200, 0, 0.6]]
    assert table.loc["a", "gap_high"] > 25
    assert table.loc["a", "agreement_low"] < 0.5
    assert table.loc["b", "gap_high"] == pytest.approx(1.97 * gap[3:].std() / 200**0.5, rel=0.01)


def test_groups_stand_out_when_they_differ_and_rarely_by_chance():
    rng = np.random.default_rng(0)
    by = groups(pd.Series(rng.choice(list("abcdef"), 400, p=[0.5, 0.2, 0.2, 0.06, 0.03, 0.01])))
    spiky = [pd.Series(rng.choice([0, -100, 50], 400, p=[0.9, 0.03, 0.07])) for _ in range(60)]
    assert sum(len(standing_out(values, by)) > 0 for values in spiky) <= 7
    assert standing_out(spiky[0] - 40 * (by == "d"), by).to_dict() == {"d": -1}
    assert standing_out(pd.Series(np.full(400, 0.1)), by).empty
