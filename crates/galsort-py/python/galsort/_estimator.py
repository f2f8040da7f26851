"""What the three estimators share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array

from galsort import _native
from galsort._inputs import Arrays, FilePath, Floats, Integers, arrays, column_names, floats, matrix, seed

Fitted = tuple[_native.Model, str, Integers | None]


class Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    """A model that gives each row a label."""

    gaps: bool
    random_state: Any
    _model: _native.Model
    _least_features = 1
    bytes_moved_: list[int]

    @abstractmethod
    def _fit(self, rows: Arrays, remote: _native.Remote | None, seed: int) -> Fitted:
        """Call the Rust fit. With `remote`, `rows` is only a sample."""

    @abstractmethod
    def _describe(self, record: dict[str, Any] | None) -> None:
        """Set the fitted attributes from the model, and from the fit's record if there is one."""

    def fit(self, X: Any, y: None = None, sample_weight: Any = None, *, errors: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array or table of shape (n_samples, n_features)
            A NumPy array (masked or not), or an astropy, pandas or Arrow table.
        y : ignored
        sample_weight : array of shape (n_samples,), optional
            A weight of 2 acts as the row written twice.
        errors : array that broadcasts to X, optional
            1-sigma errors, which turn distances into chi-square. Not for Fisher-EM.
        """
        rows = self._training_rows(self._checked(X), sample_weight, errors)
        if rows.weights is not None and not rows.weights.any():
            raise ValueError("every sample_weight is zero")
        return self._adopt(*self._fit(rows, None, seed(self.random_state)), names=column_names(X))

    def fit_predict(self, X: Any, y: None = None, sample_weight: Any = None, *, errors: Any = None) -> Integers:
        """Fit the model, and return the labels of X."""
        return self.fit(X, sample_weight=sample_weight, errors=errors).labels_

    def predict(self, X: Any, *, errors: Any = None) -> Integers:
        """The label of each row, from 0. A model from `load` takes the catalogue itself, or its features."""
        rows, has_errors = self._rows(X, errors)
        return self._model.predict(rows, has_errors)

    def save(self, path: FilePath, features: Sequence[str] | None = None) -> None:
        """Write a model file for `galsort assign` and `galsort.load`.

        `features` has an expression for each feature, such as "g - r". By default they are the
        names of the fitted table's columns, or col1, col2 and so on.
        """
        self._require_fit()
        if features is None and hasattr(self, "feature_names_in_"):
            features = [_native.Model.quote(name) for name in self.feature_names_in_]
        self._model.save(path, None if features is None else list(features), self.gaps)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.gaps
        return tags

    def _training_rows(self, values: Floats, weights: Any, errors: Any) -> Arrays:
        return arrays(values, weights, errors, self.gaps)

    def _adopt(
        self, model: _native.Model, record: str | None, labels: Integers | None, names: list[Any] | None
    ) -> Self:
        for stale in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, stale)
        self._model = model
        self._from_file = record is None
        self.n_features_in_ = model.features()
        if labels is not None:
            self.labels_: Integers = labels
        if names is not None and len(names) == self.n_features_in_ and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        self._describe(None if record is None else json.loads(record))
        return self

    def _require_fit(self) -> None:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _checked(self, X: Any) -> Floats:
        if column_names(X) is not None or hasattr(X, "mask"):
            X = matrix(X)
        # The Rust core checks the values; scikit-learn words the refusal of anything unusual.
        if not (type(X) is np.ndarray and X.dtype.kind == "f" and X.ndim == 2 and min(X.shape) > 1):
            least = 1 if hasattr(self, "_model") else self._least_features
            X = check_array(X, ensure_all_finite=False, ensure_min_features=least, estimator=self)
        return floats(X)

    def _rows(self, X: Any, errors: Any = None, weights: Any = None) -> tuple[Arrays, bool]:
        self._require_fit()
        names = column_names(X)
        if names is not None and self._from_file and all(isinstance(name, str) for name in names):
            X, own_errors = self._model.evaluate(_needed_columns(X, names, self._model.columns()))
            errors = own_errors if errors is None else errors
        elif names is not None and names != list(getattr(self, "feature_names_in_", names)):
            raise ValueError(
                f"the feature names should match those of the fit, in order: {list(self.feature_names_in_)}"
            )
        values = self._checked(X)
        if values.shape[1] != self.n_features_in_:
            expecting = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise ValueError(f"X has {values.shape[1]} features, but {expecting}")
        return arrays(values, weights, errors, self.gaps), errors is not None


def _needed_columns(table: Any, names: list[str], used: list[str]) -> list[tuple[str, Floats]]:
    """The columns that expressions may mean, with the elements of a vector as NAME[0], NAME[1] and so on."""
    wanted = {name.lower() for name in used} | {name.lower().rpartition("[")[0] for name in used}
    columns: list[tuple[str, Floats]] = []
    for name in names:
        if name.lower() in wanted:
            values = floats(table[name])
            columns += [(name, values)] if values.ndim == 1 else [(f"{name}[{i}]", v) for i, v in enumerate(values.T)]
    return columns
