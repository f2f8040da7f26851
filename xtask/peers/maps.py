"""Training a 100x100 self-organising map."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import Array, load, main, race

SIDE = 100


def race_map(folder: Path, epochs: int, train: Callable[[Array, int], Array]) -> None:
    rows, held = load(folder, "rows"), load(folder, "held")

    def quality(codebook: Array) -> str:
        from scipy.spatial import KDTree

        distance, cell = KDTree(codebook.reshape(SIDE * SIDE, -1)).query(held, k=2)
        apart = np.abs(np.diff(np.divmod(cell, SIDE))).max(axis=0) > 1
        return f"held-out QE {distance[:, 0].mean():.3f}, TE {apart.mean():.3f} after {epochs} epochs"

    race(epochs, lambda: train(rows, epochs), quality)


def with_somoclu(rows: Array, epochs: int) -> Array:
    from somoclu import Somoclu

    som = Somoclu(SIDE, SIDE, initialization="pca")
    som.train(rows.astype(np.float32), epochs=epochs)
    return np.asarray(som.codebook)


def with_xpysom(rows: Array, epochs: int) -> Array:
    from xpysom import XPySom

    som = XPySom(SIDE, SIDE, rows.shape[1], random_seed=0)
    som.train(rows.astype(np.float32), epochs)
    return np.asarray(som.get_weights())


def with_minisom(rows: Array, epochs: int) -> Array:
    from minisom import MiniSom

    som = MiniSom(SIDE, SIDE, rows.shape[1], sigma=SIDE / 4, sigma_decay_function="linear_decay_to_one", random_seed=0)
    som.train(rows, epochs * len(rows), random_order=True)
    return np.asarray(som.get_weights())


if __name__ == "__main__":
    main(
        {
            "somoclu": lambda folder: race_map(folder, 10, with_somoclu),
            "xpysom": lambda folder: race_map(folder, 20, with_xpysom),
            "minisom": lambda folder: race_map(folder, 3, with_minisom),
        }
    )
