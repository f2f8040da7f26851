# %% [markdown]
# # galsort in a notebook
# Each `# %%` starts a cell; Jupytext and VS Code open this file as a notebook.

# %% A whole run on the built-in SDSS sample. As a cell's last line, `run` shows its report.
import numpy as np
from astropy.table import Table
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import galsort

run = galsort.run(
    {
        "input": {"tables": ["galsort:sdss"], "where": "abs(M_u - M_r - 2) < 2", "carry": ["M_u", "M_g", "M_r"]},
        "features": {"values": ["M_u - M_g", "M_g - M_r", "logmstar"]},
        "kmeans": {"k": "2..5"},
    }
)
print(run.summary["selected"]["kmeans"]["k"], "classes")

# %% The estimators work wherever scikit-learn's do.
table = Table.read(run.labels)
table = table[table["status"] == "ok"]
colours = np.c_[table["M_u"] - table["M_g"], table["M_g"] - table["M_r"]]
labels = make_pipeline(StandardScaler(), galsort.FisherEM(3)).fit_predict(colours)
print("adjusted Rand index:", galsort.select.agreement(labels, table["kmeans_class"])["adjusted_rand"])
