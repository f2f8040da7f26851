"""Fit and label partitioned Parquet without holding it in one process. The rows here are simulated."""

import dask.dataframe as dd
import numpy as np
import pandas as pd

import galsort

rng = np.random.default_rng(0)
red = rng.random(300_000) < 0.3
simulated = pd.DataFrame({"u_r": rng.normal(1.5 + red, 0.2), "g_r": rng.normal(0.5 + 0.3 * red, 0.08)})
dd.from_pandas(simulated, npartitions=6).to_parquet("survey")

colours = dd.read_parquet("survey", columns=["u_r", "g_r"])
model = galsort.dask.fit(galsort.KMeans(2, n_init=10), colours)  # client=... takes any cluster
labels = galsort.dask.predict(model, colours)  # lazy
print("rows in the classes:", labels.value_counts().compute().to_dict())
