//! Flux-conserving resampling (Carnall 2017): each new pixel is the mean of the old ones, weighted by overlap.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Spectrum;
use super::wavelength::{edges, rising};
use crate::error::{Error, require, require_range};

/// Coverage that is complete, but for rounding.
pub(super) const WHOLE: f64 = 1.0 - 1e-9;

/// Evenly spaced pixel centres, in Å in a vacuum.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    /// The first centre, and the limit of the last.
    pub range: [f64; 2],
    /// The pixel size.
    pub step: f64,
}

impl Grid {
    /// The centres, of which there must be from 2 to 100,000.
    pub fn centres(&self) -> Result<Vec<f64>, Error> {
        require_range(self.range)?;
        let steps = (self.range[1] - self.range[0]) / self.step + 1e-9;
        require(
            "the pixel size",
            self.step,
            (1.0..1e5).contains(&steps),
            "such that the grid has 2 to 100,000 pixels",
        )?;
        Ok((0..=steps as usize).map(|i| self.range[0] + self.step * i as f64).collect())
    }
}

/// A spectrum on new pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Resampled {
    /// The mean flux density over the covered part of each pixel; NaN where nothing is covered.
    pub flux: Vec<f64>,
    /// Its variance. Neighbours that share an old pixel are correlated, which this does not record.
    pub variance: Option<Vec<f64>>,
    /// The fraction of each pixel that good pixels cover.
    pub coverage: Vec<f64>,
}

impl Resampled {
    /// Sets the flux to NaN in pixels that are less than half covered.
    pub(super) fn well_covered(mut self) -> Self {
        for (flux, &coverage) in self.flux.iter_mut().zip(&self.coverage) {
            if coverage < 0.5 {
                *flux = f64::NAN;
            }
        }
        self
    }
}

impl Spectrum {
    /// Resamples onto pixels with these centres, which may rise or fall and are in the spectrum's own medium.
    ///
    /// The flux is taken as a density per Å, which it is after [`rest_frame`](Self::rest_frame).
    pub fn resample(&self, centres: &[f64]) -> Result<Resampled, Error> {
        if rising(centres)? {
            return Ok(self.rebin(&edges(centres)));
        }
        let mut result = self.rebin(&edges(centres).into_iter().rev().collect::<Vec<_>>());
        for column in
            [&mut result.flux, &mut result.coverage].into_iter().chain(&mut result.variance)
        {
            column.reverse();
        }
        Ok(result)
    }

    /// Resamples onto the pixels between rising edges.
    pub(super) fn rebin(&self, new: &[f64]) -> Resampled {
        let old = edges(self.wavelength());
        let (flux, good, variance) = (self.flux(), self.good(), self.variance());
        let pixels = new.len() - 1;
        let mut result = Resampled {
            flux: vec![f64::NAN; pixels],
            variance: variance.map(|_| vec![f64::NAN; pixels]),
            coverage: vec![0.0; pixels],
        };
        let mut i = touching(&old, [new[0], new[pixels]]).start;
        for j in touching(new, [old[0], old[flux.len()]]) {
            let (low, high) = (new[j], new[j + 1]);
            let (mut covered, mut sum, mut squares) = (0.0, 0.0, 0.0);
            while i < flux.len() {
                // Plain comparisons, since `f64::min` pays for handling NaN.
                let overlap = if old[i + 1] < high { old[i + 1] } else { high }
                    - if old[i] > low { old[i] } else { low };
                if good[i] && overlap > 0.0 {
                    covered += overlap;
                    sum += overlap * flux[i];
                    squares += variance.map_or(0.0, |variance| overlap * overlap * variance[i]);
                }
                if old[i + 1] > high {
                    break;
                }
                i += 1;
            }
            result.flux[j] = sum / covered;
            result.coverage[j] = covered / (high - low);
            if let Some(variance) = &mut result.variance {
                variance[j] = squares / (covered * covered);
            }
        }
        result
    }
}

/// The pixels, between rising edges, that overlap a range.
pub(super) fn touching(edges: &[f64], [low, high]: [f64; 2]) -> Range<usize> {
    let start = edges[1..].partition_point(|&edge| edge <= low);
    start..edges[..edges.len() - 1].partition_point(|&edge| edge < high).max(start)
}

/// The pixels whose centres lie in a range, ends included.
pub(super) fn within(centres: &[f64], [low, high]: [f64; 2]) -> Range<usize> {
    let start = centres.partition_point(|&centre| centre < low);
    start..centres.partition_point(|&centre| centre <= high).max(start)
}

/// The finite values of `flux`, which samples a range, provided that they are the `needed` percentage of it.
pub(super) fn present(
    flux: &[f64],
    [low, high]: [f64; 2],
    needed: usize,
) -> Result<Vec<f64>, Error> {
    let present: Vec<f64> = flux.iter().copied().filter(|value| value.is_finite()).collect();
    let percent = 100 * present.len() / flux.len().max(1);
    if percent < needed { Err(Error::Coverage { low, high, percent, needed }) } else { Ok(present) }
}
