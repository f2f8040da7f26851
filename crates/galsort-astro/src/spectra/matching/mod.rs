//! Ranking templates by χ², after Siudek et al. 2018, Appendix D.

mod settings;
mod trial;

use rayon::prelude::*;
use serde::Serialize;

pub use self::settings::{MatchSettings, Weighting};
use self::trial::{Fitter, Trial, band};
use super::resample::within;
use super::smoothing::smoothed;
use super::{Medium, Spectrum, Template};
use crate::error::{Error, require_redshift};

const MIN_PIXELS: usize = 10;

/// One template at one redshift. Without a fit, `pixels` is 0 and the scores are NaN.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Match {
    /// The template's position in the library.
    pub template: usize,
    /// The trial redshift.
    pub redshift: f64,
    /// The factor, never negative, that brings the template to the rest-frame spectrum.
    pub scale: f64,
    /// χ² per degree of freedom. When pixels count equally, their error is taken to be 1% of the rms flux.
    pub reduced_chi_square: f64,
    /// The root-mean-square residual over the root-mean-square flux.
    pub residual: f64,
    /// The number of pixels fitted, which at one redshift are the same for every template.
    pub pixels: usize,
}

/// The smoothed spectrum and its best template on the pixels that were fitted, for drawing.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Overlay {
    /// In the rest frame and a vacuum.
    pub wavelength: Vec<f64>,
    pub flux: Vec<f64>,
    pub model: Vec<f64>,
}

/// The outcome of [`match_templates`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Matches {
    /// Every template at every redshift, best first, and those without a fit last.
    pub ranked: Vec<Match>,
    /// The rest-frame FWHM in Å at which they were compared.
    pub resolution: f64,
    /// Whether the pixels were weighted by their errors.
    pub weighted: bool,
    /// Whether all redshifts were fitted on the same pixels. A wide search leaves too few, and is less reliable.
    pub same_pixels: bool,
    /// The best fit.
    pub best: Overlay,
}

/// Fits every template, with one free scale, to an observed spectrum at each trial redshift.
///
/// The templates are resampled onto the spectrum's own pixels. A trial that has under half the pixels of the best
/// covered one is not fitted, since a scrap of spectrum fits anything.
pub fn match_templates(
    spectrum: &Spectrum,
    redshifts: &[f64],
    templates: &[Template],
    settings: &MatchSettings,
) -> Result<Matches, Error> {
    settings.check()?;
    let weighted = match (settings.weighting, spectrum.variance()) {
        (Weighting::Errors, None) => return Err(Error::NoVariance),
        (Weighting::Uniform, _) | (_, None) => false,
        (weighting, Some(_)) => weighting == Weighting::Errors || spectrum.replicates().is_empty(),
    };
    let observed = spectrum.clone().without_replicates().rest_frame(0.0)?;
    redshifts.iter().try_for_each(|&redshift| require_redshift(redshift))?;
    let range = settings.range.unwrap_or([0.0, f64::INFINITY]);
    let nearest = redshifts.iter().copied().reduce(f64::min).ok_or(Error::NoOverlap)?;
    let sharp = templates
        .iter()
        .map(|one| one.spectrum.clone().rest_frame(0.0))
        .collect::<Result<Vec<_>, _>>()?;
    let resolution = (sharp.iter().chain([&observed.clone().rest_frame(nearest)?]))
        .filter_map(|one| {
            Some(
                one.resolution()
                    .fwhm(one.wavelength()[within(one.wavelength(), range).next_back()?]),
            )
        })
        .fold(settings.resolution, f64::max);
    let smooth = |template: &Spectrum| {
        let flux = smoothed(template, resolution).flux;
        Spectrum::new(template.wavelength().to_vec(), flux, Medium::Vacuum, template.unit())
    };
    let templates = sharp.par_iter().map(smooth).collect::<Result<Vec<_>, _>>()?;
    let mut redshifts = redshifts.to_vec();
    redshifts.sort_by(f64::total_cmp);
    let mut fitter = Fitter {
        observed,
        templates,
        range,
        resolution,
        weighted,
        redshifts: [nearest, redshifts[redshifts.len() - 1]],
        limits: 0..usize::MAX,
    };
    let same_pixels = fitter.limit_to_common_pixels();

    let fits = |redshifts: &[f64]| -> Vec<Match> {
        let smoothed = fitter.smoothed(redshifts[0]);
        redshifts.par_iter().flat_map_iter(|&z| fitter.trial(&smoothed, z).fits(z)).collect()
    };
    let mut ranked: Vec<Match> =
        redshifts.par_chunk_by(|a, b| band(*a) == band(*b)).flat_map_iter(fits).collect();
    let needed = ranked.iter().map(|fit| fit.pixels.div_ceil(2)).fold(MIN_PIXELS, usize::max);
    for fit in
        ranked.iter_mut().filter(|fit| fit.pixels < needed || !fit.reduced_chi_square.is_finite())
    {
        *fit = Match::unfitted(fit.template, fit.redshift);
    }
    ranked.sort_by(|a, b| {
        a.reduced_chi_square
            .total_cmp(&b.reduced_chi_square)
            .then(a.redshift.total_cmp(&b.redshift))
    });
    let best = ranked.first().filter(|best| best.pixels > 0).ok_or(Error::NoOverlap)?;
    let Trial { pixels, flux, models, .. } =
        fitter.trial(&fitter.smoothed(best.redshift), best.redshift);
    let wavelength =
        pixels.iter().map(|&i| fitter.observed.wavelength()[i] / (1.0 + best.redshift)).collect();
    let model = models[best.template].iter().flatten().map(|value| best.scale * value).collect();
    Ok(Matches {
        ranked,
        resolution,
        weighted,
        same_pixels,
        best: Overlay { wavelength, flux, model },
    })
}

impl Match {
    fn unfitted(template: usize, redshift: f64) -> Self {
        Self {
            template,
            redshift,
            scale: f64::NAN,
            reduced_chi_square: f64::NAN,
            residual: f64::NAN,
            pixels: 0,
        }
    }
}
