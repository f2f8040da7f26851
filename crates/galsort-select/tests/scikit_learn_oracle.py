"""Prints scikit-learn's and SciPy's measures of rows read from standard input.

Each line holds two labels and then the features. The arguments are DBSCAN's radius and least rows.
"""

import sys

import numpy as np
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association
from sklearn import metrics
from sklearn.cluster import DBSCAN

table = np.loadtxt(sys.stdin)
first, second, rows = table[:, 0], table[:, 1], table[:, 2:]
counts = metrics.cluster.contingency_matrix(first, second)
print(
    metrics.silhouette_score(rows, first),
    metrics.silhouette_score(rows, second),
    metrics.adjusted_rand_score(first, second),
    metrics.normalized_mutual_info_score(first, second),
    association(counts, method="cramer"),
    chi2_contingency(counts, correction=False).pvalue,
)
print(*DBSCAN(eps=float(sys.argv[1]), min_samples=int(sys.argv[2])).fit_predict(rows))
