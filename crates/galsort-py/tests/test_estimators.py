import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.table import Table
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from galsort import SOM, FisherEM, KMeans

ESTIMATORS = [KMeans(4, n_init=3), SOM((5, 4), epochs=5), FisherEM(4, n_init=2)]


def expected_failures(estimator):
    if isinstance(estimator, SOM):
        return {}
    reason = "it shuffles the weighted rows, and random starts depend on row order, as in scikit-learn's KMeans"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [KMeans(2, n_init=2), SOM((3, 2), epochs=3), FisherEM(n_init=1)], expected_failed_checks=expected_failures
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_kmeans_equals_scikit_learn_from_the_same_start(blobs):
    weights = np.arange(len(blobs)) % 3 + 0.5
    ours = KMeans(5, init=blobs[:5]).fit(blobs, sample_weight=weights)
    theirs = cluster.KMeans(5, init=blobs[:5], n_init=1, tol=0).fit(blobs, sample_weight=weights)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert ours.inertia_ == pytest.approx(theirs.inertia_) == -ours.score(blobs, sample_weight=weights)
    assert ours.n_iter_ == theirs.n_iter_


def test_fisher_em_counts_cycles_from_given_labels(blobs):
    with pytest.warns(UserWarning, match="not converged"):
        fit = FisherEM(4, init=np.arange(len(blobs)) % 4, max_iter=2).fit(blobs)
    assert fit.n_iter_ == 2 and np.mean(fit.labels_ == np.arange(len(blobs)) % 4) > 0.9
    np.testing.assert_allclose(fit.subspace_.T @ fit.subspace_, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(fit.transform(blobs), (blobs - blobs.mean(0)) @ fit.subspace_, atol=1e-10)
    assert fit.score_samples(blobs).sum() == pytest.approx(fit.log_likelihood_)
    np.testing.assert_array_equal(fit.predict_proba(blobs).argmax(1), fit.labels_)
    np.testing.assert_allclose(fit.sample(20_000)[0].mean(0), blobs.mean(0), atol=0.06)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_kind_of_input_gives_the_same_labels(estimator, blobs):
    x = blobs.astype(np.float32).astype(np.float64)
    expected, names = estimator.fit_predict(x), list("abcd")
    frame = pd.DataFrame(x, columns=names)
    arrays = [
        x.astype(np.float32),
        x.astype(">f8"),
        np.asfortranarray(x),
        x.repeat(2, 1)[:, ::2],
        np.ma.array(x),
        x.tolist(),
    ]
    astropy = [
        Table(x.astype(">f4"), names=names),
        Table(x, names=names, masked=True),
        Table({"a": x[:, 0], "v": x[:, 1:]}),
    ]
    for given in [*arrays, *astropy, frame, frame.convert_dtypes(), frame.to_records(index=False), pa.table(frame)]:
        np.testing.assert_array_equal(estimator.fit_predict(given), expected)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(estimator)).predict(given), expected)
    with pytest.raises(ValueError, match="feature names"):
        estimator.predict(frame[list("bacd")])


@pytest.mark.parametrize("kind", [KMeans, FisherEM, SOM])
def test_masked_entries_are_refused_or_on_request_treated_as_gaps(kind, blobs):
    hidden = np.zeros(blobs.shape, bool)
    hidden[::5, 1] = True
    masked = np.ma.array(np.where(hidden, 1e6, blobs), mask=hidden)
    expected = kind(gaps=True).fit_predict(np.where(hidden, np.nan, blobs))
    arrow = pa.table({str(j): pa.array(masked.data[:, j], mask=hidden[:, j]) for j in range(4)})
    for given in [masked, Table(masked), arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype)]:
        with pytest.raises(ValueError, match="gaps=True"):
            kind().fit(given)
        np.testing.assert_array_equal(kind(gaps=True).fit_predict(given), expected)
    assert len(expected) == len(blobs)


def test_errors_make_distances_chi_square(blobs):
    errors = np.abs(blobs[::-1]) + 0.1
    som = SOM((4, 3), epochs=3).fit(blobs, errors=errors)
    chi = np.sqrt((((blobs[:, None] - som.codebook_) / errors[:, None]) ** 2).sum(2))
    np.testing.assert_allclose(som.distances(blobs, errors=errors), chi.min(1), rtol=1e-5)
    with pytest.raises(ValueError, match="does not use errors"):
        FisherEM().fit(blobs, errors=errors)


def test_a_map_from_another_programs_codebook(blobs):
    codebook = np.random.default_rng(1).normal(size=(7, 11, 4))
    som = SOM.from_codebook(codebook)
    winners = codebook[np.unravel_index(som.predict(blobs), codebook.shape[:2])]
    np.testing.assert_allclose(
        np.linalg.norm(blobs - winners, axis=1), cdist(blobs, codebook.reshape(-1, 4)).min(1), atol=1e-5
    )
    assert som.u_matrix().shape == (7, 11)


def test_pipelines_and_grid_searches(blobs):
    search = GridSearchCV(make_pipeline(StandardScaler(), FisherEM(n_init=2)), {"fisherem__n_components": [2, 4]}, cv=2)
    assert search.fit(blobs).best_params_ == {"fisherem__n_components": 4}


def test_doubles_in_c_order_are_not_copied():
    x = np.random.default_rng(0).normal(size=(100_000, 20))
    tracemalloc.start()
    KMeans(2, init=x[:2], tol=1e9).fit(x).predict(x)
    assert tracemalloc.get_traced_memory()[1] < x.nbytes / 10
    tracemalloc.stop()


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it(blobs):
    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    # A test run in the background starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        SOM(epochs=10**9).fit(blobs)


def inertia(x):
    return KMeans(3, n_init=2).fit(x).inertia_


def distance_on_a_stored_map(x):
    som = SOM.from_codebook(np.random.default_rng(0).normal(size=(100, 100, 4)))
    return pickle.loads(pickle.dumps(som)).distances(x).sum()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.parametrize("work", [inertia, distance_on_a_stored_map])
def test_a_forked_process_can_work(work, blobs):
    expected = work(blobs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(work, (blobs,)).get(60) == expected
