"""Labelling a table from file to file, with the quickest reader and writer of each format, and faiss."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from astropy.table import Table
from harness import Array, load, main, race
from pyarrow import csv, parquet
from search import with_faiss


def read(path: Path) -> Any:
    if path.suffix == ".fits":
        return Table.read(path, memmap=True, mask_invalid=False)
    if path.suffix == ".parquet":
        return parquet.read_table(path)
    if path.suffix == ".vot":
        return Table.read(path, format="votable")
    with path.open() as lines:
        header = list(takewhile(lambda line: line.startswith("#"), lines))
    return csv.read_csv(path, csv.ReadOptions(skip_rows=len(header)), csv.ParseOptions(delimiter=delimiter(header)))


def delimiter(ecsv_header: Sequence[str]) -> str:
    return " " if ecsv_header and not any("delimiter" in line for line in ecsv_header) else ","


def write(labels: dict[str, Array], path: Path) -> None:
    if path.suffix == ".fits":
        Table(labels, copy=False).write(path)
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.table(labels), path)
    else:
        csv.write_csv(pyarrow.table(labels), path)


def assign(source: Path, codebook: Array) -> int:
    table, target = read(source), source.with_stem("peer")
    rows = np.stack([np.asarray(table[f"x{j}"]) for j in range(codebook.shape[1])], dtype=np.float32).T
    squares, cells = with_faiss(codebook, rows)
    y, x = np.divmod(cells.astype(np.int32), round(len(codebook) ** 0.5))
    write({"id": np.asarray(table["id"]), "cell": cells, "x": x, "y": y, "distance": np.sqrt(squares)}, target)
    target.unlink()
    return len(rows)


def file_to_file(folder: Path) -> None:
    source, codebook = next(folder.glob("table.*")), load(folder, "codebook")
    race(1, lambda: assign(source, codebook), "{} rows".format)


if __name__ == "__main__":
    main({"reader+faiss": file_to_file})
