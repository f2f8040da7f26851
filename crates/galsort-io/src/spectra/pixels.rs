//! What a reader found, and the rules common to all layouts that make it a spectrum.

use galsort_astro::{Medium, Resolution, Spectrum};

use super::units;
use crate::Result;
use crate::read::Source;

/// Larger fluxes are sentinels: 2dFGRS writes -2.5e30.
const LARGEST_FLUX: f64 = 1e29;

/// How a file states its errors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Noise {
    Sigma,
    Variance,
    InverseVariance,
}

impl Noise {
    /// The names, in lower case, of the columns and extensions that hold each.
    pub(super) const NAMES: [(Self, &[&str]); 3] = [
        (Self::InverseVariance, &["ivar", "invvar", "inverse_variance", "flux_ivar"]),
        (Self::Variance, &["var", "variance", "stat", "flux_var"]),
        (
            Self::Sigma,
            &[
                "error",
                "err",
                "errs",
                "sigma",
                "noise",
                "uncertainty",
                "flux_error",
                "flux_err",
                "fluxerr",
                "e_flux",
                "err_reduced",
            ],
        ),
    ];
}

pub(super) const MASK_NAMES: &[&str] = &["mask", "dq", "qual"];

#[derive(Default)]
pub(super) struct Pixels {
    pub wavelength: Vec<f64>,
    /// Å if it is not stated.
    pub wavelength_unit: Option<String>,
    /// Air if it is not stated, as is usual from the ground.
    pub medium: Option<Medium>,
    pub flux: Vec<f64>,
    pub flux_unit: String,
    pub noise: Option<(Noise, Vec<f64>)>,
    /// Zero where a pixel is good.
    pub mask: Option<Vec<f64>>,
    pub replicates: Vec<Vec<f64>>,
    pub resolution: Option<Resolution>,
}

/// Wavelengths in Å.
pub(super) fn in_angstroms(
    source: &Source,
    mut wavelength: Vec<f64>,
    unit: Option<&str>,
) -> Result<Vec<f64>> {
    match unit.filter(|unit| !unit.is_empty()) {
        Some(unit) => {
            let unknown = || {
                source
                    .malformed(format!("its wavelength unit {unit:?} is not Angstrom, nm, um or m"))
            };
            let size = units::length(unit).ok_or_else(unknown)?;
            wavelength.iter_mut().for_each(|value| *value *= size);
        }
        None if wavelength.len() > 1 && wavelength.iter().all(|&value| value < 1200.0) => {
            return Err(source.malformed(
                "its wavelengths have no unit and are too small to be in Å; convert them to Å",
            ));
        }
        None => {}
    }
    Ok(wavelength)
}

impl Pixels {
    pub(super) fn into_spectrum(mut self, source: &Source) -> Result<Spectrum> {
        self.wavelength = in_angstroms(source, self.wavelength, self.wavelength_unit.as_deref())?;
        let unknown = format_args!(
            "its flux unit {:?} is not a flux density that galsort knows",
            self.flux_unit
        );
        let unit = units::flux(&self.flux_unit).ok_or_else(|| source.malformed(unknown))?;
        let build = || {
            let mut spectrum = Spectrum::new(
                self.wavelength,
                self.flux.clone(),
                self.medium.unwrap_or(Medium::Air),
                unit,
            )?;
            spectrum = match self.noise {
                _ if !self.replicates.is_empty() => spectrum.with_replicates(self.replicates)?,
                Some((Noise::Sigma, sigma)) => spectrum.with_sigma(sigma)?,
                Some((Noise::Variance, variance)) => spectrum.with_variance(variance)?,
                Some((Noise::InverseVariance, inverse)) => {
                    spectrum.with_inverse_variance(inverse)?
                }
                None => spectrum,
            };
            if let Some(mask) = self.mask {
                spectrum = spectrum.masked(mask.iter().map(|&flags| flags != 0.0).collect())?;
            }
            // A file without errors has no other way to mark its gaps than with zeros.
            let zero_is_gap = spectrum.variance().is_none();
            let is_gap = |flux: &f64| flux.abs() > LARGEST_FLUX || (zero_is_gap && *flux == 0.0);
            spectrum = spectrum.masked(self.flux.iter().map(is_gap).collect())?;
            match self.resolution {
                Some(resolution) => spectrum.with_resolution(resolution),
                None => Ok(spectrum),
            }
        };
        build().map_err(|error| source.malformed(error))
    }
}
