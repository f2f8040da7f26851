//! Principal components of spectra with gaps (Connolly & Szalay 1999), and the angles of Connolly et al. 1995.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatRef, Par, Side};
use galsort_math::{Monitor, stream};
use rand_distr::{Distribution, StandardNormal};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Spectrum;
use super::resample::{Grid, present};
use crate::error::{Error, require, require_length};

/// Extra directions carried through the subspace iteration, which speed it when eigenvalues lie close.
const SPARE: usize = 8;
const CHUNK: usize = 256;
const TOLERANCE: f64 = 1e-7;

/// Settings of [`SpectralPca`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PcaSettings {
    /// The rest-frame pixels, of which each spectrum must cover half.
    pub grid: Grid,
    /// The number of eigenspectra, at least 3.
    pub components: usize,
    /// The most rounds of fitting and gap filling.
    pub max_iterations: usize,
}

impl Default for PcaSettings {
    fn default() -> Self {
        Self {
            grid: Grid { range: [3700.0, 5500.0], step: 2.0 },
            components: 3,
            max_iterations: 500,
        }
    }
}

impl PcaSettings {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        self.grid.centres()?;
        require(
            "the number of components",
            self.components as f64,
            self.components >= 3,
            "at least 3",
        )?;
        require(
            "the number of iterations",
            self.max_iterations as f64,
            self.max_iterations >= 1,
            "at least 1",
        )
    }

    /// An observed spectrum on the grid, with NaN in its gaps: the input of [`SpectralPca`].
    pub fn prepare(&self, observed: Spectrum, redshift: f64) -> Result<Vec<f64>, Error> {
        let flux =
            observed.rest_frame(redshift)?.resample(&self.grid.centres()?)?.well_covered().flux;
        let median = galsort_math::median(&mut present(&flux, self.grid.range, 50)?);
        let [low, high] = self.grid.range;
        if median > 0.0 { Ok(flux) } else { Err(Error::Normalisation { low, high, median }) }
    }
}

/// A spectrum's place among the eigenspectra.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Angles {
    /// Its coefficients a1, a2, ..., scaled so that the squares of the first three sum to 1.
    pub coefficients: Vec<f64>,
    /// arccos(a3), in radians.
    pub theta: f64,
    /// arctan(a2 / a1), in radians.
    pub phi: f64,
}

/// Eigenspectra of spectra of unit norm. No mean is subtracted, so the first is close to the mean spectrum.
///
/// Their signs follow Siudek et al. 2018, Appendix C: φ grows towards blue galaxies, and the reddest have θ < π/2.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SpectralPca {
    /// The rest-frame pixel centres, in a vacuum.
    pub wavelength: Vec<f64>,
    /// Orthonormal, in order of importance, and zero where no spectrum had data.
    pub eigenspectra: Vec<Vec<f64>>,
    /// The share of the spectra's summed squares that each holds.
    pub shares: Vec<f64>,
    /// The rounds that were run.
    pub iterations: usize,
    /// Whether the eigenspectra had stopped changing.
    pub converged: bool,
}

impl SpectralPca {
    /// Fits [prepared](PcaSettings::prepare) spectra, filling their gaps from the eigenspectra until those settle.
    ///
    /// The monitor counts rounds.
    pub fn fit(
        spectra: &[Vec<f64>],
        settings: &PcaSettings,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        settings.check()?;
        let wavelength = settings.grid.centres()?;
        let (pixels, components) = (wavelength.len(), settings.components);
        spectra
            .iter()
            .try_for_each(|flux| require_length("prepared spectrum", pixels, flux.len()))?;
        if components > pixels.min(spectra.len()) {
            return Err(Error::TooFewSpectra { components, spectra: spectra.len(), pixels });
        }
        let degenerate = || Error::Degenerate { components };
        let mut filled = filled_with_mean(spectra, pixels);
        let mut random = stream(0, 0);
        let mut basis = Mat::from_fn(pixels, pixels.min(components + SPARE), |_, _| {
            StandardNormal.sample(&mut random)
        });
        let mut pca = Self {
            wavelength,
            eigenspectra: Vec::new(),
            shares: Vec::new(),
            iterations: 0,
            converged: false,
        };
        while !pca.converged && pca.iterations < settings.max_iterations {
            // A step of subspace iteration: once settled, the singular pairs of XXᵀV are the eigenpairs of XXᵀ.
            let svd =
                scatter_times(&filled, basis.as_ref()).thin_svd().map_err(|_| degenerate())?;
            let (old, new) = (basis.subcols(0, components), svd.U().subcols(0, components));
            pca.converged = (new - old * (old.transpose() * new)).norm_l2() < TOLERANCE;
            pca.shares = (0..components).map(|k| svd.S()[k] / spectra.len() as f64).collect();
            pca.eigenspectra =
                new.col_iter().map(|column| column.iter().copied().collect()).collect();
            pca.iterations += 1;
            basis = svd.U().to_owned();
            filled
                .par_chunks_mut(pixels)
                .zip(spectra)
                .for_each(|(filled, observed)| pca.refill(filled, observed));
            monitor.advance(1);
            if monitor.is_cancelled() {
                return Err(Error::Cancelled);
            }
        }
        if pca.shares[components - 1] < 1e-12 {
            return Err(degenerate());
        }
        pca.orient(spectra);
        Ok(pca)
    }

