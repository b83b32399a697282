"""Trees as arrays give what the libraries that grew them give."""

import lightgbm
import numpy as np
import pytest
from sklearn.tree import ExtraTreeRegressor

from eddss_core.model.folds import make_folds
from eddss_core.model.forest import learn_forest
from eddss_core.model.trees import Trees
from tests.model.examples import examples_of


@pytest.mark.parametrize(("leaves", "classes"), [(2, 1), (9, 3), (64, 1)])
def test_boosted_trees_match_lightgbm_with_gaps_and_categories(leaves, classes):
    rng = np.random.default_rng(0)
    table = np.c_[rng.normal(size=(3000, 3)).round(1), rng.integers(20, size=3000)]
    label = (table[:, 0] > table[:, 1]).astype(int) + (table[:, 3] % 3 == 0)
    table[rng.random(3000) < 0.1, 0] = np.nan
    table[2000::7, 1] = np.nan  # No training row has a gap here.
    settings = {
        "objective": "multiclass" if classes > 1 else "l2",
        "num_class": classes,
        "num_leaves": leaves,
    }
    data = lightgbm.Dataset(table[:2000], label[:2000], categorical_feature=[3])
    booster = lightgbm.train(settings | {"verbose": -1, "min_data_in_leaf": 5}, data, 20)
    expected = booster.predict(table, raw_score=True).reshape(3000, -1)
    np.testing.assert_allclose(Trees.from_lightgbm(booster.dump_model()).predict(table), expected, atol=1e-5)


def test_the_forest_matches_scikit_learn(monkeypatch):
    grown, fit = [], ExtraTreeRegressor.fit
    monkeypatch.setattr(ExtraTreeRegressor, "fit", lambda *given: grown.append(fit(*given)) or grown[-1])
    rng = np.random.default_rng(0)
    table = rng.integers(4, size=(500, 4)).astype(float)  # Rows repeat, so some leaves are mixed.
    examples = examples_of(table, rng.integers(4, size=500), 4)
    forest, _ = learn_forest(table, examples, make_folds(500, rng), 3, rng)
    new = rng.uniform(0, 3, (200, 4))
    at_most = np.reshape([tree.predict(new) for tree in grown], (5, 3, 200, 3)).mean(axis=1)
    np.testing.assert_allclose(forest.proba(new).cumsum(axis=2)[..., :-1], at_most, atol=1e-5)
