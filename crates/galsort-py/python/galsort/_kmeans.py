"""k-means."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from galsort import _native
from galsort._estimator import Estimator, Fitted
from galsort._inputs import Arrays, floats, settings


class KMeans(ClusterMixin, Estimator):  # type: ignore[misc]
    """k-means with k-means++ starts, run to full convergence.

    Parameters
    ----------
    n_clusters : int
        The number of classes. They are numbered by descending median of the first feature.
    n_init : int
        The number of starts; the one of least inertia wins.
    init : "k-means++" or array of shape (n_clusters, n_features)
        Given centres make a single start, and keep their order.
    max_iter : int
        The most iterations of a start.
    tol : float
        A start ends when its centres' squared moves add up to at most this share of the mean
        variance. At 0 it ends when no row changes class.
    random_state : int, NumPy generator or None
        The seed. The default is that of the command line.
    gaps : bool
        Whether NaN and masked entries mean "not measured". Otherwise they are refused.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    inertia_ : float
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 100,
        init: Any = "k-means++",
        max_iter: int = 10_000,
        tol: float = 0.0,
        random_state: Any = 0,
        gaps: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.gaps = gaps

    def score(self, X: Any, y: None = None, sample_weight: Any = None) -> float:
        """Minus the inertia of X."""
        rows, has_errors = self._rows(X, weights=sample_weight)
        squares = self._model.distances(rows, has_errors) ** 2
        return -float(np.sum(squares if rows.weights is None else squares * rows.weights))

    def _fit(self, rows: Arrays, remote: _native.Remote | None, seed: int) -> Fitted:
        if isinstance(self.init, str) and self.init != "k-means++":
            raise ValueError(f"init must be 'k-means++' or an array of centres, not {self.init!r}")
        if remote is None and len(rows.values) < self.n_clusters:
            raise ValueError(f"n_samples={len(rows.values)} is fewer than n_clusters={self.n_clusters}")
        step = {
            "k": int(self.n_clusters),
            "starts": self.n_init,
            "max_iterations": self.max_iter,
            "tolerance": self.tol,
        }
        start = None if isinstance(self.init, str) else np.atleast_2d(floats(self.init))
        return _native.fit_kmeans(rows, remote, settings(step), seed, start)

    def _describe(self, record: dict[str, Any] | None) -> None:
        self.cluster_centers_ = self._model.centres()
        if record is not None:
            self.inertia_ = float(record["inertia"])
            # As in scikit-learn, the pass that finds nothing to move counts.
            self.n_iter_ = int(min(record["iterations"] + 1, self.max_iter))
            if not record["converged"]:
                warnings.warn(f"k-means had not converged after {self.n_iter_} iterations", ConvergenceWarning, 4)
