from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eddss_core.errors import EddssError
from eddss_core.uncertainty.measures import MEASURES, polarised, poles, uncertainty

EXAMPLES = np.array([[0.45, 0.15, 0, 0, 0.4], [0.1, 0.2, 0.4, 0.2, 0.1], [0.2] * 5, [0.5, 0, 0, 0, 0.5]])
# Each measure's unscaled values on the examples, and its maximum on five levels.
WORKED = {
    "confidence": ([0.55, 0.6, 0.8, 0.5], 0.8),
    "margin": ([0.95, 0.8, 1, 1], 1),
    "entropy": ([1.4577, 2.1219, 2.3219, 1], 2.3219),
    "variance": ([3.4875, 1.2, 2, 4], 4),
    "leik": ([0.825, 0.4, 0.6, 1], 1),
    "blair_lacy": ([0.9675, 0.6, 0.8, 1], 1),
    "tastle_wierman": ([0.8955, 0.366, 0.566, 1], 1),
    "van_der_eijk": ([0.7875, 0.325, 0.5, 1], 1),
    "distance_from_unimodality": ([0.4, 0, 0, 0.5], 0.5),
    "ordinal_entropy": ([3.9056, 2.7006, 3.3858, 4], 4),
    "ordinal_variance": ([0.9675, 0.6, 0.8, 1], 1),
    "ordinal_margin": ([3.3, 1.6, 2.4, 4], 4),
    "absolute_risk": ([1.65, 0.8, 1.2, 2], 2),
    "squared_risk": ([3.55, 1.2, 2, 4], 4),
}
NOMINAL = ["confidence", "margin", "entropy"]
DISPERSION = [name for name in MEASURES if name not in (*NOMINAL, "distance_from_unimodality")]

votes = st.lists(st.integers(0, 20), min_size=2, max_size=30).filter(any)
distributions = votes.map(lambda counts: np.array(counts) / sum(counts))


def extremes(levels):
    return np.eye(levels)[[0, -1]].mean(axis=0)


@pytest.mark.parametrize("name", MEASURES)
def test_worked_examples(name):
    values, maximum = WORKED[name]
    assert uncertainty(EXAMPLES, name) * maximum == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize("levels", [2, 3, 4, 11, 30])
def test_scaling_reaches_one_without_being_clipped_to_it(levels):
    rng = np.random.default_rng(0)
    proba = np.vstack([rng.dirichlet([0.2] * levels, 500), extremes(levels), np.full(levels, 1 / levels)])
    for name, measure in MEASURES.items():
        largest = measure.formula(proba.T).max() / measure.maximum(levels)
        assert largest == pytest.approx(0 if (name, levels) == ("distance_from_unimodality", 2) else 1), name
        assert not uncertainty(np.eye(levels), name).any(), name


@given(distributions)
def test_dispersion_is_greatest_only_when_split_between_the_ends_and_zero_only_when_sure(p):
    for name in DISPERSION:
        assert (uncertainty(p, name) == 1) == np.array_equal(p, extremes(len(p))), name
        assert (uncertainty(p, name) == 0) == (p.max() == 1), name


@given(distributions)
def test_dispersion_is_continuous_and_ignores_the_scales_direction(p):
    nudged = (1 - 1e-7) * p + 1e-7 * np.eye(len(p))[0]
    for name in DISPERSION:
        assert uncertainty(np.array([p[::-1], nudged]), name) == pytest.approx(uncertainty(p, name), abs=1e-4)


def test_only_nominal_measures_mistake_a_split_for_a_near_miss():
    near, split = [0.5, 0.5, 0, 0, 0], extremes(5)
    blind = [name for name in MEASURES if uncertainty(near, name) == uncertainty(split, name)]
    assert blind == NOMINAL


@given(distributions)
def test_identities(p):
    for name in ("leik", "absolute_risk"):
        assert uncertainty(p, name) == pytest.approx(uncertainty(p, "ordinal_margin"), abs=1e-9)
    assert uncertainty(p, "blair_lacy") == pytest.approx(uncertainty(p, "ordinal_variance"), abs=1e-9)


@given(distributions.filter(lambda p: 3 <= len(p) <= 12))
def test_van_der_eijk_equals_counting_the_triples_of_each_layer(p):
    levels, agreement, heights = len(p), 0, np.unique([0, *p])
    for below, height in pairwise(heights):
        layer = p >= height
        patterns = ["".join("x" if inside else "." for inside in three) for three in combinations(layer, 3)]
        good, bad = patterns.count("xx.") + patterns.count(".xx"), patterns.count("x.x")
        u = ((levels - 2) * good - (levels - 1) * bad) / ((levels - 2) * (good + bad)) if good + bad else 1
        agreement += layer.sum() * (height - below) * (1 - (layer.sum() - 1) / (levels - 1)) * u
    assert uncertainty(p, "van_der_eijk") == pytest.approx((1 - agreement) / 2)


@pytest.mark.parametrize("name", MEASURES)
def test_a_claims_uncertainty_does_not_depend_on_the_other_claims(name):
    proba = np.random.default_rng(1).dirichlet([0.3] * 11, 9000)
    rows = [0, 4095, 4096, 8999]
    assert uncertainty(proba, name)[rows].tolist() == [uncertainty(proba[row], name) for row in rows]
    assert uncertainty(proba[:0], name).shape == (0,)


def test_weights_go_to_cuts_by_position_or_by_size():
    p = [0.1, 0.2, 0.4, 0.2, 0.1]  # its cuts have margins .2, .6, .6, .2
    assert uncertainty(p, "ordinal_margin", weights=[3, 1, 1, 3]) == pytest.approx(0.3)
    assert uncertainty(p, "ordinal_margin", weights=[1, 0, 0, 0], by_size=True) == pytest.approx(0.6)
    assert uncertainty(p, "ordinal_margin", weights=[0, 0, 0, 1], by_size=True) == pytest.approx(0.2)
    for name in ("ordinal_entropy", "ordinal_variance"):
        assert uncertainty(EXAMPLES, name, weights=[2] * 4) == pytest.approx(uncertainty(EXAMPLES, name))


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        ("gini", None, "choose from confidence"),
        ("entropy", [1] * 4, "takes no weights"),
        *[
            ("ordinal_margin", weights, "give 4 weights")
            for weights in ([1] * 5, [0] * 4, [1, -1, 1, 1], [1, np.nan, 1, 1], [1, np.inf, 1, 1])
        ],
    ],
)
def test_impossible_requests_are_refused(name, weights, message):
    with pytest.raises(EddssError, match=message):
        uncertainty(EXAMPLES, name, weights=weights)


@pytest.mark.parametrize(
    ("p", "camps"),
    [
        ([0.45, 0.15, 0, 0, 0.4], [0, 4]),
        ([0.3, 0.05, 0, 0.65, 0], [0, 3]),
        ([0, 0, 0.25, 0.05, 0.7], None),
        ([0.4, 0.1, 0.5], [0, 2]),
        ([0.9, 0, 0, 0, 0.1], None),
        ([0.5, 0.5, 0, 0, 0], None),
        ([0.26, 0.16, 0.16, 0.16, 0.26], None),
        ([0.5, 0.5], None),
    ],
)
def test_polarised_means_two_distant_camps_with_little_between(p, camps):
    proba = np.array([p])
    assert (poles(proba)[0].tolist() if polarised(proba)[0] else None) == camps
