//! The template fit, and the magnitudes, mass and star formation rate that follow from it.

use std::array::from_fn;

use rayon::prelude::*;

use super::settings::{LN_PER_MAG, MIN_BANDS, RestFrameSettings};
use super::templates::{COUNT, Mix, Passband, TEMPLATES, dot};
use super::{Filter, nnls};
use crate::error::{Error, require_length};

const MAX_REDSHIFT: f64 = 7.0;
const CHUNK_ROWS: usize = 2048;

/// One observed band of a catalogue. NaN, or a negative error, means "not observed".
#[derive(Debug, Clone, Copy)]
pub struct Band<'a> {
    /// A magnitude or flux for each galaxy.
    pub values: &'a [f64],
    /// Its 1σ error, in the same unit.
    pub errors: &'a [f64],
}

/// What the templates say about one galaxy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TemplateFit {
    /// log10 of the mass in surviving stars, in solar masses (Chabrier initial mass function).
    pub log_mass: f64,
    /// log10 of the star formation rate over the last 300 Myr divided by that mass, per year.
    pub log_ssfr: f64,
    /// χ² of the fit, with the error floor.
    pub chi_square: f64,
    /// How many bands were observed.
    pub bands: usize,
    /// False if no band was precise enough to be an anchor, so that the magnitudes are the templates' own.
    pub anchored: bool,
}

/// Why a galaxy has no fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfitted {
    /// The redshift is missing, not positive, or above 7.
    Redshift,
    /// Fewer than three bands were observed.
    TooFewBands,
    /// No mix of the templates fits better than darkness.
    NoLight,
}

impl Unfitted {
    /// The reason in a few words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Redshift => "redshift missing or not in 0 < z <= 7",
            Self::TooFewBands => "fewer than 3 bands",
            Self::NoLight => "no positive flux",
        }
    }
}

/// The results for a catalogue, in its order.
#[derive(Debug, Clone)]
pub struct RestFrame {
    /// A column of absolute AB magnitudes for each rest-frame filter; NaN where there is no fit.
    pub magnitudes: Vec<Vec<f64>>,
    /// Each galaxy's fit.
    pub fits: Vec<Result<TemplateFit, Unfitted>>,
}

/// Fits a non-negative mix of the kcorrect templates (Blanton & Roweis 2007) to each galaxy.
///
/// Each rest-frame band is then anchored on the observed band that saw the nearest wavelengths, so that the templates
/// supply only the colour between the two.
#[derive(Debug, Clone)]
pub struct RestFrameFitter {
    settings: RestFrameSettings,
    /// The templates' fluxes in every observed band at a shift of 0 pixels, then at 1, and so on.
    observed: Vec<Mix>,
    observed_centres: Vec<f64>,
    /// The centre of each rest-frame band, and the templates' fluxes in it.
    rest: Vec<(f64, Mix)>,
}

/// A band that was observed for the galaxy in hand.
struct Seen {
    templates: Mix,
    flux: f64,
    weight: f64,
    /// Where the band lay in the galaxy's frame; infinitely far if it cannot be an anchor.
    centre: f64,
    /// Observed over fitted flux.
    correction: f64,
}

impl RestFrameFitter {
    /// Prepares to turn photometry in the `observed` filters into absolute magnitudes in the `rest` ones.
    pub fn new(
        observed: &[Filter],
        rest: &[Filter],
        settings: RestFrameSettings,
    ) -> Result<Self, Error> {
        settings.check(observed.len())?;
        let passbands =
            |filters: &[Filter]| filters.iter().map(Passband::new).collect::<Result<Vec<_>, _>>();
        let observed = passbands(observed)?;
        let shifts = (MAX_REDSHIFT.ln_1p() / TEMPLATES.step) as usize + 2;
        let project = |cell: usize| observed[cell % observed.len()].project(cell / observed.len());
        Ok(Self {
            settings,
            observed: (0..shifts * observed.len()).into_par_iter().map(project).collect(),
            observed_centres: observed.iter().map(Passband::centre).collect(),
            rest: passbands(rest)?.iter().map(|band| (band.centre(), band.project(0))).collect(),
        })
    }

