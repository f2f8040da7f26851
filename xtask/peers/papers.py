"""The two papers' analyses, with the quickest peer for each step."""

from pathlib import Path
from typing import Any

import numpy as np
from harness import load, main, race
from maps import with_xpysom
from search import with_faiss


def gama(folder: Path) -> None:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    rows = load(folder, "rows").astype(np.float32)

    def work() -> tuple[float, float]:
        fits = [KMeans(k, n_init=100, tol=0, max_iter=10_000, random_state=0).fit(rows) for k in range(2, 7)]
        codebook = with_xpysom(rows[:5870], (100, 100, "rect", False), 50)
        squares, _ = with_faiss(codebook.reshape(-1, rows.shape[1]), rows)
        return sum(silhouette_score(rows, fit.labels_) for fit in fits), np.sqrt(squares[5870:]).mean()

    race(1, work, lambda found: "silhouettes sum to {:.3f}, held-out QE {:.3f}".format(*found))


def vipers(folder: Path) -> None:
    from sklearn.mixture import GaussianMixture

    rows = load(folder, "rows")
    mixtures = [
        GaussianMixture(k, covariance_type=covariance, tol=1e-6, max_iter=3000, random_state=0)
        for covariance in ("tied", "full")
        for k in range(2, 14)
    ]

    def quality(fits: list[Any]) -> str:
        cycles = sum(fit.n_iter_ for fit in fits)
        return f"{sum(fit.converged_ for fit in fits)} of {len(fits)} fits of other models converged; {cycles} cycles"

    race(1, lambda: [mixture.fit(rows) for mixture in mixtures], quality)


if __name__ == "__main__":
    main({"sklearn+xpysom": gama, "sklearn-mixtures": vipers})
