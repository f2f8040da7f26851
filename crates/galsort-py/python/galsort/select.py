"""How many classes, and are they real?"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from galsort import _native
from galsort._fisher_em import FisherEM
from galsort._inputs import arrays, column_names, matrix, seed, settings
from galsort._kmeans import KMeans

__all__ = ["Sweep", "agreement", "separated_groups", "silhouette", "sweep_fisher_em", "sweep_kmeans"]

_E = TypeVar("_E", KMeans, FisherEM)


@dataclass(frozen=True)
class Sweep(Generic[_E]):
    """Fits of several sizes."""

    best: _E
    """The chosen fit."""
    choice: dict[str, Any]
    """For k-means, each measure's k; for Fisher-EM, the margin in BIC over one Gaussian."""
    trials: list[dict[str, Any]]
    """The figures of every fit, or its `failure`."""
    estimators: list[_E | None]
    """One per trial; None where it failed."""


def sweep_kmeans(
    X: Any, k: Iterable[int] = range(2, 11), *, n_init: int = 100, sample_weight: Any = None, random_state: Any = 0
) -> Sweep[KMeans]:
    """Fit k-means for each k, and choose as the command line does."""
    step = settings({"k": list(k), "starts": n_init})
    choice, fits = _native.sweep_kmeans(arrays(matrix(X), sample_weight), step, seed(random_state))
    trials = [json.loads(figures) for _, figures in fits]
    estimators = [
        None
        if model is None
        else KMeans(trial["k"], n_init=n_init, random_state=random_state)._adopt(
            model, json.dumps(trial["fit"]), None, column_names(X)
        )
        for (model, _), trial in zip(fits, trials, strict=True)
    ]
    choices = json.loads(choice)
    best = next(fit for fit in estimators if fit is not None and fit.n_clusters == choices["default"])
    return Sweep(best, choices, trials, estimators)


def sweep_fisher_em(
    X: Any,
    k: Iterable[int] = range(2, 14),
    model: str | Iterable[str] = "DBk",
    *,
    criterion: str = "bic",
    sample_weight: Any = None,
    **parameters: Any,
) -> Sweep[FisherEM]:
    """Fit each K and model ("all" for the twelve), and choose by "aic", "bic" or "icl".

    `parameters` are those of `FisherEM`, but for `init` and `gaps`.
    """
    if unusable := {"init", "gaps", "n_components"} & set(parameters):
        raise TypeError(f"a sweep does not take {sorted(unusable)}")
    common = FisherEM(**parameters)
    step = settings(common._step() | {"k": list(k), "model": model if isinstance(model, str) else list(model)})
    choice, fits = _native.sweep_fem(
        arrays(matrix(X), sample_weight), step, json.dumps(criterion), seed(common.random_state)
    )
    trials = [json.loads(figures) for _, figures in fits]
    estimators = [
        None
        if fit is None
        else FisherEM(trial["k"], model=trial["model"], **parameters)._adopt(
            fit, json.dumps(trial["fit"]), None, column_names(X)
        )
        for (fit, _), trial in zip(fits, trials, strict=True)
    ]
    choices = json.loads(choice)
    best: FisherEM = estimators[choices["best"]]
    return Sweep(best, choices, trials, estimators)


def silhouette(X: Any, labels: Any, *, most_rows: int | None = None, random_state: Any = 0) -> tuple[float, float]:
    """The mean silhouette and its sampling error, which is 0 unless there are over `most_rows` rows."""
    return _native.silhouette(arrays(matrix(X)), _numbered(labels)[1], most_rows, seed(random_state))


def agreement(first: Any, second: Any) -> dict[str, Any]:
    """The adjusted Rand index, normalised mutual information and Cramer's V of two labellings of any kind."""
    measures: dict[str, Any] = json.loads(_native.agreement(_numbered(first)[1], _numbered(second)[1]))
    return measures


def separated_groups(X: Any, labels: Any) -> list[list[Any]]:
    """The groups of classes that a density gap keeps apart. One group means that no gap was found."""
    names, numbers = _numbered(labels)
    return [names[group].tolist() for group in _native.separation(arrays(matrix(X)), numbers)]


def _numbered(labels: Any) -> tuple[NDArray[Any], NDArray[np.uint16]]:
    names, numbers = np.unique(labels, return_inverse=True)
    if len(names) >= np.iinfo(np.uint16).max:
        raise ValueError(f"{len(names)} distinct labels are too many to be classes")
    return names, numbers.astype(np.uint16)
