//! The one type that every reader gives and every method takes.

use serde::Serialize;

use super::wavelength::{Medium, edges, rising};
use crate::LIGHT_KM_S;
use crate::error::{Error, require, require_length, require_redshift};

/// What a flux of 1 means.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FluxUnit {
    /// This many erg/s/cm²/Å.
    PerWavelength(f64),
    /// This many erg/s/cm²/Hz.
    PerFrequency(f64),
    /// A density per Å of unknown scale.
    Relative,
    /// Detector counts in a pixel. The continuum has the instrument's shape as well as the galaxy's.
    Counts,
}

impl FluxUnit {
    /// 10⁻¹⁷ erg/s/cm²/Å, the unit of every calibrated result.
    pub const STANDARD: Self = Self::PerWavelength(1e-17);
}

/// The width of an unresolved line.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    /// A constant full width at half maximum, in Å.
    Fwhm(f64),
    /// A constant ratio of wavelength to that width.
    Power(f64),
}

impl Resolution {
    /// The full width at half maximum at a wavelength.
    pub fn fwhm(self, wavelength: f64) -> f64 {
        match self {
            Self::Fwhm(width) => width,
            Self::Power(power) => wavelength / power,
        }
    }
}

/// Fluxes on a rising wavelength axis, with a mask and perhaps errors.
///
/// The `with_` and `masked` methods take pixels in the order that [`new`](Self::new) was given.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrum {
    wavelength: Vec<f64>,
    flux: Vec<f64>,
    good: Vec<bool>,
    variance: Option<Vec<f64>>,
    replicates: Vec<Vec<f64>>,
    medium: Medium,
    unit: FluxUnit,
    resolution: Option<Resolution>,
    reversed: bool,
}

impl Spectrum {
    /// A spectrum from pixel centres in Å, rising or falling. Pixels whose flux is not finite are masked.
    pub fn new(
        mut wavelength: Vec<f64>,
        mut flux: Vec<f64>,
        medium: Medium,
        unit: FluxUnit,
    ) -> Result<Self, Error> {
        require_length("flux", wavelength.len(), flux.len())?;
        let reversed = !rising(&wavelength)?;
        if reversed {
            wavelength.reverse();
            flux.reverse();
        }
        let good = flux.iter().map(|value| value.is_finite()).collect();
        let (variance, replicates, resolution) = (None, Vec::new(), None);
        Ok(Self {
            wavelength,
            flux,
            good,
            variance,
            replicates,
            medium,
            unit,
            resolution,
            reversed,
        })
    }

    /// Adds variances, and masks the pixels where they are not positive and finite.
    ///
    /// If none is, the spectrum simply has no errors: surveys fill the column with zeros to say so.
    pub fn with_variance(mut self, variance: Vec<f64>) -> Result<Self, Error> {
        let variance = self.aligned("variance", variance)?;
        let usable = |value: &f64| *value > 0.0 && value.is_finite();
        if variance.iter().any(|&value| value > 0.0) {
            self.good.iter_mut().zip(&variance).for_each(|(good, value)| *good &= usable(value));
            self.variance = Some(variance);
        }
        Ok(self)
    }

    /// Adds 1σ errors, like [`with_variance`](Self::with_variance). A negative one masks its pixel.
    pub fn with_sigma(self, sigma: Vec<f64>) -> Result<Self, Error> {
        self.with_variance(sigma.into_iter().map(|sigma| sigma * sigma.abs()).collect())
    }

    /// Adds inverse variances. A zero masks its pixel.
    pub fn with_inverse_variance(self, inverse: Vec<f64>) -> Result<Self, Error> {
        self.with_variance(inverse.into_iter().map(f64::recip).collect())
    }

    /// Adds bootstrap copies of the flux, whose scatter becomes the variance (NaN where they are missing).
    ///
    /// Unlike variances, they know how the errors of different pixels move together.
    pub fn with_replicates(mut self, replicates: Vec<Vec<f64>>) -> Result<Self, Error> {
        let aligned =
            replicates.into_iter().map(|replicate| self.aligned("bootstrap replicate", replicate));
        self.replicates = aligned.collect::<Result<_, _>>()?;
        if !self.replicates.is_empty() {
            let at = |pixel: usize| {
                scatter(self.replicates.iter().map(|replicate| replicate[pixel])).powi(2)
            };
            self.variance = Some((0..self.flux.len()).map(at).collect());
        }
        Ok(self)
    }

