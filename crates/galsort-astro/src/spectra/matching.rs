//! Ranking templates by χ², after Siudek et al. 2018, Appendix D.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::resample::{WHOLE, within};
use super::wavelength::edges;
use super::{Medium, Spectrum, Template};
use crate::error::{Error, require, require_range};

const FWHM_PER_SIGMA: f64 = 2.354_820_045_030_949;
const MIN_PIXELS: usize = 10;

/// How the pixels count in χ².
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weighting {
    /// By their errors if these are noise. A stack's are the spread of its galaxies, so its pixels count equally.
    #[default]
    Auto,
    /// By their inverse variance.
    Errors,
    /// Equally.
    Uniform,
}

/// Settings of [`match_templates`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MatchSettings {
    /// The rest-frame range to fit; by default, all that the spectrum and the templates share.
    pub range: Option<[f64; 2]>,
    /// Both sides are smoothed to this rest-frame FWHM in Å, or to that of the bluntest if it is larger.
    pub resolution: f64,
    /// How the pixels count.
    pub weighting: Weighting,
}

impl Default for MatchSettings {
    fn default() -> Self {
        Self { range: None, resolution: 14.0, weighting: Weighting::Auto }
    }
}

impl MatchSettings {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        require(
            "the resolution",
            self.resolution,
            (0.0..=1000.0).contains(&self.resolution),
            "from 0 to 1000 Å",
        )?;
        self.range.map_or(Ok(()), require_range)
    }
}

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
    let spectrum = spectrum.clone().without_replicates();
    let range = settings.range.unwrap_or([0.0, f64::INFINITY]);
    let nearest = redshifts.iter().copied().reduce(f64::min).ok_or(Error::NoOverlap)?;
    let sharp = templates
        .iter()
        .map(|one| one.spectrum.clone().rest_frame(0.0))
        .collect::<Result<Vec<_>, _>>()?;
    let resolution = (sharp.iter().chain([&spectrum.clone().rest_frame(nearest)?]))
        .filter_map(|one| {
            Some(
                one.resolution()
                    .fwhm(one.wavelength()[within(one.wavelength(), range).next_back()?]),
            )
        })
        .fold(settings.resolution, f64::max);
    let smooth = |template: &Spectrum| {
        let (flux, _) = smoothed(template, 0..template.flux().len(), resolution);
        Spectrum::new(template.wavelength().to_vec(), flux, Medium::Vacuum, template.unit())
    };
    let templates = sharp.par_iter().map(smooth).collect::<Result<Vec<_>, _>>()?;
    let trial = |redshift| {
        Trial::new(spectrum.clone().rest_frame(redshift), &templates, range, resolution, weighted)
    };

    let fits = |&redshift: &f64| trial(redshift).map(|trial| trial.fits(redshift));
    let mut ranked = redshifts.par_iter().map(fits).collect::<Result<Vec<_>, _>>()?.concat();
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
    let Trial { wavelength, flux, models, .. } = trial(best.redshift)?;
    let model = models[best.template].iter().flatten().map(|value| best.scale * value).collect();
    Ok(Matches { ranked, resolution, weighted, best: Overlay { wavelength, flux, model } })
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

/// The spectrum and the templates at one redshift, on the pixels that are good in all of them.
#[derive(Default)]
struct Trial {
    wavelength: Vec<f64>,
    flux: Vec<f64>,
    weights: Vec<f64>,
    /// `None` for a template so short that it would take most of the pixels away from the others.
    models: Vec<Option<Vec<f64>>>,
}

impl Trial {
    fn new(
        rest: Result<Spectrum, Error>,
        templates: &[Spectrum],
        range: [f64; 2],
        resolution: f64,
        weighted: bool,
    ) -> Result<Self, Error> {
        let rest = rest?;
        let pixels = within(rest.wavelength(), range);
        let (flux, variance) = smoothed(&rest, pixels.clone(), resolution);
        let edges = &edges(rest.wavelength())[pixels.start..=pixels.end];
        let models: Vec<_> = templates.iter().map(|template| template.rebin(edges)).collect();

        let usable = |&i: &usize| flux[i].is_finite() && (!weighted || variance[i].is_normal());
        let mut shared: Vec<usize> = (0..flux.len()).filter(usable).collect();
        let reach: Vec<_> = models
            .iter()
            .map(|one| shared.iter().filter(|&&i| one.coverage[i] >= WHOLE).count())
            .collect();
        let longest = reach.iter().copied().max().unwrap_or(0);
        let kept: Vec<_> = models
            .iter()
            .zip(reach)
            .map(|(one, reach)| (2 * reach >= longest).then_some(one))
            .collect();
        shared.retain(|&i| kept.iter().flatten().all(|model| model.coverage[i] >= WHOLE));

        let pick = |values: &[f64]| -> Vec<f64> { shared.iter().map(|&i| values[i]).collect() };
        let flux = pick(&flux);
        let uniform = 1e4 * flux.len() as f64 / flux.iter().map(|value| value * value).sum::<f64>();
        Ok(Self {
            wavelength: pick(&rest.wavelength()[pixels]),
            weights: shared
                .iter()
                .map(|&i| if weighted { variance[i].recip() } else { uniform })
                .collect(),
            models: kept.iter().map(|model| model.map(|model| pick(&model.flux))).collect(),
            flux,
        })
    }

    fn fits(&self, redshift: f64) -> Vec<Match> {
        let pixels = self.flux.len();
        let fit = |(template, model): (usize, &Option<Vec<f64>>)| {
            let Some(model) = model else { return Match::unfitted(template, redshift) };
            let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
                (0..pixels).map(|i| term(self.weights[i], self.flux[i], model[i])).sum()
            };
            let scale = (sum(&|w, f, m| w * f * m) / sum(&|w, _, m| w * m * m)).max(0.0);
            let reduced_chi_square =
                sum(&|w, f, m| w * (f - scale * m).powi(2)) / (pixels as f64 - 1.0);
            let residual = (sum(&|_, f, m| (f - scale * m).powi(2)) / sum(&|_, f, _| f * f)).sqrt();
            Match { template, redshift, scale, reduced_chi_square, residual, pixels }
        };
        self.models.iter().enumerate().map(fit).collect()
    }
}

/// The flux and variance of some pixels once a Gaussian has blurred the spectrum to `fwhm`.
///
/// Masked pixels are NaN. So are those near an end or a wide gap, whose blurred flux depends on light that was not seen.
fn smoothed(spectrum: &Spectrum, pixels: Range<usize>, fwhm: f64) -> (Vec<f64>, Vec<f64>) {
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
    pixels.map(smooth).unzip()
}
