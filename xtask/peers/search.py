"""Finding each row's nearest cell, in memory and from file to file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import Array, load, main, race

FEATURES = "abcde"


def with_faiss(codebook: Array, rows: Array) -> tuple[Array, Array]:
    import faiss

    index = faiss.IndexFlatL2(codebook.shape[1])
    index.add(codebook.astype(np.float32))
    squares, cells = index.search(rows, 1)
    return squares[:, 0], cells[:, 0]


def with_scipy(codebook: Array, rows: Array) -> tuple[Array, Array]:
    from scipy.spatial import KDTree

    distances, cells = KDTree(codebook).query(rows, workers=-1)
    return distances, cells


def in_memory(folder: Path, search: Callable[[Array, Array], tuple[Array, Array]], dtype: type) -> None:
    codebook, rows = load(folder, "codebook"), load(folder, "rows")
    given: Array = rows.astype(dtype, copy=False)

    def quality(found: tuple[Array, Array]) -> str:
        return f"mean distance {np.linalg.norm(rows - codebook[found[1]], axis=1).mean():.7f}"

    race(1, lambda: search(codebook, given), quality)


def labels(folder: Path, column: Callable[[str], Array]) -> dict[str, Array]:
    rows = np.stack([column(name) for name in FEATURES], axis=1, dtype=np.float32)
    squares, cells = with_faiss(load(folder, "codebook"), rows)
    y, x = np.divmod(cells.astype(np.int32), 100)
    return {"id": column("id"), "som_cell": cells, "som_x": x, "som_y": y, "som_distance": np.sqrt(squares)}


def fits_to_fits(folder: Path) -> int:
    from astropy.table import Table

    table = Table.read(folder / "large.fits", memmap=True, mask_invalid=False)
    Table(labels(folder, lambda name: np.asarray(table[name])), copy=False).write(folder / "peer.fits")
    (folder / "peer.fits").unlink()
    return len(table)


def parquet_to_parquet(folder: Path) -> int:
    import pyarrow
    from pyarrow import parquet

    table = parquet.read_table(folder / "large.parquet")
    parquet.write_table(pyarrow.table(labels(folder, lambda name: np.asarray(table[name]))), folder / "peer.parquet")
    (folder / "peer.parquet").unlink()
    return len(table)


if __name__ == "__main__":
    main(
        {
            "faiss": lambda folder: in_memory(folder, with_faiss, np.float32),
            "scipy": lambda folder: in_memory(folder, with_scipy, np.float64),
            "astropy+faiss": lambda folder: race(1, lambda: fits_to_fits(folder), "{} rows".format),
            "pyarrow+faiss": lambda folder: race(1, lambda: parquet_to_parquet(folder), "{} rows".format),
        }
    )
