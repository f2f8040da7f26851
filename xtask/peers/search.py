"""Finding each row's nearest cell."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import Array, load, main, optional, race


def with_faiss(codebook: Array, rows: Array) -> tuple[Array, Array]:
    """The squared distances and the cells."""
    import faiss

    index = faiss.IndexFlatL2(codebook.shape[1])
    index.add(codebook.astype(np.float32))
    squares, cells = index.search(rows, 1)
    return squares[:, 0], cells[:, 0]


def least_chi_square(codebook: Array, rows: Array, precision: Array) -> Array:
    """But for a constant, chi-square is an inner product in twice the features."""
    import faiss

    index = faiss.IndexFlatIP(2 * codebook.shape[1])
    index.add(np.hstack([2 * codebook, -(codebook**2)]).astype(np.float32))
    return np.asarray(index.search(np.hstack([precision * rows, precision]), 1)[1][:, 0])


def race_search(folder: Path, search: Callable[[], Array]) -> None:
    def quality(cells: Array) -> str:
        squares, precision = (
            (load(folder, "rows") - load(folder, "codebook")[cells]) ** 2,
            optional(folder, "precision"),
        )
        return (
            f"mean distance {np.sqrt((squares if precision is None else squares * precision).sum(axis=1)).mean():.7f}"
        )

    race(1, search, quality)


def faiss_search(folder: Path) -> None:
    codebook, rows = load(folder, "codebook"), load(folder, "rows").astype(np.float32)
    if (given := optional(folder, "precision")) is None:
        race_search(folder, lambda: with_faiss(codebook, rows)[1])
    else:
        precision = given.astype(np.float32)
        race_search(folder, lambda: least_chi_square(codebook, rows, precision))


def scipy_search(folder: Path) -> None:
    from scipy.spatial import KDTree

    codebook, rows = load(folder, "codebook"), load(folder, "rows")
    race_search(folder, lambda: np.asarray(KDTree(codebook).query(rows, workers=-1)[1]))


if __name__ == "__main__":
    main({"faiss": faiss_search, "scipy": scipy_search})
