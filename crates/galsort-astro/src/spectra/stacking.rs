//! Stacked spectra, after Siudek et al. 2018, Sect. 4.4.

use galsort_math::{Monitor, median, stream};
use rand_distr::{Distribution, Poisson};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::combine::{Combine, Combiner, Member};
use super::resample::{Grid, present, touching, within};
use super::wavelength::edges;
use super::{FluxUnit, Medium, Resolution, Spectrum};
use crate::error::{Error, require, require_range};

/// The pixels, summed over spectra, that are held at once.
const BATCH_PIXELS: usize = 1 << 21;
/// The rest wavelength at which the spectra's resolutions are averaged, if the grid reaches it.
const RESOLUTION_AT: f64 = 4650.0;

/// Settings of [`stack`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StackSettings {
    /// The rest-frame pixels. The stack keeps those from the first that a spectrum covers to the last.
    pub grid: Grid,
    /// Whether to divide each spectrum by its median in `window`, and multiply the stack by the mean of those medians.
    pub normalise: bool,
    /// A rest-frame range, of which each spectrum must cover a third to be normalised.
    pub window: [f64; 2],
    /// Mean, median or weighted mean.
    pub combine: Combine,
    /// The number of bootstrap replicates; 0 for no errors.
    pub bootstrap: usize,
    /// Seeds the bootstrap.
    pub seed: u64,
}

impl Default for StackSettings {
    fn default() -> Self {
        Self {
            grid: Grid { range: [900.0, 11000.0], step: 2.0 },
            normalise: true,
            window: [4010.0, 4600.0],
            combine: Combine::Mean,
            bootstrap: 100,
            seed: 0,
        }
    }
}

impl StackSettings {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        let centres = self.grid.centres()?;
        require_range(self.window)?;
        let replicates = self.bootstrap as f64;
        require(
            "the number of bootstrap replicates",
            replicates,
            self.bootstrap != 1,
            "0, or at least 2",
        )?;
        let fits = replicates * centres.len() as f64 <= 5.1e6;
        require(
            "the number of bootstrap replicates",
            replicates,
            fits,
            "at most 5 million over the grid's pixels",
        )?;
        let inside = self.window[0] >= self.grid.range[0] && self.window[1] <= self.grid.range[1];
        let usable = !self.normalise || (inside && !within(&centres, self.window).is_empty());
        require(
            "the start of the normalisation window",
            self.window[0],
            usable,
            "that of a window inside the grid",
        )
    }
}

/// A composite spectrum.
#[derive(Debug, Clone, PartialEq)]
pub struct Stack {
    /// In the rest frame and a vacuum. Its variance is the bootstrap's, and is NaN where there is only one spectrum.
    pub spectrum: Spectrum,
    /// The number of spectra at each pixel.
    pub counts: Vec<u32>,
    /// The number of spectra in all.
    pub spectra: usize,
}

/// The outcome of [`stack`].
#[derive(Debug)]
pub struct Stacked<E> {
    /// `None` if no spectrum was usable.
    pub stack: Option<Stack>,
    /// The spectra that were left out, by index, each with its reason.
    pub rejected: Vec<(usize, E)>,
}

/// Stacks `count` spectra. `load(i)` gives one as observed, with its redshift, and is called from many threads.
///
/// A spectrum that cannot be loaded or used is listed, and the rest go on. The monitor counts spectra.
pub fn stack<E: From<Error> + Send>(
    count: usize,
    load: impl Fn(usize) -> Result<(Spectrum, f64), E> + Sync,
    settings: &StackSettings,
    monitor: &dyn Monitor,
) -> Result<Stacked<E>, Error> {
    settings.check()?;
    let centres = settings.grid.centres()?;
    let edges = edges(&centres);
    let mut combiner = Combiner::new(settings.combine, centres.len(), 1 + settings.bootstrap);
    let (mut totals, mut rejected) = (Totals::default(), Vec::new());
    let batch = (BATCH_PIXELS / centres.len()).min(256);
    for start in (0..count).step_by(batch) {
        let indices = start..count.min(start + batch);
        let prepare = |index| {
            load(index).and_then(|(one, z)| Ok(prepare(one, z, index, &centres, &edges, settings)?))
        };
        let prepared: Vec<Result<_, E>> = indices.clone().into_par_iter().map(prepare).collect();
        let mut members = Vec::with_capacity(batch);
        for (index, result) in indices.clone().zip(prepared) {
            match result {
                Ok((member, its)) => {
                    members.push(member);
                    totals.add(&its);
                }
                Err(reason) => rejected.push((index, reason)),
            }
        }
        combiner.add(members);
        monitor.advance(indices.len() as u64);
        if monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
    }
    let stack =
        (totals.spectra > 0).then(|| finish(&combiner, &totals, &centres, settings)).transpose()?;
    Ok(Stacked { stack, rejected })
}

