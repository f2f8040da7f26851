//! Spectra that are rows of a FITS image.

use std::path::{Path, PathBuf};

use super::pixels::{MASK_NAMES, Noise, Pixels};
use super::{Survey, axis};
use crate::Result;
use crate::read::{FitsFile, Hdu, Source};

/// The noise file that VVDS keeps beside a spectrum.
pub(super) fn noise_file(spectrum: &Path) -> Option<PathBuf> {
    let (start, end) = spectrum.file_name()?.to_str()?.rsplit_once("_atm_clean.")?;
    Some(spectrum.with_file_name(format!("{start}_noise.{end}"))).filter(|path| path.is_file())
}

pub(super) fn read(fits: &FitsFile, hdu: &Hdu, survey: Survey, row: usize) -> Result<Pixels> {
    let flux = fits.image_row(hdu, row)?;
    let wavelength = axis::wavelengths(&fits.source, hdu, flux.len())?;
    let extension = |names| fits.named(names).filter(|other| other.image_shape().is_some());
    let noise = match (survey, noise_file(&fits.source.path)) {
        (Survey::SdssSpSpec, _) => Some((Noise::Sigma, fits.image_row(hdu, 2)?)),
        (Survey::Gama, _) => Some((Noise::Sigma, fits.image_row(hdu, 1)?)),
        (Survey::TwoDf, _) => Some((Noise::Variance, fits.image_row(hdu, 1)?)),
        (Survey::Vvds, Some(path)) => {
            let other = FitsFile::open(Source::open(&path)?)?;
            other
                .hdus
                .first()
                .map(|hdu| other.image_row(hdu, row))
                .transpose()?
                .map(|sigma| (Noise::Sigma, sigma))
        }
        _ => {
            match Noise::NAMES.into_iter().find_map(|(kind, names)| Some((kind, extension(names)?)))
            {
                Some((kind, other)) => Some((kind, fits.image_row(other, row)?)),
                None => None,
            }
        }
    };
    Ok(Pixels {
        wavelength,
        wavelength_unit: axis::unit(hdu).map(str::to_owned),
        medium: axis::medium(hdu),
        flux,
        flux_unit: hdu.text("BUNIT").unwrap_or_default().to_owned(),
        noise,
        mask: extension(MASK_NAMES).map(|other| fits.image_row(other, row)).transpose()?,
        ..Pixels::default()
    })
}
