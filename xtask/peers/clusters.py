"""k-means and Gaussian mixtures."""

from pathlib import Path

import numpy as np
from harness import load, main, race


def sklearn_sweep(folder: Path) -> None:
    from sklearn.cluster import KMeans

    rows = load(folder, "rows")
    fits = [KMeans(k, n_init=100, tol=0, max_iter=10_000, random_state=0) for k in range(2, 16)]
    race(1, lambda: sum(fit.fit(rows).inertia_ for fit in fits), "total inertia {:.1f}".format)


def sklearn_scores(folder: Path) -> None:
    from sklearn.metrics import silhouette_score

    rows, labels = load(folder, "rows"), load(folder, "labels")
    race(1, lambda: sum(silhouette_score(rows, line) for line in labels), "sum {:.9f}".format)


def sklearn_large(folder: Path) -> None:
    from sklearn.cluster import KMeans

    rows = load(folder, "rows")
    kmeans = KMeans(12, init=rows[:12], n_init=1, tol=0, max_iter=30)
    race(1, lambda: kmeans.fit(rows).inertia_, "inertia {:.0f}".format)


def faiss_large(folder: Path) -> None:
    import faiss

    rows = load(folder, "rows").astype(np.float32)
    kmeans = faiss.Kmeans(12, 12, niter=30, max_points_per_centroid=len(rows))

    def quality(_: object) -> str:
        return f"inertia {kmeans.assign(rows)[0].sum(dtype=float):.0f}"

    race(1, lambda: kmeans.train(rows, init_centroids=rows[:12]), quality)


def sklearn_mixture(folder: Path, covariance: str) -> None:
    from sklearn.mixture import GaussianMixture

    rows, cycles = load(folder, "rows"), 30
    # A warm start keeps the initial k-means out of the timed runs.
    mixture = GaussianMixture(12, covariance_type=covariance, tol=0, max_iter=1, warm_start=True, random_state=0)
    mixture.fit(rows).set_params(max_iter=cycles)
    race(
        cycles,
        lambda: mixture.fit(rows),
        lambda fit: f"log-likelihood {fit.score(rows) * len(rows):.0f}, of another model",
    )


if __name__ == "__main__":
    main(
        {
            "sklearn-sweep": sklearn_sweep,
            "sklearn-scores": sklearn_scores,
            "sklearn": sklearn_large,
            "faiss": faiss_large,
            "sklearn-tied": lambda folder: sklearn_mixture(folder, "tied"),
            "sklearn-full": lambda folder: sklearn_mixture(folder, "full"),
        }
    )
