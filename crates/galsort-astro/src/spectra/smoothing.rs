//! Lowering a spectrum's resolution.

use super::Spectrum;
use super::resample::within;
use super::wavelength::edges;

const FWHM_PER_SIGMA: f64 = 2.354_820_045_030_949;

/// A blurred spectrum, on its own pixels.
pub(super) struct Smoothed {
    pub flux: Vec<f64>,
    /// NaN if the spectrum has no errors.
    pub variance: Vec<f64>,
    pub edges: Vec<f64>,
}

/// Blurs a spectrum with a Gaussian, to a resolution of `fwhm`.
///
/// Masked pixels are NaN. So are those near an end or a wide gap, whose blurred flux depends on light that was not seen.
pub(super) fn smoothed(spectrum: &Spectrum, fwhm: f64) -> Smoothed {
    let (axis, flux, good, native) =
        (spectrum.wavelength(), spectrum.flux(), spectrum.good(), spectrum.resolution());
    let edges = edges(axis);
    let smooth = |i: usize| {
        let sharpest = native.fwhm(axis[i]);
        let sigma = (fwhm.powi(2) - sharpest.powi(2)).max(1e-12).sqrt() / FWHM_PER_SIGMA;
        let reach = |sigmas: f64| [axis[i] - sigmas * sigma, axis[i] + sigmas * sigma];
        let ([low, high], mut gap) = (reach(2.5), 0.0);
        if !good[i] || low < edges[0] || high > edges[axis.len()] {
            return (f64::NAN, f64::NAN);
        }
        let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for j in within(axis, reach(4.0)) {
            let width = edges[j + 1] - edges[j];
            gap = if good[j] { 0.0 } else { gap + width };
            if gap > sharpest {
                return (f64::NAN, f64::NAN);
            }
            if good[j] {
                let weight = width * (-0.5 * ((axis[j] - axis[i]) / sigma).powi(2)).exp();
                total += weight;
                sum += weight * flux[j];
                squares +=
                    weight * weight * spectrum.variance().map_or(f64::NAN, |variance| variance[j]);
            }
        }
        (sum / total, squares / (total * total))
    };
    let (flux, variance) = (0..axis.len()).map(smooth).unzip();
    Smoothed { flux, variance, edges }
}
