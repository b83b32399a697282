"""The default engine as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from eddss_core.data.scale import Scale
from eddss_core.errors import EddssError
from eddss_core.model.coding import Coding
from eddss_core.model.engine import Examples
from eddss_core.model.two_stage import learn_two_stage
from eddss_core.progress import silent


class OrdinalEnsemble(ClassifierMixin, BaseEstimator):
    """Calibrated probabilities over ordered classes, from numbers, categories and dates, some of them missing.

    `levels` gives the classes from lowest to highest, and may name some that never occur. Without it, the
    order is that of an ordered pandas categorical, and otherwise the sorted one, as everywhere in scikit-learn.
    """

    def __init__(self, levels: Any = None, random_state: Any = None) -> None:
        self.levels = levels
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the table `X` and its decisions `y`."""
        table = self._table(X, reset=True)
        dtype = getattr(y, "dtype", None)
        levels = dtype.categories if self.levels is None and getattr(dtype, "ordered", False) else self.levels  # type: ignore[union-attr]
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table, y)
        if levels is None:
            check_classification_targets(y)
        self.classes_ = np.unique(y) if levels is None else np.array(list(levels))
        ranks = pd.Index(self.classes_).get_indexer(y)
        if (ranks < 0).any():
            raise EddssError(f"the decision {y[ranks.argmin()]} is not one of `levels`")
        if np.ptp(ranks) == 0:
            raise EddssError("there is only one class to learn from")
        size = len(self.classes_)
        self.coding_ = Coding.learn(table)
        examples = Examples(
            matrix=self.coding_.encode(table),
            sizes=self.coding_.sizes,
            scale=Scale(tuple(range(size))),
            labels=np.eye(size)[ranks],
            cap=np.full(len(y), size - 1),
            weights=np.ones(len(y)),
            directions=np.zeros(table.shape[1], int),
            seed=check_random_state(self.random_state).randint(2**31 - 1),
        )
        self.estimator_, _ = learn_two_stage(examples, silent)
        return self

    def predict_members(self, X: Any) -> np.ndarray:
        """Each member's probabilities, shape (members, rows, classes). They differ where data is thin."""
        check_is_fitted(self)
        matrix = self.coding_.encode(self._table(X, reset=False))
        return self.estimator_.estimate(matrix, np.full(len(matrix), len(self.classes_) - 1))[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, shape (rows, classes), in the order of `classes_`."""
        return self.predict_members(X).mean(axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite=False))
        if not reset and set(X) >= set(getattr(self, "feature_names_in_", [None])):
            X = X[self.feature_names_in_]
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = X.infer_objects()
        for column, dates in table.select_dtypes(["datetime", "datetimetz"]).items():
            table[column] = (dates - pd.Timestamp(0, tz=dates.dt.tz)) / pd.Timedelta(days=1)
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
