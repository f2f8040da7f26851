"""The same jobs as the crates do, through galsort's Python package."""

from pathlib import Path
from typing import Any

import numpy as np
from clusters import CLASSES
from harness import Array, load, main, map_quality, optional, race, settings

import galsort


def given(folder: Path) -> tuple[Array, dict[str, Any], bool]:
    """The rows, what goes with them, and whether they have gaps."""
    rows, weights, precision = load(folder, "rows"), optional(folder, "weights"), optional(folder, "precision")
    if precision is None:
        return rows, {} if weights is None else {"sample_weight": weights.ravel()}, False
    if precision.all():
        return rows, {"errors": precision**-0.5}, False
    return np.where(precision > 0, rows, np.nan), {}, True


def kmeans(folder: Path) -> None:
    (rows, extra, gaps), start = given(folder), load(folder, "rows")[:CLASSES].copy()
    model = galsort.KMeans(CLASSES, init=start, max_iter=settings(folder)["steps"], gaps=gaps)
    race(1, lambda: model.fit(rows, **extra).inertia_, "inertia {:.0f}".format)


def train_map(folder: Path) -> None:
    (rows, extra, gaps), known = given(folder), settings(folder)
    (width, height, lattice, torus), epochs = known["grid"], known["steps"]
    model = galsort.SOM((width, height), grid=lattice, torus=torus, epochs=epochs, rule=known["rule"], gaps=gaps)
    race(epochs, lambda: model.fit(rows, **extra), lambda fit: map_quality(folder, fit.codebook_, epochs))


def assign(folder: Path) -> None:
    (rows, extra, gaps), (width, height, _, _) = given(folder), settings(folder)["grid"]
    codebook = load(folder, "codebook").reshape(height, width, -1)
    race(
        1,
        lambda: galsort.SOM.from_codebook(codebook, gaps=gaps).predict(rows, **extra),
        lambda cells: f"{len(np.unique(cells))} cells in use",
    )


def unfitted_mixture(folder: Path, gaps: bool) -> galsort.FisherEM:
    known, start = settings(folder), load(folder, "labels").ravel().astype(np.int64)
    model = "DkBk" if known["own_covariances"] else "DBk"
    return galsort.FisherEM(CLASSES, model=model, init=start, max_iter=known["steps"], tol=0, guard="never", gaps=gaps)


def mixture(folder: Path) -> None:
    rows, extra, gaps = given(folder)
    model = unfitted_mixture(folder, gaps)
    race(model.max_iter, lambda: model.fit(rows, **extra).log_likelihood_, "log-likelihood {:.0f}".format)


def classify(folder: Path) -> None:
    rows, _, gaps = given(folder)
    model = unfitted_mixture(folder, gaps).fit(load(folder, "rows"))
    race(1, lambda: model.predict(rows), lambda labels: f"{len(labels)} labels")


if __name__ == "__main__":
    main({"kmeans": kmeans, "map": train_map, "assign": assign, "mixture": mixture, "classify": classify})
