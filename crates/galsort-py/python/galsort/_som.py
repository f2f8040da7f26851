"""The self-organising map."""

import json
from typing import Any, Self

import numpy as np

from galsort import _native
from galsort._estimator import Estimator, Fitted
from galsort._inputs import Arrays, Floats, floats, settings


class SOM(Estimator):
    """A self-organising map. Its labels are cells: `y * width + x`.

    Parameters
    ----------
    shape : (width, height)
        The size in cells, as in `--size WxH`. `codebook_.reshape(height, width, -1)` is the map.
    grid : "rect" or "hex"
        Squares with 8 neighbours, or hexagons with 6, odd rows shifted to the right.
    torus : bool
        Whether opposite edges meet.
    epochs : int
        The number of full passes over the rows.
    rule : "batch" or "online"
    init : "pca", "random" or array of shape (n_cells, n_features)
    sigma : (first, last), optional
        The neighbourhood's width in cells; by default a quarter of the longer side, and 1.
    random_state : int, NumPy generator or None
        The seed of a random start and of the online rule.
    gaps : bool
        Whether NaN and masked entries mean "not measured". Otherwise they are refused.

    Attributes
    ----------
    codebook_ : array of shape (n_cells, n_features)
    labels_ : array of shape (n_samples,)
    hits_ : array of shape (n_cells,)
    quantization_error_, topographic_error_ : float
        On the training rows; `quality` gives them for others.
    learning_curve_ : array of shape (epochs + 1, 2)
        Both errors at the start, and after each epoch.
    """

    def __init__(
        self,
        shape: tuple[int, int] = (30, 30),
        *,
        grid: str = "rect",
        torus: bool = False,
        epochs: int = 50,
        rule: str = "batch",
        init: Any = "pca",
        sigma: tuple[float, float] | None = None,
        random_state: Any = 0,
        gaps: bool = False,
    ) -> None:
        self.shape = shape
        self.grid = grid
        self.torus = torus
        self.epochs = epochs
        self.rule = rule
        self.init = init
        self.sigma = sigma
        self.random_state = random_state
        self.gaps = gaps

    @classmethod
    def from_codebook(cls, codebook: Any, *, grid: str = "rect", torus: bool = False, gaps: bool = False) -> Self:
        """A ready map from an array of shape (height, width, n_features).

        That is somoclu's `codebook` and MiniSom's `get_weights()`. In both cases
        `np.unravel_index(som.predict(X), codebook.shape[:2])` indexes the array.
        """
        cells = floats(codebook)
        if cells.ndim != 3:
            raise ValueError(f"expected a codebook of shape (height, width, n_features), not {cells.shape}")
        height, width, features = cells.shape
        model = _native.Model.from_codebook(json.dumps([width, height, grid, bool(torus)]), cells.reshape(-1, features))
        som = cls((width, height), grid=grid, torus=torus, gaps=gaps)._adopt(model, None, None, None)
        som._from_file = False
        return som

    def distances(self, X: Any, *, errors: Any = None) -> Floats:
        """Each row's distance from its cell; with errors, the root of chi-square."""
        rows, has_errors = self._rows(X, errors)
        return self._model.distances(rows, has_errors)

    def quality(self, X: Any, sample_weight: Any = None, *, errors: Any = None) -> tuple[float, float]:
        """The quantization and topographic errors of the map on X."""
        rows, has_errors = self._rows(X, errors, sample_weight)
        return self._model.quality(rows, has_errors)

    def score(self, X: Any, y: None = None, sample_weight: Any = None) -> float:
        """Minus the quantization error."""
        return -self.quality(X, sample_weight)[0]

    def u_matrix(self) -> Floats:
        """Each cell's mean distance from its neighbours, of shape (height, width)."""
        self._require_fit()
        return self._model.u_matrix().reshape(self.shape[1], self.shape[0])

    def _fit(self, rows: Arrays, remote: _native.Remote | None, seed: int) -> Fitted:
        named = isinstance(self.init, str)
        step = {"size": self.shape, "grid": self.grid, "torus": self.torus, "epochs": self.epochs, "rule": self.rule}
        step |= {"sigma": self.sigma, "start": self.init if named else None}
        start = None if named else floats(self.init).reshape(-1, np.shape(self.init)[-1])
        return _native.fit_som(rows, remote, settings(step), seed, start)

    def _describe(self, record: dict[str, Any] | None) -> None:
        self.codebook_ = self._model.centres()
        self.hits_ = self._model.hits()
        if record is not None:
            self.learning_curve_ = np.array(
                [[at["quantization_error"], at["topographic_error"]] for at in record["curve"]]
            )
            self.quantization_error_, self.topographic_error_ = self.learning_curve_[-1].tolist()
