import numpy as np
import pytest
from scipy.stats import entropy

from eddss_core.errors import EddssError
from eddss_core.uncertainty.decomposition import FORMS, decompose

MEMBERS = np.random.default_rng(0).dirichlet([0.5] * 5, (7, 40))
MEAN = MEMBERS.mean(axis=0)


def binary_divergence(yes):
    chances = np.stack([yes, 1 - yes])
    return entropy(chances, chances.mean(axis=1, keepdims=True), base=2).mean(axis=0).sum(axis=1)


def test_epistemic_parts_are_the_members_divergence_or_variance():
    cuts = MEMBERS.cumsum(axis=2)[..., :-1]
    expected = {
        "entropy": entropy(MEMBERS, MEAN, base=2, axis=2).mean(axis=0) / np.log2(5),
        "variance": (MEMBERS @ np.arange(5)).var(axis=0) / 4,
        "one_against_rest_entropy": binary_divergence(MEMBERS) / (5 * entropy([0.2, 0.8], base=2)),
        "one_against_rest_variance": MEMBERS.var(axis=0).sum(axis=1) / 0.8,
        "ordinal_entropy": binary_divergence(cuts) / 4,
        "ordinal_variance": cuts.var(axis=0).sum(axis=1),
    }
    for form in FORMS:
        total, aleatoric, epistemic = decompose(MEMBERS, form)
        assert epistemic == pytest.approx(expected[form], abs=1e-9), form
        assert aleatoric + epistemic == pytest.approx(total)


@pytest.mark.parametrize("form", FORMS)
def test_members_that_agree_leave_no_epistemic_part_and_sure_ones_no_aleatoric_part(form):
    agreeing = decompose(np.stack([MEAN] * 3), form)
    assert agreeing.epistemic == pytest.approx(0, abs=1e-9)
    assert (agreeing.epistemic >= 0).all()
    assert np.concatenate(decompose(np.eye(2)[:, None], form)).tolist() == [1, 0, 1]


def test_a_measure_that_cannot_be_split_is_refused():
    with pytest.raises(EddssError, match="choose from entropy"):
        decompose(MEMBERS, "margin")
