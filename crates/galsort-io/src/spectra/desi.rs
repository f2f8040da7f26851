//! DESI coadds, which hold a row for each target in each of three overlapping arms.

use galsort_astro::Medium;

use super::pixels::{Noise, Pixels};
use crate::Result;
use crate::read::FitsFile;

/// The arms share one grid, to within this many Å.
const SAME_PIXEL: f64 = 1e-3;

/// The arms that the file has.
pub(super) fn arms(fits: &FitsFile) -> impl Iterator<Item = &'static str> {
    ["B", "R", "Z", "BRZ"]
        .into_iter()
        .filter(|arm| fits.named(&[&format!("{arm}_WAVELENGTH")]).is_some())
}

struct Sample {
    wavelength: f64,
    flux: f64,
    /// The inverse variance; zero if the pixel is masked.
    weight: f64,
}

/// One target. Where arms overlap, they are averaged by inverse variance.
pub(super) fn read(fits: &FitsFile, target: usize) -> Result<Pixels> {
    let mut samples = Vec::new();
    for arm in arms(fits) {
        let row = |part: &str, row| {
            let name = format!("{arm}_{part}");
            let lacking = || fits.source.malformed(format!("it lacks the extension {name}"));
            fits.image_row(fits.named(&[&name]).ok_or_else(lacking)?, row)
        };
        let (wavelength, flux, inverse, mask) = (
            row("WAVELENGTH", 0)?,
            row("FLUX", target)?,
            row("IVAR", target)?,
            row("MASK", target)?,
        );
        if [&flux, &inverse, &mask].iter().any(|values| values.len() != wavelength.len()) {
            return Err(fits
                .source
                .malformed(format!("the images of its arm {arm} differ in length")));
        }
        samples.extend((0..wavelength.len()).map(|i| {
            let good = mask[i] == 0.0 && inverse[i] > 0.0 && flux[i].is_finite();
            Sample {
                wavelength: wavelength[i],
                flux: flux[i],
                weight: if good { inverse[i] } else { 0.0 },
            }
        }));
    }
    samples.sort_by(|a, b| a.wavelength.total_cmp(&b.wavelength));
    let (mut pixels, mut weights) =
        (Pixels { medium: Some(Medium::Vacuum), ..Pixels::default() }, Vec::new());
    for same in samples.chunk_by(|a, b| b.wavelength - a.wavelength < SAME_PIXEL) {
        let weight: f64 = same.iter().map(|sample| sample.weight).sum();
        let shares = same
            .iter()
            .filter(|sample| sample.weight > 0.0)
            .map(|sample| sample.weight / weight * sample.flux);
        pixels.wavelength.push(same[0].wavelength);
        pixels.flux.push(if weight > 0.0 { shares.sum() } else { same[0].flux });
        weights.push(weight);
    }
    Ok(Pixels { noise: Some((Noise::InverseVariance, weights)), ..pixels })
}