/// Sums over spectra, of which `calibrated` and `calibrated_scale` take in only the flux-calibrated.
#[derive(Default)]
struct Totals {
    spectra: usize,
    calibrated: usize,
    calibrated_scale: f64,
    fwhm: f64,
}

impl Totals {
    fn add(&mut self, other: &Self) {
        self.spectra += other.spectra;
        self.calibrated += other.calibrated;
        self.calibrated_scale += other.calibrated_scale;
        self.fwhm += other.fwhm;
    }
}

fn prepare(
    observed: Spectrum,
    redshift: f64,
    index: usize,
    centres: &[f64],
    edges: &[f64],
    settings: &StackSettings,
) -> Result<(Member, Totals), Error> {
    let rest = observed.rest_frame(redshift)?;
    let [low, high] = settings.grid.range;
    let resampled = rest.rebin(edges).well_covered();
    let scale =
        if settings.normalise { scale(&resampled.flux, centres, settings.window)? } else { 1.0 };
    let (axis, first_good) =
        (rest.wavelength(), resampled.flux.iter().position(|flux| flux.is_finite()));
    let first = first_good.ok_or(Error::OutsideGrid { low, high })?;
    let last = axis.len() - 1;
    let pixels = first..touching(edges, [axis[0], 2.0 * axis[last] - axis[last - 1]]).end;

    let mut flux: Vec<f64> =
        resampled.flux[pixels.clone()].iter().map(|flux| flux / scale).collect();
    let weights = match (settings.combine, resampled.variance) {
        (Combine::Weighted, None) => return Err(Error::NoVariance),
        (Combine::Weighted, Some(variance)) => {
            let weights: Vec<f64> =
                variance[pixels].iter().map(|variance| scale * scale / variance).collect();
            flux.iter_mut()
                .zip(&weights)
                .filter(|(_, weight)| !weight.is_normal())
                .for_each(|(f, _)| *f = f64::NAN);
            Some(weights)
        }
        _ => None,
    };
    let poisson = Poisson::new(1.0).expect("1 is a valid rate");
    let drawn = poisson.sample_iter(stream(settings.seed, index as u64)).take(settings.bootstrap);
    let draws = std::iter::once(1).chain(drawn.map(|count: f64| count as u8)).collect();
    let calibrated = rest.unit() == FluxUnit::STANDARD;
    let totals = Totals {
        spectra: 1,
        calibrated: calibrated.into(),
        calibrated_scale: if calibrated { scale } else { 0.0 },
        fwhm: rest.resolution().fwhm(RESOLUTION_AT.clamp(low, high)),
    };
    Ok((Member { first, flux, weights, draws }, totals))
}

fn scale(flux: &[f64], centres: &[f64], window: [f64; 2]) -> Result<f64, Error> {
    let median = median(&mut present(&flux[within(centres, window)], window, 33)?);
    if median > 0.0 {
        Ok(median)
    } else {
        Err(Error::Normalisation { low: window[0], high: window[1], median })
    }
}

fn finish(
    combiner: &Combiner,
    totals: &Totals,
    centres: &[f64],
    settings: &StackSettings,
) -> Result<Stack, Error> {
    let spectra = totals.spectra;
    // Medians in unknown units have no meaningful mean, so such a stack stays normalised to 1.
    let (scale, unit) = match totals.calibrated {
        all if all == spectra => (totals.calibrated_scale / spectra as f64, FluxUnit::STANDARD),
        1.. if !settings.normalise => return Err(Error::MixedUnits),
        _ => (1.0, FluxUnit::Relative),
    };
    let covered = |count: &u32| *count > 0;
    let first = combiner.counts.iter().position(covered).unwrap_or(0).min(centres.len() - 2);
    let pixels = first..combiner.counts.iter().rposition(covered).unwrap_or(0).max(first + 1) + 1;
    let counts = combiner.counts[pixels.clone()].to_vec();
    let combined: Vec<Vec<f64>> =
        pixels.clone().into_par_iter().map(|pixel| combiner.combined(pixel)).collect();
    // One spectrum is the same in every replicate, which would claim an error of zero.
    let flux = |replicate: usize| -> Vec<f64> {
        let known = |count: u32| replicate == 0 || count > 1;
        combined
            .iter()
            .zip(&counts)
            .map(|(all, &n)| if known(n) { scale * all[replicate] } else { f64::NAN })
            .collect()
    };
    // A pixel of width w blurs like a Gaussian whose FWHM is 0.68 w.
    let fwhm = (totals.fwhm / spectra as f64).hypot(0.68 * settings.grid.step);
    let spectrum = Spectrum::new(centres[pixels].to_vec(), flux(0), Medium::Vacuum, unit)?
        .with_replicates((1..=settings.bootstrap).map(flux).collect())?
        .with_resolution(Resolution::Fwhm(fwhm))?;
    Ok(Stack { spectrum, counts, spectra })
}
