"""What a user would pick instead of EDDSS, each with its library's defaults."""

import hashlib
import inspect
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.datasets import Dataset

Predictor = Callable[[pd.DataFrame], np.ndarray]
"""From features to probabilities, shape (members, rows, levels seen in training)."""
Recipe = Callable[[pd.DataFrame, np.ndarray], Predictor]

_CACHE = Path(__file__).parents[1] / ".benchmarks"


def reference(features: pd.DataFrame, ranks: np.ndarray) -> Predictor:
    """The thesis's recipe: ten default LightGBM models on one-hot features, each tree on half of the rows."""
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder

    one_hot = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), _categories(features)), remainder="passthrough"
    )
    inputs = one_hot.fit_transform(features)
    settings = {"subsample": 0.5, "subsample_freq": 1, "n_jobs": _threads(), "verbose": -1}
    models = [LGBMClassifier(random_state=seed, **settings).fit(inputs, ranks) for seed in range(10)]  # type: ignore[arg-type]

    def predict(new: pd.DataFrame) -> np.ndarray:
        inputs = one_hot.transform(new)
        return np.array([model.booster_.predict(inputs, num_threads=_threads()) for model in models])

    return predict


def catboost(features: pd.DataFrame, ranks: np.ndarray) -> Predictor:
    from catboost import CatBoostClassifier

    categories = _categories(features)
    blanks = dict.fromkeys(categories, "")
    model = CatBoostClassifier(
        cat_features=categories, thread_count=_threads(), verbose=False, allow_writing_files=False
    )
    model.fit(features.fillna(blanks), ranks)
    return lambda new: model.predict_proba(new.fillna(blanks), thread_count=_threads())[None]


def histogram_booster(features: pd.DataFrame, ranks: np.ndarray) -> Predictor:
    """scikit-learn's booster. It takes at most 255 categories, so the rarest ones are pooled."""
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    categories = _categories(features)
    codes = OrdinalEncoder(max_categories=254, handle_unknown="use_encoded_value", unknown_value=np.nan)
    model = make_pipeline(
        make_column_transformer((codes, categories), remainder="passthrough"),
        HistGradientBoostingClassifier(
            categorical_features=np.arange(features.shape[1]) < len(categories), random_state=0
        ),
    ).fit(features, ranks)
    return lambda new: model.predict_proba(new)[None]


_LIBRARIES: dict[Recipe, str] = {
    reference: "lightgbm",
    catboost: "catboost",
    histogram_booster: "scikit-learn",
}


def cross_predict(recipe: Recipe, dataset: Dataset) -> list[np.ndarray]:
    """For each fold, the test rows' probabilities, shape (members, rows, levels)."""
    results = []
    for train, test in dataset.folds:
        members = recipe(dataset.features.iloc[train], dataset.ranks[train])(dataset.features.iloc[test])
        results.append(np.zeros((*members.shape[:2], dataset.levels)))
        results[-1][..., np.unique(dataset.ranks[train])] = members
    return results


def cached(recipe: Recipe, dataset: Dataset) -> list[np.ndarray]:
    """A baseline's `cross_predict`, kept until the data, the recipe or its library changes."""
    key = dataset.digest + inspect.getsource(recipe) + version(_LIBRARIES[recipe])
    path = _CACHE / f"{recipe.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npz"
    if not path.exists():
        _CACHE.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(draft, *cross_predict(recipe, dataset))
        draft.replace(path)
    with np.load(path) as folds:
        return list(folds.values())


def _categories(features: pd.DataFrame) -> list[str]:
    return list(features.select_dtypes(exclude="number"))


def _threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS", "1"))
