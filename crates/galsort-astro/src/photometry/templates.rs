//! The five templates of Blanton & Roweis 2007, seen through filters.
//!
//! They are sampled evenly in ln λ, so a redshift is a shift by some number of pixels.

use std::sync::LazyLock;

use super::Filter;
use crate::{Error, embedded};

pub(super) const COUNT: usize = 5;
/// One number for each template.
pub(super) type Mix = [f64; COUNT];

pub(super) fn dot(a: &Mix, b: &Mix) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each quantity is for one solar mass of stars formed.
pub(super) struct Templates {
    pub(super) surviving_mass: Mix,
    pub(super) formed_in_300_myr: Mix,
    /// The pixel size in ln λ.
    pub(super) step: f64,
    first_wavelength: f64,
    /// f_ν at 10 pc, in units of the AB zero point.
    maggies: Vec<Mix>,
}

pub(super) static TEMPLATES: LazyLock<Templates> = LazyLock::new(|| {
    let numbers = embedded::kcorrect();
    let (rows, axis) = numbers.as_chunks::<COUNT>();
    Templates {
        surviving_mass: rows[0],
        formed_in_300_myr: rows[1],
        maggies: rows[2..].to_vec(),
        first_wavelength: axis[0],
        step: axis[1],
    }
});

/// A filter on the templates' pixels.
pub(super) struct Passband {
    first: usize,
    /// Sums to 1. An AB flux is the mean of f_ν over ln λ, weighted by the response to photons.
    weights: Vec<f64>,
}

impl Passband {
    pub(super) fn new(filter: &Filter) -> Result<Self, Error> {
        let Templates { step, first_wavelength, ref maggies, .. } = *TEMPLATES;
        let [first, last] =
            filter.range().map(|wavelength| (wavelength / first_wavelength).ln() / step);
        let response =
            |pixel: usize| filter.response(first_wavelength * (pixel as f64 * step).exp());
        let mut weights: Vec<f64> =
            (first as usize..=(last as usize).min(maggies.len() - 1)).map(response).collect();
        let total: f64 = weights.iter().sum();
        if first < 0.0 || last >= maggies.len() as f64 || total <= 0.0 {
            return Err(Error::FilterCurve { name: filter.name().into() });
        }
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self { first: first as usize, weights })
    }

    /// The mean of ln λ over the band (Schneider et al. 1983), in pixels.
    pub(super) fn centre(&self) -> f64 {
        self.weights.iter().enumerate().map(|(i, weight)| weight * (self.first + i) as f64).sum()
    }

    /// Each template's flux when it is redshifted by `shift` pixels. There is no light below 600 Å.
    pub(super) fn project(&self, shift: usize) -> Mix {
        let weights = self.weights.iter().skip(shift.saturating_sub(self.first));
        let mut sums = [0.0; COUNT];
        for (weight, pixel) in weights.zip(&TEMPLATES.maggies[self.first.saturating_sub(shift)..]) {
            for (sum, flux) in sums.iter_mut().zip(pixel) {
                *sum += weight * flux;
            }
        }
        let stretch = (shift as f64 * TEMPLATES.step).exp();
        sums.map(|sum| sum * stretch)
    }
}
