"""From tables as people have them to the arrays that the Rust core borrows."""

import json
import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
FilePath = str | os.PathLike[str]


class Arrays(NamedTuple):
    """Rows in C order. A precision is an inverse variance, and 0 marks a gap."""

    values: Floats
    weights: Floats | None = None
    precision: Floats | None = None


def column_names(table: Any) -> list[Any] | None:
    """The columns of an astropy, pandas or Arrow table, a structured array or a mapping."""
    if isinstance(table, Mapping):
        # One of SciPy's sparse matrices is a mapping too.
        return None if hasattr(table, "toarray") else list(table)
    if isinstance(table, np.ndarray):
        return None if table.dtype.names is None else list(table.dtype.names)
    for attribute in ("colnames", "column_names", "columns"):
        # Asking the type keeps a pandas column of that name from answering.
        if hasattr(type(table), attribute):
            return list(getattr(table, attribute))
    return None


def floats(values: Any) -> Floats:
    """Native doubles in C order, with NaN for what is masked or null. Copies only if it must."""
    if hasattr(values, "mask") and hasattr(values, "filled"):
        values = values.astype(np.float64).filled(np.nan)
    elif hasattr(values, "isna"):
        values = values.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.require(values, np.float64, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def matrix(table: Any) -> Floats:
    """One row per row of an array or a table. A vector column gives a feature per element."""
    names = column_names(table)
    if names is None or hasattr(table, "isna"):
        return floats(table)
    return floats(np.column_stack([floats(table[name]) for name in names]))


def arrays(values: Floats, weights: Any = None, errors: Any = None, gaps: bool = False) -> Arrays:
    """Rows with their weights and 1-sigma errors. With `gaps`, NaN and infinity mean missing."""
    if values.ndim != 2:
        raise ValueError(f"expected a 2D array of rows and features, not shape {values.shape}")
    weights = None if weights is None else floats(weights)
    if weights is not None and weights.shape != values.shape[:1]:
        raise ValueError(f"expected sample_weight of shape {values.shape[:1]}, not {weights.shape}")
    precision = None
    if errors is not None:
        sigma = np.broadcast_to(matrix(errors), values.shape)
        with np.errstate(divide="ignore", over="ignore"):
            precision = np.square(sigma, order="C")
            np.reciprocal(precision, out=precision)
        precision[sigma <= 0] = np.nan
    if gaps:
        measured = np.isfinite(values) if precision is None else np.isfinite(values) & np.isfinite(precision)
        if not measured.any(axis=1).all():
            raise ValueError("some rows have no measured feature at all; leave them out")
        precision = measured.astype(np.float64) if precision is None else np.where(measured, precision, 0.0)
        values = np.where(measured, values, 0.0)
    return Arrays(values, weights, precision)


def seed(random_state: Any) -> int:
    """A seed from an integer or a NumPy generator. None draws one from NumPy's global state."""
    if isinstance(random_state, Integral):
        if int(random_state) < 0:
            raise ValueError(f"random_state must not be negative, not {random_state}")
        return int(random_state)
    return int.from_bytes((np.random if random_state is None else random_state).bytes(7))


def settings(values: Mapping[str, Any]) -> str:
    """JSON for the Rust core, without the keys that are None."""

    def plain(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        return list(value) if isinstance(value, range) else np.asarray(value).tolist()

    return json.dumps(
        {key: value for key, value in values.items() if value is not None}, default=plain, allow_nan=False
    )


def input_settings(tables: FilePath | Sequence[FilePath], options: Mapping[str, Any]) -> str:
    """A recipe's [input] section."""
    return settings({"tables": [tables] if isinstance(tables, str | os.PathLike) else list(tables), **options})
