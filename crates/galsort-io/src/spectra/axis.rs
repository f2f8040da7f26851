//! The wavelength axis of an image (Greisen et al. 2006, and IRAF's conventions).

use galsort_astro::Medium;

use crate::Result;
use crate::read::{Hdu, Source};

/// The wavelength of each of the first `length` pixels, in the header's unit.
pub(super) fn wavelengths(source: &Source, hdu: &Hdu, length: usize) -> Result<Vec<f64>> {
    let scaled = hdu.real("CDELT1").map(|step| step * hdu.real("PC1_1").unwrap_or(1.0));
    let (Some(start), Some(step)) = (hdu.real("CRVAL1"), hdu.real("CD1_1").or(scaled)) else {
        return Err(
            source.malformed("its image has no wavelength axis: CRVAL1, and CD1_1 or CDELT1")
        );
    };
    // Those who leave CRPIX1 out mean the first pixel, although the standard says 0.
    let reference = hdu.real("CRPIX1").unwrap_or(1.0);
    let offsets = (1..=length).map(|pixel| (pixel as f64 - reference) * step);
    let kind = hdu.text("CTYPE1").unwrap_or_default().to_uppercase();
    match (kind.as_str(), hdu.integer("DC-FLAG").unwrap_or(0)) {
        ("WAVE-LOG" | "AWAV-LOG", 0) => Ok(offsets.map(|offset| start * (offset / start).exp()).collect()),
        ("" | "LINEAR" | "LAMBDA" | "WAVELENGTH" | "WAVE" | "AWAV" | "ANGSTROM" | "WAVE-WAV", 0) => {
            Ok(offsets.map(|offset| start + offset).collect())
        }
        ("" | "LINEAR" | "LAMBDA" | "WAVELENGTH" | "WAVE" | "AWAV" | "WAVE-LOG" | "LOG10", 1) => {
            Ok(offsets.map(|offset| power_of_ten(start + offset)).collect())
        }
        (_, flag) => Err(source.malformed(format!(
            "its axis (CTYPE1 {kind:?}, DC-FLAG {flag}) is not linear or logarithmic in wavelength; save the spectrum as a table"
        ))),
    }
}

pub(super) fn power_of_ten(exponent: f64) -> f64 {
    (exponent * std::f64::consts::LN_10).exp()
}

/// The axis's unit, from CUNIT1 or from IRAF's WAT1_001.
pub(super) fn unit(hdu: &Hdu) -> Option<&str> {
    hdu.text("CUNIT1")
        .or_else(|| hdu.text("WAT1_001")?.split(' ').find_map(|word| word.strip_prefix("units=")))
}

/// Air or vacuum, if the header says.
pub(super) fn medium(hdu: &Hdu) -> Option<Medium> {
    let by_type = match hdu.text("CTYPE1").and_then(|kind| kind.split('-').next()) {
        Some("WAVE") => Some(Medium::Vacuum),
        Some("AWAV") => Some(Medium::Air),
        _ => None,
    };
    hdu.logical("VACUUM")
        .map(|vacuum| if vacuum { Medium::Vacuum } else { Medium::Air })
        .or(by_type)
}
