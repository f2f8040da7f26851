use galsort_astro::{Error, Grid, PcaSettings, SpectralPca, sdss_composites};

use crate::support::{assert_close, normals, on_threads};

fn settings() -> PcaSettings {
    PcaSettings { grid: Grid { range: [3700.0, 5500.0], step: 10.0 }, ..PcaSettings::default() }
}

fn composite(number: usize) -> Vec<f64> {
    settings().prepare(sdss_composites().swap_remove(number).spectrum, 0.0).unwrap()
}

/// Spectra that span exactly three dimensions, at many brightnesses.
fn mixtures(count: usize) -> Vec<Vec<f64>> {
    let (parts, mut normal) = ([0, 4, 5].map(composite), normals(3));
    let mut mix = || {
        let amounts = [(); 3].map(|()| normal().exp());
        (0..parts[0].len()).map(|i| (0..3).map(|k| amounts[k] * parts[k][i]).sum()).collect()
    };
    (0..count).map(|_| mix()).collect()
}

fn fit(spectra: &[Vec<f64>]) -> Result<SpectralPca, Error> {
    SpectralPca::fit(spectra, &settings(), &galsort_math::Silent)
}

#[test]
fn without_gaps_it_is_the_singular_value_decomposition() {
    let mut normal = normals(1);
    let spectra: Vec<Vec<f64>> =
        mixtures(50).iter().map(|one| one.iter().map(|f| f + 0.05 * normal()).collect()).collect();
    let length = |j: usize| spectra[j].iter().map(|f| f * f).sum::<f64>().sqrt();
    let svd = faer::Mat::from_fn(181, 50, |i, j| spectra[j][i] / length(j)).thin_svd().unwrap();
    let pca = fit(&spectra).unwrap();
    for k in 0..3 {
        assert_close(pca.shares[k] / (svd.S()[k].powi(2) / 50.0), 1.0, 1e-6);
        assert_close(
            pca.eigenspectra[k]
                .iter()
                .zip(svd.U().col(k).iter())
                .map(|(a, b)| a * b)
                .sum::<f64>()
                .abs(),
            1.0,
            1e-9,
        );
    }
}

#[test]
fn gaps_do_not_move_the_angles() {
    let whole = mixtures(300);
    let mut gappy = whole.clone();
    for (j, flux) in gappy.iter_mut().enumerate() {
        flux[(j * 37) % 181..].iter_mut().take(40).for_each(|value| *value = f64::NAN);
    }
    let (expected, found) = (fit(&whole).unwrap(), on_threads(1, || fit(&gappy)).unwrap());
    assert!(found.converged);
    assert_eq!(found, on_threads(3, || fit(&gappy)).unwrap());
    for (whole, gappy) in whole.iter().zip(&gappy) {
        let (expected, found) = (expected.project(whole).unwrap(), found.project(gappy).unwrap());
        assert_close(found.theta, expected.theta, 1e-5);
        assert_close(found.phi, expected.phi, 1e-5);
    }
}

#[test]
fn phi_runs_from_early_to_late_types() {
    let pca = fit(&mixtures(100)).unwrap();
    let phi = [0, 1, 2, 3, 4].map(|number| pca.project(&composite(number)).unwrap().phi);
    assert!(phi[0] < 0.0 && phi.is_sorted(), "{phi:?}");
}

#[test]
fn too_few_or_identical_spectra_are_refused() {
    assert!(matches!(fit(&mixtures(2)), Err(Error::TooFewSpectra { .. })));
    assert_eq!(fit(&vec![composite(0); 5]), Err(Error::Degenerate { components: 3 }));
}
