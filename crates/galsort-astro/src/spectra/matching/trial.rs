//! Fitting the templates at one trial redshift.

use std::ops::Range;

use super::Match;
use crate::Spectrum;
use crate::spectra::resample::{Resampled, WHOLE, within};
use crate::spectra::smoothing::{Smoothed, smoothed};

/// Trial redshifts this close in ln(1 + z) share one smoothing of the spectrum.
const SMOOTHING_BAND: f64 = 0.02;

/// Redshifts of one band share a smoothing.
pub(super) fn band(redshift: f64) -> f64 {
    (redshift.ln_1p() / SMOOTHING_BAND).floor()
}

pub(super) struct Fitter {
    /// As a density, in a vacuum.
    pub observed: Spectrum,
    /// Already smoothed.
    pub templates: Vec<Spectrum>,
    pub range: [f64; 2],
    pub resolution: f64,
    pub weighted: bool,
    /// The lowest and highest to be tried.
    pub redshifts: [f64; 2],
    /// No trial uses a pixel outside these.
    pub limits: Range<usize>,
}

impl Fitter {
    /// The spectrum as it is smoothed for every redshift in this one's band.
    pub(super) fn smoothed(&self, redshift: f64) -> Smoothed {
        let middle = ((band(redshift) + 0.5) * SMOOTHING_BAND)
            .exp_m1()
            .clamp(self.redshifts[0], self.redshifts[1]);
        smoothed(&self.observed, self.resolution * (1.0 + middle))
    }

    /// Keeps every trial to the pixels that the first and last share, if those are at least half of either's.
    ///
    /// Otherwise a wrong redshift can win by moving a strong line out of the templates' range.
    pub(super) fn limit_to_common_pixels(&mut self) -> bool {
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

    pub(super) fn trial(
        &self,
        Smoothed { flux, variance, edges }: &Smoothed,
        redshift: f64,
    ) -> Trial {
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
pub(super) struct Trial {
    pub pixels: Vec<usize>,
    pub flux: Vec<f64>,
    weights: Vec<f64>,
    /// `None` for a template so short that it would take most of the pixels away from the others.
    pub models: Vec<Option<Vec<f64>>>,
}

impl Trial {
    pub(super) fn fits(&self, redshift: f64) -> Vec<Match> {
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
