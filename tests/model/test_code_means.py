import numpy as np

from eddss_core.model.code_means import learn_code_means
from tests.model.examples import examples_of


def test_means_lean_to_the_average_and_a_claim_never_sees_its_own_decision():
    codes, ranks = np.c_[[0, 0, 1, np.nan]], np.array([4, 2, 0, 2])
    means, own = learn_code_means(examples_of(codes, ranks, 5, sizes=[2]), np.array([0]), prior=1)
    np.testing.assert_allclose(means.of(np.c_[[0, 1, np.nan, -1]]), [[8 / 3, 1, 2, 2]])
    np.testing.assert_allclose(own, [[2, 3, 2, 2]])
