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
from eddss_core.model.forecast import fold
from eddss_core.model.two_stage import learn_two_stage
from eddss_core.progress import silent

_EXCEEDED_BY_CHANCE = 30


class OrdinalEnsemble(ClassifierMixin, BaseEstimator):
    """Calibrated probabilities over ordered classes, from numbers, categories and dates, some of them missing.

    `levels` gives the classes from lowest to highest, and may name some that never occur. Without it, the
    order is that of an ordered pandas categorical, and otherwise the sorted one, as everywhere in scikit-learn.
    A feature that plainly caps the class, as a request does, is found and kept as the position `request_`.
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
        self.coding_, self.trained_on_ = Coding.learn(table), len(y)
        matrix = self.coding_.encode(table)
        self.request_ = self._find_request(matrix, ranks)
        examples = Examples(
            matrix=matrix,
            sizes=self.coding_.sizes,
            scale=Scale(tuple(range(size))),
            labels=np.eye(size)[ranks],
            cap=self._caps(matrix, self.request_),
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
        cap = self._caps(matrix, self.request_)
        members = self.estimator_.estimate(matrix, cap)[0]
        # The request was only inferred, so a class above it stays possible.
        return members + (fold(members, cap) - members) * (1 - 1 / self.trained_on_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, shape (rows, classes), in the order of `classes_`."""
        return self.predict_members(X).mean(axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _find_request(self, matrix: np.ndarray, ranks: np.ndarray) -> int | None:
        """The position of a feature that holds classes and is never exceeded, which chance cannot explain."""
        if self.classes_.dtype.kind not in "iuf" or (np.sort(self.classes_) != self.classes_).any():
            return None
        above = 1 - np.bincount(ranks, minlength=len(self.classes_)).cumsum() / len(ranks)
        for position in np.flatnonzero(self.coding_.sizes == 0).tolist():
            column, cap = matrix[:, position], self._caps(matrix, position)
            holds_classes = (np.isin(column, self.classes_) | np.isnan(column)).all()
            if holds_classes and (ranks <= cap).all() and above[cap].sum() >= _EXCEEDED_BY_CHANCE:
                return position
        return None

    def _caps(self, matrix: np.ndarray, request: int | None) -> np.ndarray:
        if request is None:
            return np.full(len(matrix), len(self.classes_) - 1)
        return (self.classes_.searchsorted(matrix[:, request], side="right") - 1).clip(0)

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite=False))
        if any(isinstance(name, str) for name in X):
            X = X.rename(columns=str)
        if not reset and set(X) >= set(getattr(self, "feature_names_in_", [None])):
            X = X[self.feature_names_in_]
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = X.infer_objects()
        for column, dates in table.select_dtypes(["datetime", "datetimetz"]).items():
            table[column] = (dates - pd.Timestamp(0, tz=dates.dt.tz)) / pd.Timedelta(days=1)
        for column, spans in table.select_dtypes("timedelta").items():
            table[column] = spans / pd.Timedelta(days=1)
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