    /// Masks the pixels that are `bad`.
    pub fn masked(mut self, bad: Vec<bool>) -> Result<Self, Error> {
        let bad = self.aligned("mask", bad)?;
        self.good.iter_mut().zip(bad).for_each(|(good, bad)| *good &= !bad);
        Ok(self)
    }

    /// Records the instrument's resolution.
    pub fn with_resolution(self, resolution: Resolution) -> Result<Self, Error> {
        let (Resolution::Fwhm(value) | Resolution::Power(value)) = resolution;
        require("the resolution", value, value > 0.0, "positive")?;
        Ok(Self { resolution: Some(resolution), ..self })
    }

    /// Frees the bootstrap replicates, which are most of a stack's size. The variance stays.
    pub fn without_replicates(self) -> Self {
        Self { replicates: Vec::new(), ..self }
    }

    fn aligned<T>(&self, what: &'static str, mut values: Vec<T>) -> Result<Vec<T>, Error> {
        require_length(what, self.flux.len(), values.len())?;
        if self.reversed {
            values.reverse();
        }
        Ok(values)
    }

    /// The pixel centres in Å, rising.
    pub fn wavelength(&self) -> &[f64] {
        &self.wavelength
    }

    /// The flux of every pixel, masked or not.
    pub fn flux(&self) -> &[f64] {
        &self.flux
    }

    /// Which pixels are not masked.
    pub fn good(&self) -> &[bool] {
        &self.good
    }

    /// The variance of every pixel, if the spectrum has errors.
    pub fn variance(&self) -> Option<&[f64]> {
        self.variance.as_deref()
    }

    /// Bootstrap copies of the flux. Only a stack has any.
    pub fn replicates(&self) -> &[Vec<f64>] {
        &self.replicates
    }

    /// Air or vacuum.
    pub fn medium(&self) -> Medium {
        self.medium
    }

    /// The unit of the flux.
    pub fn unit(&self) -> FluxUnit {
        self.unit
    }

    /// The recorded resolution, or else two pixels of average size.
    pub fn resolution(&self) -> Resolution {
        let last = self.wavelength.len() - 1;
        self.resolution.unwrap_or(Resolution::Fwhm(
            2.0 * (self.wavelength[last] - self.wavelength[0]) / last as f64,
        ))
    }

    /// The spectrum as emitted: vacuum wavelengths divided by 1 + z, and a density per Å with the same integral.
    ///
    /// Its unit is [`FluxUnit::STANDARD`] if this one is calibrated, and otherwise [`FluxUnit::Relative`].
    pub fn rest_frame(mut self, redshift: f64) -> Result<Self, Error> {
        require_redshift(redshift)?;
        let (stretch, medium) = (1.0 + redshift, self.medium);
        self.make_density(stretch);
        self.wavelength
            .iter_mut()
            .for_each(|centre| *centre = medium.convert(*centre, Medium::Vacuum) / stretch);
        self.medium = Medium::Vacuum;
        if let Some(Resolution::Fwhm(width)) = &mut self.resolution {
            *width /= stretch;
        }
        Ok(self)
    }

    /// Converts to a density per Å, times `scale`.
    pub(super) fn make_density(&mut self, scale: f64) {
        let pixels = self.flux.len();
        let (factors, unit): (Vec<f64>, _) = match self.unit {
            FluxUnit::PerWavelength(size) => {
                (vec![scale * (size / 1e-17); pixels], FluxUnit::STANDARD)
            }
            FluxUnit::PerFrequency(size) => {
                let per_angstrom =
                    |centre: &f64| scale * (size / 1e-17) * LIGHT_KM_S * 1e13 / centre.powi(2);
                (self.wavelength.iter().map(per_angstrom).collect(), FluxUnit::STANDARD)
            }
            FluxUnit::Relative => (vec![scale; pixels], FluxUnit::Relative),
            FluxUnit::Counts => {
                let per_angstrom = |pixel: &[f64]| scale / (pixel[1] - pixel[0]);
                (edges(&self.wavelength).windows(2).map(per_angstrom).collect(), FluxUnit::Relative)
            }
        };
        for flux in self.replicates.iter_mut().chain([&mut self.flux]) {
            flux.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
        }
        if let Some(variance) = &mut self.variance {
            variance.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor * factor);
        }
        self.unit = unit;
    }
}

/// The standard deviation of the finite values; NaN unless there are two.
pub(super) fn scatter(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    if values.len() < 2 { f64::NAN } else { (squares / (count - 1.0)).sqrt() }
}
