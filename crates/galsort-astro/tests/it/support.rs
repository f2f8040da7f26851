use galsort_astro::{FluxUnit, Medium, Spectrum};
pub(crate) use galsort_testkit::{on_threads, seeded as cases};
use rand_distr::{Distribution, StandardNormal};

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}

pub(crate) fn axis(first: f64, last: f64, step: f64) -> Vec<f64> {
    (0..=((last - first) / step) as usize).map(|i| first + step * i as f64).collect()
}

pub(crate) fn spectrum(axis: &[f64], mut flux: impl FnMut(f64) -> f64) -> Spectrum {
    Spectrum::new(
        axis.to_vec(),
        axis.iter().map(|&w| flux(w)).collect(),
        Medium::Vacuum,
        FluxUnit::STANDARD,
    )
    .unwrap()
}

/// A Gaussian of unit area.
pub(crate) fn line(wavelength: f64, centre: f64, sigma: f64) -> f64 {
    (-0.5 * ((wavelength - centre) / sigma).powi(2)).exp() / (sigma * std::f64::consts::TAU.sqrt())
}

pub(crate) fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut random = galsort_math::stream(seed, 0);
    move || StandardNormal.sample(&mut random)
}

/// The spectrum with noise of its own variance added.
pub(crate) fn noisy(clean: &Spectrum, normal: &mut impl FnMut() -> f64) -> Spectrum {
    let variance = clean.variance().unwrap();
    let flux = clean
        .flux()
        .iter()
        .zip(variance)
        .map(|(flux, variance)| flux + variance.sqrt() * normal())
        .collect();
    let spectrum =
        Spectrum::new(clean.wavelength().to_vec(), flux, clean.medium(), clean.unit()).unwrap();
    spectrum.with_variance(variance.to_vec()).unwrap().with_resolution(clean.resolution()).unwrap()
}

pub(crate) fn deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
        .sqrt()
}
