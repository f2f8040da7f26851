"""Unsupervised galaxy classification: k-means, self-organising maps and Fisher-EM.

The estimators follow scikit-learn: they scale nothing, and their labels count from 0. `run` does
what the command line does with a recipe, and `load` opens its model files.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from galsort._native import VERSION

if TYPE_CHECKING:
    from galsort import astro, dask, select
    from galsort._fisher_em import FisherEM
    from galsort._kmeans import KMeans
    from galsort._runs import Run, assign, load, run
    from galsort._som import SOM

__version__ = VERSION
__all__ = ["SOM", "FisherEM", "KMeans", "Run", "assign", "astro", "dask", "load", "run", "select"]

_HOMES = {"FisherEM": "_fisher_em", "KMeans": "_kmeans", "SOM": "_som"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the `galsort` command does not wait for scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'galsort' has no attribute {name!r}")
    if name in {"astro", "dask", "select"}:
        return import_module(f"galsort.{name}")
    globals()[name] = getattr(import_module(f"galsort.{_HOMES.get(name, '_runs')}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
