//! Template spectra.

use super::{FluxUnit, Medium, Resolution, Spectrum};
use crate::embedded;

/// A named spectrum in its rest frame.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub struct Template {
    pub name: String,
    pub spectrum: Spectrum,
}

/// Six composite galaxy spectra from SDSS DR2: five from early to late type over 3500-9000 Å, and a luminous red
/// galaxy over 3000-6800 Å. Each name ends in the survey's own number for it.
pub fn sdss_composites() -> Vec<Template> {
    const NAMES: [&str; 6] = [
        "early type (SDSS 23)",
        "early spiral (SDSS 24)",
        "spiral (SDSS 25)",
        "late spiral (SDSS 26)",
        "late type (SDSS 27)",
        "luminous red (SDSS 28)",
    ];
    let numbers = embedded::sdss_composites();
    let mut rest = numbers.as_slice();
    let template = |name: &str| {
        let (pixels, log_first) = (rest[0] as usize, rest[1]);
        let flux;
        (flux, rest) = rest[2..].split_at(pixels);
        let wavelength = (0..pixels).map(|i| 10_f64.powf(log_first + 1e-4 * i as f64)).collect();
        let spectrum = Spectrum::new(wavelength, flux.to_vec(), Medium::Vacuum, FluxUnit::Relative)
            .and_then(|spectrum| spectrum.with_resolution(Resolution::Power(1800.0)))
            .expect("the embedded spectra are valid");
        Template { name: name.into(), spectrum }
    };
    NAMES.map(template).into()
}
