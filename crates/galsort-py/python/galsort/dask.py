"""Fitting and labelling a Dask DataFrame or Array.

The fit's loop runs in this process, in Rust. In each iteration every worker gets the model and
returns one set of statistics for all of its partitions, so the traffic does not grow with the rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed
from distributed import Client, Future, get_client

from galsort import _native
from galsort._estimator import Estimator
from galsort._inputs import Arrays, Integers, column_names, matrix, seed

__all__ = ["fit", "predict"]

_E = TypeVar("_E", bound=Estimator)


def fit(
    estimator: _E,
    X: Any,
    *,
    sample_weight: Any = None,
    errors: Any = None,
    client: Client | None = None,
    sample_size: int = _native.SAMPLE_ROWS,
) -> _E:
    """Fit a KMeans, a batch SOM or a FisherEM to all rows of X, and return it.

    Starts come from a seeded sample of `sample_size` rows. `sample_weight` and `errors` are
    collections with the partitions of X. Without a `client`, the current one is used, or else a
    local cluster is started for the fit. The estimator gets no `labels_` (see `predict`), and
    `bytes_moved_` lists what each pass sent to the workers and got back.
    """
    with _connected(client) as client:
        partitions = _Partitions(client, estimator, X, sample_weight, errors)
        chosen = seed(estimator.random_state)
        remote = _native.Remote(sum(partitions.sizes), partitions.ask)
        estimator._adopt(*estimator._fit(partitions.sample(sample_size, chosen), remote, chosen), names=column_names(X))
    estimator.bytes_moved_ = partitions.bytes_moved
    return estimator


def predict(estimator: Estimator, X: Any) -> Any:
    """The label of each row, lazily: a Series for a DataFrame, and an Array for an Array."""
    estimator._require_fit()
    if isinstance(X, da.Array):
        return X.rechunk({1: -1}).map_blocks(_label_block, estimator, drop_axis=1, meta=np.empty(0, np.int64))
    return X.map_partitions(_label_frame, estimator, meta=("label", np.int64))


class _Partitions:
    """The rows of a fit, converted once and kept on the workers."""

    def __init__(self, client: Client, estimator: Estimator, *collections: Any) -> None:
        pieces: list[list[Any] | None] = [
            None if collection is None else _pieces(collection) for collection in collections
        ]
        count = len(pieces[0] or [])
        if any(given is not None and len(given) != count for given in pieces):
            raise ValueError("sample_weight and errors must have the partitions of X")
        # Only the estimator's way with gaps is needed there, not a start that may be large.
        blank = type(estimator)(gaps=estimator.gaps)
        parts = zip(*(given or [None] * count for given in pieces), strict=True)
        self.client = client
        self.futures: list[Future[Arrays]] = client.compute([delayed(_convert)(blank, *part) for part in parts])
        self.sizes: list[int] = client.gather(client.map(_size, self.futures))
        self.bytes_moved: list[int] = []
        if not any(self.sizes):
            raise ValueError("X has no usable rows")
        # The groups stay fixed, so that sums are formed alike in every pass. If a worker is lost,
        # Dask makes its partitions again elsewhere.
        holders, groups = client.who_has(self.futures), defaultdict(list)
        for future, size in zip(self.futures, self.sizes, strict=True):
            if size:
                groups[min(holders[future.key], default="")].append(future)
        self.groups = list(groups.values())

    def sample(self, size: int, seed: int) -> Arrays:
        total, ends = sum(self.sizes), np.cumsum(self.sizes)
        drawn = _native.sample_positions(total, size, seed)
        positions = np.arange(total) if drawn is None else drawn.astype(np.int64)
        shares = np.split(positions, np.searchsorted(positions, ends[:-1]))
        wanted = zip(self.futures, shares, ends - self.sizes, strict=True)
        taken = self.client.gather(
            [self.client.submit(_take, future, share - first) for future, share, first in wanted]
        )
        values, weights, precision = (
            None if part[0] is None else np.concatenate(part) for part in zip(*taken, strict=True)
        )
        assert values is not None
        return Arrays(values, weights, precision)

    def ask(self, name: str, request: bytes) -> list[bytes]:
        tasks = [
            self.client.submit(_accumulate, _native.VERSION, name, request, *group, pure=False) for group in self.groups
        ]
        replies: list[bytes] = self.client.gather(tasks)
        self.bytes_moved.append(sum(len(request) + len(reply) for reply in replies))
        return replies


@contextmanager
def _connected(client: Client | None) -> Iterator[Client]:
    try:
        known = client or get_client()
    except ValueError:
        known = None
    if known is not None:
        yield known
        return
    # The passes release the GIL, so threads do as well as processes, and need no __main__ guard.
    with Client(processes=False, dashboard_address=None, scheduler_kwargs={"dashboard": False}) as local:
        yield local


def _pieces(collection: Any) -> list[Delayed]:
    if isinstance(collection, da.Array):
        return list(collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1)).to_delayed().ravel())
    return list(collection.to_delayed())


def _convert(estimator: Estimator, values: Any, weights: Any, errors: Any) -> Arrays:
    return estimator._training_rows(matrix(values), weights, errors)


def _size(rows: Arrays) -> int:
    return len(rows.values)


def _take(rows: Arrays, positions: Integers) -> list[Any]:
    return [None if part is None else part[positions] for part in rows]


def _accumulate(version: str, name: str, request: bytes, *partitions: Arrays) -> bytes:
    if version != _native.VERSION:
        raise RuntimeError(f"a worker has galsort {_native.VERSION}, and the client {version}")
    # Arrays that came over the network may not be aligned.
    aligned = [
        Arrays(matrix(v), None if w is None else matrix(w), None if p is None else matrix(p)) for v, w, p in partitions
    ]
    return _native.accumulate(name, request, aligned)


def _label_block(block: Any, estimator: Estimator) -> Integers:
    return estimator.predict(block) if len(block) else np.empty(0, np.int64)


def _label_frame(frame: Any, estimator: Estimator) -> Any:
    import pandas

    return pandas.Series(_label_block(frame, estimator), index=frame.index, name="label")
