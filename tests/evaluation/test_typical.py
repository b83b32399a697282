import numpy as np
import pandas as pd

from eddss_core.evaluation.typical import typical_claims


def test_the_typical_claim_has_middling_numbers_and_common_categories():
    fields = pd.DataFrame(
        {"age": [1, 2, 3, 4, 1e9, np.nan, 50, 7], "plan": ["a", "a", "b", "a", "b", None, None, "a"]},
        range(8, 0, -1),
    )
    ranks = np.array([0, 0, 0, 0, 0, 2, 2, -1])
    assert typical_claims(fields, ranks, pd.Series({"age": 1, "plan": 0})) == {0: 2, 2: 6}
    assert typical_claims(fields, ranks, pd.Series({"age": 1, "plan": 5}))[0] in (1, 3)
