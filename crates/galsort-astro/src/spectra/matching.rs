//! Ranking templates by χ², after Siudek et al. 2018, Appendix D.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::resample::{Resampled, WHOLE, within};
use super::smoothing::{Smoothed, smoothed};
use super::{Medium, Spectrum, Template};
use crate::error::{Error, require, require_range, require_redshift};

/// Trial redshifts this close in ln(1 + z) share one smoothing of the spectrum.
const SMOOTHING_BAND: f64 = 0.02;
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

fn band(redshift: f64) -> f64 {
    (redshift.ln_1p() / SMOOTHING_BAND).floor()
}

struct Fitter {
    /// As a density, in a vacuum.
    observed: Spectrum,
    /// Already smoothed.
    templates: Vec<Spectrum>,
    range: [f64; 2],
    resolution: f64,
    weighted: bool,
    /// The lowest and highest to be tried.
    redshifts: [f64; 2],
    /// No trial uses a pixel outside these.
    limits: Range<usize>,
}

impl Fitter {
    /// The spectrum as it is smoothed for every redshift in this one's band.
    fn smoothed(&self, redshift: f64) -> Smoothed {
        let middle = ((band(redshift) + 0.5) * SMOOTHING_BAND)
            .exp_m1()
            .clamp(self.redshifts[0], self.redshifts[1]);
        smoothed(&self.observed, self.resolution * (1.0 + middle))
    }

    /// Keeps every trial to the pixels that the first and last share, if those are at least half of either's.
    ///
    /// Otherwise a wrong redshift can win by moving a strong line out of the templates' range.
    fn limit_to_common_pixels(&mut self) -> bool {
        let [lowest, highest] = self.redshifts;
        if lowest == highest {
            return true;
        }
        let [first, last] =
            [lowest, highest].map(|z| match self.trial(&self.smoothed(z), z).pixels[..] {
                [start, .., end] => start..end + 1,
                _ => 0..0,
            });
        let common = first.start.max(last.start)..first.end.min(last.end);
        let enough = 2 * common.len() >= first.len().max(last.len()).max(1);
        if enough {
            self.limits = common;
        }
        enough
    }

    fn trial(&self, Smoothed { flux, variance, edges }: &Smoothed, redshift: f64) -> Trial {
        let stretch = 1.0 + redshift;
        let span = within(self.observed.wavelength(), self.range.map(|edge| edge * stretch));
        let edges: Vec<f64> =
            edges[span.start..=span.end].iter().map(|edge| edge / stretch).collect();
        let models: Vec<_> = self.templates.iter().map(|template| template.rebin(&edges)).collect();
        let covers = |model: &Resampled, i: usize| model.coverage[i - span.start] >= WHOLE;

        let usable = |&i: &usize| {
            self.limits.contains(&i)
                && flux[i].is_finite()
                && (!self.weighted || variance[i].is_normal())
        };
        let mut pixels: Vec<usize> = span.clone().filter(usable).collect();
        let reach: Vec<_> = models
            .iter()
            .map(|model| pixels.iter().filter(|&&i| covers(model, i)).count())
            .collect();
        let longest = reach.iter().copied().max().unwrap_or(0);
        let kept: Vec<_> = models
            .iter()
            .zip(reach)
            .map(|(one, reach)| (2 * reach >= longest).then_some(one))
            .collect();
        pixels.retain(|&i| kept.iter().flatten().all(|model| covers(model, i)));

        let flux: Vec<f64> = pixels.iter().map(|&i| flux[i] * stretch).collect();
        let uniform = 1e4 * flux.len() as f64 / flux.iter().map(|value| value * value).sum::<f64>();
        let weight = |&i: &usize| {
            if self.weighted { (variance[i] * stretch * stretch).recip() } else { uniform }
        };
        let pick = |model: &Resampled| pixels.iter().map(|&i| model.flux[i - span.start]).collect();
        Trial {
            weights: pixels.iter().map(weight).collect(),
            models: kept.iter().map(|model| model.map(pick)).collect(),
            flux,
            pixels,
        }
    }
}

/// The rest-frame spectrum and the templates at one redshift, on the pixels that are good in all of them.
struct Trial {
    pixels: Vec<usize>,
    flux: Vec<f64>,
    weights: Vec<f64>,
    /// `None` for a template so short that it would take most of the pixels away from the others.
    models: Vec<Option<Vec<f64>>>,
}

impl Trial {
    fn fits(&self, redshift: f64) -> Vec<Match> {
        let pixels = self.flux.len();
        let fit = |(template, model): (usize, &Option<Vec<f64>>)| {
            let Some(model) = model else { return Match::unfitted(template, redshift) };
            let terms =
                || self.weights.iter().zip(&self.flux).zip(model).map(|((w, f), m)| (w, f, m));
            let (overlap, norm) =
                terms().fold((0.0, 0.0), |(fm, mm), (w, f, m)| (fm + w * f * m, mm + w * m * m));
            let scale = f64::max(overlap / norm, 0.0);
            let (mut chi_square, mut misfit, mut power) = (0.0, 0.0, 0.0);
            for (weight, flux, model) in terms() {
                let square = (flux - scale * model).powi(2);
                (chi_square, misfit, power) =
                    (chi_square + weight * square, misfit + square, power + flux * flux);
            }
            let (reduced_chi_square, residual) =
                (chi_square / (pixels as f64 - 1.0), f64::sqrt(misfit / power));
            Match { template, redshift, scale, reduced_chi_square, residual, pixels }
        };
        self.models.iter().enumerate().map(fit).collect()
    }
}
