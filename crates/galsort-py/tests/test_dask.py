import os
import signal

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

import galsort
from galsort import SOM, FisherEM, KMeans

UNEVEN = ((0, 7, 1500, 0, 993, 500), (4,))


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None, set_as_default=False
    ) as client:
        yield client


def from_one_start(x):
    """Each model with a fixed start, and the attribute that holds its result."""
    return [
        (lambda: KMeans(5, init=x[:5]), "cluster_centers_"),
        (lambda: SOM((5, 4), epochs=8, init=x[:20]), "codebook_"),
        (lambda: FisherEM(4, init=FisherEM(4, model="AB", n_init=1).fit(x[:200])), "means_"),
    ]


def test_each_model_equals_the_fit_in_memory(client, blobs):
    weights = np.arange(len(blobs)) % 3 + 0.5
    x, w = da.from_array(blobs, UNEVEN), da.from_array(weights, UNEVEN[:1])
    for make, attribute in from_one_start(blobs):
        spread, here = (
            galsort.dask.fit(make(), x, sample_weight=w, client=client, sample_size=100),
            make().fit(blobs, sample_weight=weights),
        )
        np.testing.assert_allclose(getattr(spread, attribute), getattr(here, attribute), atol=1e-10)
        np.testing.assert_array_equal(client.compute(galsort.dask.predict(spread, x)).result(), here.labels_)
        assert len(spread.bytes_moved_) > 3


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_a_killed_worker_changes_nothing(client, blobs, monkeypatch):
    ask, killed = galsort.dask._Partitions.ask, []

    def kill_at_the_third_pass(self, name, request):
        if len(self.bytes_moved) == 2:
            holder = client.who_has(self.groups[0][:1]).popitem()[1][0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[-1], signal.SIGKILL)
        return ask(self, name, request)

    monkeypatch.setattr(galsort.dask._Partitions, "ask", kill_at_the_third_pass)
    for make, attribute in from_one_start(blobs):
        client.wait_for_workers(2)
        spread = galsort.dask.fit(make(), da.from_array(blobs, UNEVEN), client=client, sample_size=100)
        np.testing.assert_allclose(getattr(spread, attribute), getattr(make().fit(blobs), attribute), atol=1e-10)
    assert len(set(killed)) == 3


def test_traffic_does_not_grow_with_the_rows(client, blobs):
    client.wait_for_workers(2)
    for make, _ in from_one_start(blobs):
        for copies in [4, 40]:
            x = da.concatenate([da.from_array(blobs + 1e-3 * i, -1) for i in range(copies)])
            largest = max(galsort.dask.fit(make(), x, client=client, sample_size=100).bytes_moved_)
            print(type(make()).__name__, len(x), largest)
            # Less than one byte for every two rows of the smaller input.
            assert largest < 6000


def test_a_frame_is_fitted_on_a_cluster_that_starts_by_itself(blobs):
    table = pd.DataFrame(np.concatenate([blobs + 1e-3 * i for i in range(50)]), columns=list("abcd"))
    frame = dd.from_pandas(table, 5)
    spread = galsort.dask.fit(KMeans(4, n_init=3), frame)
    labels = galsort.dask.predict(spread, frame)
    assert isinstance(labels, dd.Series) and list(spread.feature_names_in_) == list("abcd")
    np.testing.assert_array_equal(labels.compute(), KMeans(4, n_init=3).fit_predict(table))


def test_a_workers_error_comes_back(client, blobs):
    blobs[2999, 0] = np.nan
    with pytest.raises(ValueError, match="gaps=True"):
        galsort.dask.fit(KMeans(2, n_init=1), da.from_array(blobs, 1000), client=client, sample_size=10)
