"""Training a self-organising map. A peer's epochs all cost the same, so slow ones run fewer than galsort."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, load, main, map_quality, race, settings

Grid = tuple[int, int, str, bool]


def race_map(folder: Path, most_epochs: int, train: Callable[[Array, Grid, int], Any]) -> None:
    rows, given = load(folder, "rows").astype(np.float32), settings(folder)
    epochs = min(most_epochs, given["steps"])
    race(
        epochs,
        lambda: train(rows, given["grid"], epochs),
        lambda codebook: map_quality(folder, np.asarray(codebook), epochs),
    )


def with_somoclu(rows: Array, grid: Grid, epochs: int) -> Any:
    from somoclu import Somoclu

    width, height, lattice, torus = grid
    shape = {"gridtype": "hexagonal" if lattice == "hex" else "rectangular", "maptype": "toroid" if torus else "planar"}
    som = Somoclu(width, height, initialization="pca", **shape)
    som.train(rows, epochs=epochs)
    return som.codebook


def with_xpysom(rows: Array, grid: Grid, epochs: int) -> Any:
    from xpysom import XPySom

    width, height, lattice, _ = grid
    som = XPySom(
        width, height, rows.shape[1], topology="hexagonal" if lattice == "hex" else "rectangular", random_seed=0
    )
    som.train(rows, epochs)
    return som.get_weights().swapaxes(0, 1)


def with_minisom(rows: Array, grid: Grid, epochs: int) -> Any:
    from minisom import MiniSom

    width, height, _, _ = grid
    som = MiniSom(height, width, rows.shape[1], width / 4, sigma_decay_function="linear_decay_to_one", random_seed=0)
    som.train(rows, epochs * len(rows), random_order=True)
    return som.get_weights()


if __name__ == "__main__":
    main(
        {
            "somoclu": lambda folder: race_map(folder, 10, with_somoclu),
            "xpysom": lambda folder: race_map(folder, 20, with_xpysom),
            "minisom": lambda folder: race_map(folder, 3, with_minisom),
        }
    )
