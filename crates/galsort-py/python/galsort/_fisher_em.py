"""Fisher-EM."""

import json
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import DensityMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from galsort import _native
from galsort._estimator import Estimator, Fitted
from galsort._inputs import Arrays, Floats, Integers, arrays, seed, settings


class FisherEM(TransformerMixin, DensityMixin, Estimator):  # type: ignore[misc]
    """A Gaussian mixture in a discriminative subspace (Bouveyron & Brunet 2012).

    Parameters
    ----------
    n_components : int
        The number of classes. They are numbered by descending median of the first feature.
    model : str
        One of DkBk, DkB, DBk, DB, AkjBk, AkjB, AkBk, AkB, AjBk, AjB, ABk and AB.
    n_init : int
        The most starts, each a different k-means solution.
    init : "kmeans", array of shape (n_samples,) or a fitted FisherEM
        Given labels or a model make a single start, and keep their numbers.
    max_iter : int
        The most F, M, E cycles of a start.
    tol : float
        A start ends when the log-likelihood has changed by less than this per row, twice running.
    f_step : "orthogonal" or "svd"
    dimension : int, optional
        The most dimensions of the subspace.
    guard : "auto", "always" or "never"
        When the likelihood is kept from falling. "never" is the published algorithm.
    floor : float
        The least standard deviation of a class in any direction.
    random_state : int, NumPy generator or None
    gaps : bool
        Whether to accept NaN and masked entries. The fit then uses the complete rows, and the
        others are classified from the features that they have.

    Attributes
    ----------
    subspace_ : array of shape (n_features, n_dimensions)
        U, with orthonormal columns. The row of a dropped feature is 0.
    weights_, means_ : arrays of shape (n_components,) and (n_components, n_features)
        The mean of a dropped feature is NaN.
    sigma_, beta_ : each class's covariance inside the subspace, and its variance outside
    labels_ : array of shape (n_samples,)
    log_likelihood_, aic_, bic_, icl_ : float
        For all four, larger is better.
    n_iter_ : int
    converged_ : bool
    """

    _least_features = 2

    def __init__(
        self,
        n_components: int = 2,
        *,
        model: str = "DBk",
        n_init: int = 10,
        init: Any = "kmeans",
        max_iter: int = 3000,
        tol: float = 1e-6,
        f_step: str = "orthogonal",
        dimension: int | None = None,
        guard: str = "auto",
        floor: float = 0.0,
        random_state: Any = 0,
        gaps: bool = False,
    ) -> None:
        self.n_components = n_components
        self.model = model
        self.n_init = n_init
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.f_step = f_step
        self.dimension = dimension
        self.guard = guard
        self.floor = floor
        self.random_state = random_state
        self.gaps = gaps

    def fit(self, X: Any, y: None = None, sample_weight: Any = None, *, errors: Any = None) -> Self:
        """Fit the mixture. X is an array or a table, and a weight of 2 acts as the row written twice."""
        super().fit(X, sample_weight=sample_weight, errors=errors)
        if self.gaps:
            self.labels_ = self.predict(X)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The posterior probability of each class, of shape (n_samples, n_components)."""
        rows, _ = self._rows(X)
        return self._model.posteriors(rows)

    def score_samples(self, X: Any) -> Floats:
        """The log-density at each row."""
        rows, _ = self._rows(X)
        return self._model.log_densities(rows)

    def score(self, X: Any, y: None = None) -> float:
        """The mean log-density."""
        return float(self.score_samples(X).mean())

    def transform(self, X: Any) -> Floats:
        """Each row's coordinates in the subspace; NaN for a row with gaps."""
        rows, _ = self._rows(X)
        return self._model.project(rows)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Integers]:
        """Simulated rows of the features that the model kept, and the class of each."""
        self._require_fit()
        rows, classes = self._model.sample(n_samples, seed(self.random_state))
        described = json.loads(self._model.describe())
        unit, offset = (
            np.take(described["scaling"][key], described["parameters"]["kept"]) for key in ("unit", "offset")
        )
        return rows * unit + offset, classes.astype(np.int64)

    def _training_rows(self, values: Floats, weights: Any, errors: Any) -> Arrays:
        if errors is not None:
            raise ValueError("Fisher-EM does not use errors")
        values, weights, precision = super()._training_rows(values, weights, None)
        if precision is None:
            return Arrays(values, weights)
        complete = precision.all(axis=1)
        return arrays(values[complete], None if weights is None else weights[complete])

    def _step(self) -> dict[str, Any]:
        step = {"k": self.n_components, "model": self.model, "starts": self.n_init, "max_iterations": self.max_iter}
        return step | {
            "tolerance": self.tol,
            "f_step": self.f_step,
            "dimension": self.dimension,
            "guard": self.guard,
            "floor": self.floor,
        }

    def _fit(self, rows: Arrays, remote: _native.Remote | None, seed: int) -> Fitted:
        if not isinstance(self.model, str) or not self.model.isalpha() or self.model.lower() == "all":
            raise ValueError(f"model must be one name, not {self.model!r}; galsort.select.sweep_fisher_em fits several")
        if remote is None and len(rows.values) < max(self.n_components, 2):
            raise ValueError(f"n_samples={len(rows.values)} is too few for n_components={self.n_components}")
        return _native.fit_fem(rows, remote, settings(self._step()), seed, self._start())

    def _start(self) -> Any:
        if isinstance(self.init, FisherEM):
            self.init._require_fit()
            return self.init._model
        if isinstance(self.init, str) and self.init == "kmeans":
            return None
        labels = np.asarray(self.init)
        with np.errstate(invalid="ignore"):
            narrow = labels.astype(np.uint16) if labels.dtype.kind in "biuf" and labels.ndim == 1 else None
        if narrow is None or (narrow != labels).any() or (narrow >= self.n_components).any():
            raise ValueError(
                "init must be 'kmeans', a fitted FisherEM, or one label per row, from 0 to n_components - 1"
            )
        return narrow

    def _describe(self, record: dict[str, Any] | None) -> None:
        parameters = json.loads(self._model.describe())["parameters"]
        kept = parameters["kept"]
        self.means_ = self._model.centres()
        self.weights_, self.sigma_, self.beta_ = (np.array(parameters[key]) for key in ("proportions", "sigma", "beta"))
        self.subspace_ = np.zeros((self.n_features_in_, len(parameters["axes"])))
        self.subspace_[kept] = np.reshape(parameters["axes"], (-1, len(kept))).T
        if record is None:
            return
        self.aic_, self.bic_, self.icl_ = (float(record[key]) for key in ("aic", "bic", "icl"))
        self.log_likelihood_ = float(record["record"]["log_likelihood"])
        self.n_iter_ = int(record["record"]["iterations"])
        self.converged_ = bool(record["record"]["converged"])
        if dropped := sorted(set(range(self.n_features_in_)) - set(kept)):
            warnings.warn(
                f"dropped the features {dropped}, which are constant or follow from earlier ones", stacklevel=5
            )
        if not self.converged_:
            warnings.warn(f"Fisher-EM had not converged after {self.n_iter_} iterations", ConvergenceWarning, 5)
