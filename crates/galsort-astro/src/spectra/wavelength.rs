//! Wavelengths: air and vacuum, axes, and the common lines.

use serde::{Deserialize, Serialize};

use crate::Error;

/// Whether wavelengths are as measured in air or in a vacuum. They differ by 83 km/s.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Medium {
    Air,
    Vacuum,
}

impl Medium {
    /// A wavelength in this medium, expressed in another.
    pub fn convert(self, wavelength: f64, to: Self) -> f64 {
        match (self, to) {
            (Self::Air, Self::Vacuum) => air_to_vacuum(wavelength),
            (Self::Vacuum, Self::Air) => vacuum_to_air(wavelength),
            _ => wavelength,
        }
    }
}

/// The IAU standard (Morton 2000, eq. 8). Air is opaque below 2000 Å, where the index is held so that axes stay smooth.
fn refractive_index(vacuum: f64) -> f64 {
    let s2 = (1e4 / vacuum.max(2000.0)).powi(2);
    1.0 + 8.34254e-5 + 2.406147e-2 / (130.0 - s2) + 1.5998e-4 / (38.9 - s2)
}

/// The wavelength in air, in Å, by the IAU standard (Morton 2000).
pub fn vacuum_to_air(vacuum: f64) -> f64 {
    vacuum / refractive_index(vacuum)
}

/// The inverse of [`vacuum_to_air`], to 1e-8 Å.
pub fn air_to_vacuum(air: f64) -> f64 {
    (0..3).fold(air, |vacuum, _| air * refractive_index(vacuum))
}

/// Whether a valid axis rises rather than falls.
pub(crate) fn rising(axis: &[f64]) -> Result<bool, Error> {
    let [first, second, ..] = *axis else { return Err(Error::TooFewPixels { found: axis.len() }) };
    let rises = second > first;
    let in_order =
        |i: usize| i == 0 || if rises { axis[i] > axis[i - 1] } else { axis[i] < axis[i - 1] };
    match (0..axis.len()).find(|&i| !(axis[i] > 0.0 && axis[i].is_finite() && in_order(i))) {
        Some(i) => Err(Error::Axis { pixel: i + 1, wavelength: axis[i] }),
        None => Ok(rises),
    }
}

/// The edges of the pixels with these centres, of which there are at least two: half-way between neighbours.
pub(super) fn edges(centres: &[f64]) -> Vec<f64> {
    let last = centres.len() - 1;
    let mut edges = Vec::with_capacity(last + 2);
    edges.push(1.5 * centres[0] - 0.5 * centres[1]);
    edges.extend(centres.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])));
    edges.push(1.5 * centres[last] - 0.5 * centres[last - 1]);
    edges
}

/// A spectral feature worth marking on a plot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    /// Its label.
    pub name: &'static str,
    /// Its rest wavelength in a vacuum.
    pub vacuum: f64,
}

/// The strong optical features of galaxies, blue to red. The \[OII\] doublet appears once, at its middle.
pub const LINES: [Line; 13] = [
    Line { name: "[OII]", vacuum: 3728.48 },
    Line { name: "[NeIII]", vacuum: 3869.86 },
    Line { name: "K", vacuum: 3934.78 },
    Line { name: "H", vacuum: 3969.59 },
    Line { name: "Hδ", vacuum: 4102.89 },
    Line { name: "G", vacuum: 4305.61 },
    Line { name: "Hγ", vacuum: 4341.68 },
    Line { name: "Hβ", vacuum: 4862.68 },
    Line { name: "[OIII]", vacuum: 4960.30 },
    Line { name: "[OIII]", vacuum: 5008.24 },
    Line { name: "Mg b", vacuum: 5176.7 },
    Line { name: "Hα", vacuum: 6564.61 },
    Line { name: "[NII]", vacuum: 6585.27 },
];
