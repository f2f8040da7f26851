import numpy as np
import pandas as pd
import pytest
from astropy.cosmology import FlatLambdaCDM
from astropy.table import Table
from sklearn import metrics

from galsort import KMeans, astro, select


def test_measures_agree_with_scikit_learn(blobs):
    labels, names = KMeans(3).fit_predict(blobs), np.array(list("wxyz"))[np.arange(len(blobs)) % 4]
    assert select.silhouette(blobs, labels) == pytest.approx((metrics.silhouette_score(blobs, labels), 0), abs=1e-6)
    assert select.agreement(labels, names)["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(labels, names))


def test_sweeps_find_separated_blobs():
    x = 12 * np.eye(3)[np.arange(900) % 3] + np.random.default_rng(0).normal(size=(900, 3))
    kmeans, fem = select.sweep_kmeans(x, range(2, 6), n_init=10), select.sweep_fisher_em(x, range(2, 6), ["AB", "DBk"])
    assert kmeans.best.n_clusters == fem.best.n_components == 3 and fem.choice["margin_over_null"] > 0
    assert len(fem.trials) == 8 and kmeans.trials[1]["silhouette"] > 0.8
    np.testing.assert_array_equal(kmeans.best.predict(x), KMeans(3, n_init=10).fit_predict(x))
    assert select.separated_groups(x, fem.best.predict(x) + 10) == [[10], [11], [12]]


def test_cosmology_and_cuts_take_arrays():
    z = np.array([[0.1, 0.5], [1.0, 3.0]])
    np.testing.assert_allclose(
        astro.Cosmology(67, 0.31).luminosity_distance(z),
        FlatLambdaCDM(67, 0.31).luminosity_distance(z).value,
        rtol=1e-6,
    )
    assert astro.vacuum_to_air(astro.air_to_vacuum(5000.0)) == pytest.approx(5000.0) != astro.air_to_vacuum(5000.0)
    classes = astro.cut("uvj-williams09", 1.2, [1.9, 1.0, np.nan], redshift=0.7)
    assert classes[0] == "quiescent" and classes[1] not in ("quiescent", None) and classes[2] is None


def test_a_simulated_break_is_measured_from_arrays_and_from_a_file(command):
    wavelength = np.arange(3900.0, 6000.0)
    flux = np.where(wavelength / 1.1 < 3975, 1.0, 1.5) / wavelength**2
    assert astro.Spectrum(wavelength, flux, redshift=0.1).measure()["d4000n"][0] == pytest.approx(1.5, rel=1e-4)
    Table({"wavelength": wavelength, "flux": flux}).write("s.fits")
    np.testing.assert_array_equal(astro.Spectrum.read("s.fits").flux, flux)
    assert astro.run_step("measure", "s.fits", "m.csv", {"spectra": {"redshift": "0.1"}}) == (1, 1)
    assert pd.read_csv("m.csv").d4000n[0] == pytest.approx(1.5, rel=1e-3)
