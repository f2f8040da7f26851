"""Astropy's side of the table tests.

read PATH...         print each table as one line of JSON
resave PATH FOLDER   save a headerless CSV in every way that astropy and pyarrow can
"""

import gzip
import json
import math
import sys
import warnings
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from pyarrow import parquet


def load(path):
    if path.suffix == ".xml":
        return Table.read(path, format="votable", table_id=0, use_names_over_ids=True)
    if path.suffix in {".txt", ".dat"}:
        return Table.read(path, format="ascii")
    return Table.read(path)


def cell(value):
    """Integers and text as strings, floats as their bits, and anything missing as None."""
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, float):
        return None if math.isnan(value) else int(np.float64(value).view(np.uint64))
    if isinstance(value, str):
        return value.rstrip() or None
    return value if value is None or isinstance(value, bool) else str(value)


def describe(table):
    """Each column, or each element of a vector, under galsort's name for it."""
    columns = []
    for name, column in table.columns.items():
        unit = None if column.unit is None else str(column.unit)
        data = np.ma.array(column.data)
        if data.dtype == object and any(isinstance(v, np.ndarray) for v in data.data):
            columns.append({"name": name, "unit": unit, "values": None})
            continue
        data = data.reshape(len(data), -1)
        for i in range(data.shape[1]):
            element = name if data.shape[1] == 1 else f"{name}[{i}]"
            values = [cell(value) for value in data[:, i].tolist()]
            columns.append({"name": element, "unit": unit, "values": values})
    return {"rows": len(table), "columns": columns}


def resave(path, folder):
    table = Table.read(path, format="ascii.no_header", delimiter=",")
    table["col2"].unit = "mag"
    table["col3"] = MaskedColumn(table["col3"], mask=table["col1"] % 7 == 0)
    table.meta["origin"] = "a test"
    for name in ["a.csv", "a.ecsv", "a.fits", "a.fits.gz", "a.parquet"]:
        table.write(folder / name)
    table.write(folder / "mask.ecsv", serialize_method="data_mask")
    table.write(folder / "mask.fits", serialize_method="data_mask")
    for encoding in ["tabledata", "binary", "binary2"]:
        name = folder / f"{encoding}.xml"
        table.write(name, format="votable", tabledata_format=encoding)
    filled = table.filled(np.nan)
    for style in ["basic", "tab", "commented_header", "no_header"]:
        filled.write(folder / f"{style}.txt", format=f"ascii.{style}")
    forms = {"i": "I12", "f": "D25.17"}
    fields = [
        fits.Column(name, forms[column.dtype.kind], array=column, ascii=True)
        for name, column in table.filled(-99).columns.items()
    ]
    fits.TableHDU.from_columns(fields).writeto(folder / "ascii.fits")
    (folder / "a.csv.gz").write_bytes(gzip.compress((folder / "a.csv").read_bytes()))
    table.to_pandas().to_parquet(folder / "pandas.parquet")
    for codec in ["zstd", "gzip", "lz4", "none"]:
        parquet.write_table(
            parquet.read_table(folder / "pandas.parquet"),
            folder / f"{codec}.parquet",
            compression=codec,
            row_group_size=1000,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paths = [Path(argument) for argument in sys.argv[2:]]
    if sys.argv[1] == "resave":
        resave(*paths)
    else:
        for path in paths:
            print(json.dumps(describe(load(path))))
