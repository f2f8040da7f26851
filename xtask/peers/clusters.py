"""k-means and Gaussian mixtures."""

from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, load, main, optional, race, settings

CLASSES = 12


def sklearn_sweep(folder: Path) -> None:
    from sklearn.cluster import KMeans

    rows = load(folder, "rows")
    fits = [KMeans(k, n_init=100, tol=0, max_iter=10_000, random_state=0) for k in range(2, 16)]
    race(1, lambda: sum(fit.fit(rows).inertia_ for fit in fits), "total inertia {:.1f}".format)


def sklearn_scores(folder: Path) -> None:
    from sklearn.metrics import silhouette_score

    rows, labels = load(folder, "rows"), load(folder, "labels")
    race(1, lambda: sum(silhouette_score(rows, line) for line in labels), "sum {:.9f}".format)


def sklearn_lloyd(folder: Path, dtype: type) -> None:
    from sklearn.cluster import KMeans

    rows: Array = load(folder, "rows").astype(dtype, copy=False)
    kmeans = KMeans(CLASSES, init=rows[:CLASSES], n_init=1, tol=0, max_iter=settings(folder)["steps"])
    weights = row_weights(folder)
    race(1, lambda: kmeans.fit(rows, sample_weight=weights).inertia_, "inertia {:.0f}".format)


def faiss_lloyd(folder: Path) -> None:
    import faiss

    rows, weights = load(folder, "rows").astype(np.float32), row_weights(folder)
    kmeans = faiss.Kmeans(rows.shape[1], CLASSES, niter=settings(folder)["steps"], max_points_per_centroid=len(rows))

    def work() -> Array:
        kmeans.train(rows, weights=weights, init_centroids=rows[:CLASSES])
        return np.asarray(kmeans.assign(rows)[0])

    race(1, work, lambda squares: f"inertia {(squares * (1 if weights is None else weights)).sum(dtype=float):.0f}")


def row_weights(folder: Path) -> Array | None:
    weights = optional(folder, "weights")
    return None if weights is None else weights.ravel().astype(np.float32)


def started_mixture(folder: Path, rows: Array) -> Any:
    """A mixture whose later fits go on from this one, which keeps its first k-means out of the timed runs."""
    from sklearn.mixture import GaussianMixture

    covariance = "full" if settings(folder)["own_covariances"] else "tied"
    mixture = GaussianMixture(CLASSES, covariance_type=covariance, tol=0, max_iter=1, warm_start=True, random_state=0)
    return mixture.fit(rows[:10_000]).set_params(max_iter=settings(folder)["steps"])


def sklearn_mixture(folder: Path) -> None:
    rows = load(folder, "rows")
    mixture = started_mixture(folder, rows)
    race(
        mixture.max_iter,
        lambda: mixture.fit_predict(rows),
        lambda _: f"log-likelihood {mixture.lower_bound_ * len(rows):.0f}, of another model",
    )


def sklearn_predict(folder: Path) -> None:
    rows = load(folder, "rows")
    mixture = started_mixture(folder, rows)
    race(1, lambda: mixture.predict(rows), lambda labels: f"{len(labels)} labels, of another model")


if __name__ == "__main__":
    main(
        {
            "sklearn-sweep": sklearn_sweep,
            "sklearn-scores": sklearn_scores,
            "sklearn": lambda folder: sklearn_lloyd(folder, np.float64),
            "sklearn-f32": lambda folder: sklearn_lloyd(folder, np.float32),
            "faiss": faiss_lloyd,
            "sklearn-mixture": sklearn_mixture,
            "sklearn-predict": sklearn_predict,
        }
    )
