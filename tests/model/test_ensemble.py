import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from eddss_core import OrdinalEnsemble
from eddss_core.errors import EddssError
from eddss_core.evaluation.metrics import calibration_error


@pytest.mark.long
@parametrize_with_checks([OrdinalEnsemble(random_state=0)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def mixed_table(rows, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size, [cm]": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "colour": rng.choice(["red", "grün", None], rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "flag": rng.random(rows) < 0.5,
        }
    )
    merit = 2 * table["size, [cm]"].fillna(0) + 2 * (table["colour"] == "red") + rng.logistic(size=rows)
    return table, np.digitize(merit, [-1, 1, 3])


@pytest.fixture(scope="module")
def fitted():
    return OrdinalEnsemble(levels=range(6), random_state=0).fit(*mixed_table(1500))


def test_probabilities_are_calibrated_and_leave_a_chance_for_levels_never_seen(fitted):
    table, ranks = mixed_table(10_000, seed=1)
    proba = fitted.predict_proba(table)
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    assert proba.min() > 0
    assert proba[:, 4:].mean() < 0.005
    assert calibration_error(ranks, proba) < 0.04


def test_reordered_columns_and_unseen_categories_just_work(fitted):
    table = mixed_table(50, seed=1)[0].assign(colour="blue")
    np.testing.assert_array_equal(fitted.predict_proba(table.iloc[:, ::-1]), fitted.predict_proba(table))


def test_the_same_seed_gives_the_same_model():
    table, ranks = mixed_table(300)
    first, again, other = (
        OrdinalEnsemble(random_state=s).fit(table, ranks).predict_proba(table) for s in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_ordered_categorical_keeps_its_order():
    table, ranks = mixed_table(100)
    words = pd.Categorical.from_codes(ranks, ["none", "some", "most", "all"], ordered=True)
    assert list(OrdinalEnsemble(random_state=0).fit(table, pd.Series(words)).classes_) == list(
        words.categories
    )


def test_a_request_is_found_among_the_features_and_a_lookalike_is_not():
    table, ranks = mixed_table(600)
    asked = np.random.default_rng(1).integers(1, 4, 600)
    table = table.assign(lookalike=asked[::-1], asked=asked)
    model = OrdinalEnsemble(random_state=0).fit(table, np.minimum(ranks, asked))
    assert model.feature_names_in_[model.request_] == "asked"
    assert 0 < model.predict_proba(table[asked == 1])[:, 2:].max() < 0.002
    assert OrdinalEnsemble(random_state=0).fit(table, ranks).request_ is None


def test_a_decision_outside_the_levels_is_refused():
    with pytest.raises(EddssError, match="3 is not one of"):
        OrdinalEnsemble(levels=[0, 1, 2]).fit(*mixed_table(100))


@pytest.mark.parametrize(
    "column", [np.nan, 7.0, "same", 1e300 * np.arange(40)], ids=str.split("gaps one word huge")
)
def test_a_feature_that_says_nothing_gives_the_shares_of_the_levels(column):
    table, ranks = pd.DataFrame({"x": column}, index=range(40)), np.tile([0, 1, 1, 1], 10)
    proba = OrdinalEnsemble(random_state=0).fit(table, ranks).predict_proba(table)
    assert proba[:, 1].mean() == pytest.approx(0.75, abs=0.07)


def test_any_headers_will_do_and_durations_are_numbers():
    days = np.random.default_rng(0).uniform(0, 9, 90)
    table = pd.DataFrame({"wait": pd.to_timedelta(days, "D"), 2024: 1.0})
    fitted = OrdinalEnsemble(random_state=0).fit(table, days // 3)
    later = pd.DataFrame({2024: 1.0, "wait": pd.to_timedelta([1, 8], "D")})
    assert fitted.predict(later).tolist() == [0, 2]