    /// Fits every galaxy, in parallel. `bands` follows the order of the observed filters.
    pub fn fit(&self, redshifts: &[f64], bands: &[Band]) -> Result<RestFrame, Error> {
        require_length("observed bands", self.observed_centres.len(), bands.len())?;
        for column in bands.iter().flat_map(|band| [band.values, band.errors]) {
            require_length("photometry", redshifts.len(), column.len())?;
        }
        let mut magnitudes: Vec<Vec<f64>> =
            self.rest.iter().map(|_| vec![0.0; redshifts.len()]).collect();
        let mut fits = vec![Err(Unfitted::Redshift); redshifts.len()];
        let mut columns: Vec<_> =
            magnitudes.iter_mut().map(|column| column.chunks_mut(CHUNK_ROWS)).collect();
        let chunks: Vec<(_, Vec<_>)> = fits
            .chunks_mut(CHUNK_ROWS)
            .map(|fits| (fits, columns.iter_mut().filter_map(Iterator::next).collect()))
            .collect();
        chunks.into_par_iter().enumerate().for_each(|(chunk, (fits, mut columns))| {
            let mut seen = Vec::with_capacity(bands.len());
            let mut absolute = vec![0.0; columns.len()];
            for (i, fit) in fits.iter_mut().enumerate() {
                let row = chunk * CHUNK_ROWS + i;
                let photometry = bands.iter().map(|band| (band.values[row], band.errors[row]));
                *fit = self.fit_one(redshifts[row], photometry, &mut seen, &mut absolute);
                for (column, &magnitude) in columns.iter_mut().zip(&absolute) {
                    column[i] = if fit.is_ok() { magnitude } else { f64::NAN };
                }
            }
        });
        Ok(RestFrame { magnitudes, fits })
    }

    fn fit_one(
        &self,
        redshift: f64,
        photometry: impl Iterator<Item = (f64, f64)>,
        seen: &mut Vec<Seen>,
        absolute: &mut [f64],
    ) -> Result<TemplateFit, Unfitted> {
        if !(redshift > 0.0 && redshift <= MAX_REDSHIFT) {
            return Err(Unfitted::Redshift);
        }
        self.observe(redshift, photometry, seen);
        if seen.len() < MIN_BANDS {
            return Err(Unfitted::TooFewBands);
        }
        let mix = best_mix(seen);
        let mass = dot(&mix, &TEMPLATES.surviving_mass);
        if !mass.is_normal() {
            return Err(Unfitted::NoLight);
        }
        let mut chi_square = 0.0;
        for band in seen.iter_mut() {
            let model = dot(&mix, &band.templates);
            chi_square += band.weight * (band.flux - model).powi(2);
            band.correction = band.flux / model;
            if model <= 0.0 {
                band.centre = f64::INFINITY;
            }
        }
        // The templates stand at 10 pc, which is 1e-5 Mpc.
        let dimming = (1e5 * self.settings.cosmology.luminosity_distance(redshift)).powi(2);
        for (magnitude, (centre, templates)) in absolute.iter_mut().zip(&self.rest) {
            let (mut nearest, mut correction) = (f64::INFINITY, 1.0);
            for band in seen.iter() {
                let distance = (band.centre - centre).abs();
                if distance < nearest {
                    (nearest, correction) = (distance, band.correction);
                }
            }
            *magnitude = (dot(&mix, templates) * correction * dimming).ln() * (-1.0 / LN_PER_MAG);
        }
        Ok(TemplateFit {
            log_mass: (mass * dimming).log10(),
            log_ssfr: (dot(&mix, &TEMPLATES.formed_in_300_myr) / (3e8 * mass)).log10(),
            chi_square,
            bands: seen.len(),
            anchored: seen.iter().any(|band| band.centre.is_finite()),
        })
    }

    /// Fills `seen` with the observed bands, and the templates as those bands see them.
    fn observe(
        &self,
        redshift: f64,
        photometry: impl Iterator<Item = (f64, f64)>,
        seen: &mut Vec<Seen>,
    ) {
        let RestFrameSettings { brightness, error_floor, anchor_error, .. } = self.settings;
        let shift = redshift.ln_1p() / TEMPLATES.step;
        let (bands, whole) = (self.observed_centres.len(), shift as usize);
        let along = shift - whole as f64;
        let (below, above) = self.observed[whole * bands..].split_at(bands);
        seen.clear();
        for (band, (value, error)) in photometry.enumerate() {
            let Some((flux, error)) = brightness.maggies(value, error) else { continue };
            let weight = (error.powi(2) + (LN_PER_MAG * error_floor * flux).powi(2)).recip();
            let anchors = error < LN_PER_MAG * anchor_error * flux;
            if weight.is_normal() {
                seen.push(Seen {
                    templates: from_fn(|t| {
                        below[band][t] + along * (above[band][t] - below[band][t])
                    }),
                    flux,
                    weight,
                    centre: if anchors {
                        self.observed_centres[band] - shift
                    } else {
                        f64::INFINITY
                    },
                    correction: 1.0,
                });
            }
        }
    }
}

fn best_mix(seen: &[Seen]) -> Mix {
    let (mut gram, mut target) = ([[0.0; COUNT]; COUNT], [0.0; COUNT]);
    for band in seen {
        for i in 0..COUNT {
            let weighted = band.weight * band.templates[i];
            target[i] += weighted * band.flux;
            gram[i] = from_fn(|j| gram[i][j] + weighted * band.templates[j]);
        }
    }
    nnls::solve(&gram, &target)
}