    /// The angles of a [prepared](PcaSettings::prepare) spectrum, which need not have been in the fit.
    pub fn project(&self, flux: &[f64]) -> Result<Angles, Error> {
        require_length("prepared spectrum", self.wavelength.len(), flux.len())?;
        let mut a = self
            .coefficients(flux)
            .ok_or(Error::Degenerate { components: self.eigenspectra.len() })?;
        let length = norm(&a[..3]);
        a.iter_mut().for_each(|value| *value /= length);
        Ok(Angles { theta: a[2].acos(), phi: a[1].atan2(a[0]), coefficients: a })
    }

    /// Least squares on the pixels that are present. The normal matrix is the identity less the gaps' part.
    fn coefficients(&self, flux: &[f64]) -> Option<Vec<f64>> {
        let (basis, count) = (&self.eigenspectra, self.eigenspectra.len());
        let gaps: Vec<usize> = (0..flux.len()).filter(|&i| !flux[i].is_finite()).collect();
        let lost =
            |j: usize, k: usize| gaps.iter().map(|&i| basis[j][i] * basis[k][i]).sum::<f64>();
        let normal = Mat::from_fn(count, count, |j, k| f64::from(j == k) - lost(j, k));
        let overlap = |k: usize| {
            flux.iter().zip(&basis[k]).filter(|(f, _)| f.is_finite()).map(|(f, e)| f * e).sum()
        };
        let solution =
            normal.llt(Side::Lower).ok()?.solve(Mat::from_fn(count, 1, |k, _| overlap(k)));
        Some(solution.col_as_slice(0).to_vec())
    }

    fn refill(&self, filled: &mut [f64], observed: &[f64]) {
        let has_gaps = observed.iter().any(|flux| !flux.is_finite());
        let Some(coefficients) = has_gaps.then(|| self.coefficients(observed)).flatten() else {
            return;
        };
        fill(filled, observed, |i| {
            coefficients.iter().zip(&self.eigenspectra).map(|(a, basis)| a * basis[i]).sum()
        });
    }

    fn orient(&mut self, spectra: &[Vec<f64>]) {
        let point = |basis: &mut Vec<f64>, sign: f64| {
            basis.iter_mut().for_each(|value| *value *= sign.signum())
        };
        for basis in &mut self.eigenspectra {
            point(basis, basis.iter().sum());
        }
        // Adding the second eigenspectrum must move the light of the first towards the blue.
        let (first, second) = (&self.eigenspectra[0], &self.eigenspectra[1]);
        let reddening: f64 =
            (0..first.len()).map(|i| self.wavelength[i] * first[i] * second[i]).sum();
        point(&mut self.eigenspectra[1], -reddening);
        let mut angles: Vec<Angles> =
            spectra.par_iter().filter_map(|flux| self.project(flux).ok()).collect();
        angles.sort_by(|a, b| a.phi.total_cmp(&b.phi));
        let reddest = &angles[..angles.len().div_ceil(4)];
        point(&mut self.eigenspectra[2], reddest.iter().map(|angles| angles.coefficients[2]).sum());
    }
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// Writes the spectrum with `guess` in its gaps, at unit norm.
fn fill(filled: &mut [f64], observed: &[f64], guess: impl Fn(usize) -> f64) {
    for (i, (slot, &flux)) in filled.iter_mut().zip(observed).enumerate() {
        *slot = if flux.is_finite() { flux } else { guess(i) };
    }
    let length = norm(filled).max(f64::MIN_POSITIVE);
    filled.iter_mut().for_each(|value| *value /= length);
}

/// The spectra one after another, with the mean spectrum as the first guess in their gaps.
fn filled_with_mean(spectra: &[Vec<f64>], pixels: usize) -> Vec<f64> {
    let level = |flux: &Vec<f64>| {
        let present: Vec<f64> = flux.iter().copied().filter(|value| value.is_finite()).collect();
        (norm(&present) / (present.len() as f64).sqrt()).max(f64::MIN_POSITIVE)
    };
    let levels: Vec<f64> = spectra.iter().map(level).collect();
    let (mut sums, mut counts) = (vec![0.0; pixels], vec![0.0_f64; pixels]);
    for (flux, level) in spectra.iter().zip(&levels) {
        for i in (0..pixels).filter(|&i| flux[i].is_finite()) {
            sums[i] += flux[i] / level;
            counts[i] += 1.0;
        }
    }
    let mut filled = vec![0.0; pixels * spectra.len()];
    for ((filled, observed), level) in filled.chunks_mut(pixels).zip(spectra).zip(levels) {
        fill(filled, observed, |i| level * sums[i] / counts[i].max(1.0));
    }
    filled
}

/// XXᵀV, where the columns of X are the spectra. Fixed chunks are added in order, whatever the thread count.
fn scatter_times(filled: &[f64], basis: MatRef<f64>) -> Mat<f64> {
    let (pixels, width) = basis.shape();
    let part = |chunk: &[f64]| {
        let spectra = MatRef::from_column_major_slice(chunk, pixels, chunk.len() / pixels);
        let (mut projected, mut product) =
            (Mat::zeros(spectra.ncols(), width), Mat::zeros(pixels, width));
        matmul(&mut projected, Accum::Replace, spectra.transpose(), basis, 1.0, Par::Seq);
        matmul(&mut product, Accum::Replace, spectra, &projected, 1.0, Par::Seq);
        product
    };
    let parts: Vec<Mat<f64>> = filled.par_chunks(CHUNK * pixels).map(part).collect();
    parts.into_iter().fold(Mat::zeros(pixels, width), |sum, part| sum + part)
}
