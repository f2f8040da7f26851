//! How the photometry is given, and how far it is trusted.

use std::f64::consts::LN_10;

use serde::{Deserialize, Serialize};

use crate::Cosmology;
use crate::error::{Error, require};

/// The change in ln(flux) over one magnitude.
pub(super) const LN_PER_MAG: f64 = 0.4 * LN_10;
pub(super) const MIN_BANDS: usize = 3;

/// How brightnesses and their errors are given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Brightness {
    /// AB magnitudes. Those outside -5 to 50, such as 99 and -99, mean "not observed".
    #[default]
    Magnitudes,
    /// Fluxes, which may be negative. An error of zero means "not observed".
    Fluxes {
        /// The AB magnitude of a flux of 1: 22.5 for nanomaggies, 23.9 for µJy.
        zero_point: f64,
    },
}

impl Brightness {
    /// The flux and its error in maggies, if the band was observed.
    pub(super) fn maggies(self, value: f64, error: f64) -> Option<(f64, f64)> {
        match self {
            Self::Magnitudes => ((-5.0..50.0).contains(&value) && (0.0..50.0).contains(&error))
                .then(|| {
                    let flux = (-LN_PER_MAG * value).exp();
                    (flux, LN_PER_MAG * error * flux)
                }),
            Self::Fluxes { zero_point } => (value.is_finite() && error.is_finite() && error > 0.0)
                .then(|| {
                    let unit = (-LN_PER_MAG * zero_point).exp();
                    (value * unit, error * unit)
                }),
        }
    }
}

/// Settings of a [`RestFrameFitter`](crate::RestFrameFitter).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RestFrameSettings {
    /// Magnitudes or fluxes.
    pub brightness: Brightness,
    /// Added in quadrature to every error, in magnitudes, since the templates are no better than this.
    pub error_floor: f64,
    /// A band with a larger error, in magnitudes, anchors nothing.
    pub anchor_error: f64,
    /// Sets the distances.
    pub cosmology: Cosmology,
}

impl Default for RestFrameSettings {
    fn default() -> Self {
        Self {
            brightness: Brightness::Magnitudes,
            error_floor: 0.03,
            anchor_error: 0.3,
            cosmology: Cosmology::default(),
        }
    }
}

impl RestFrameSettings {
    /// Checks that every setting, and the number of observed bands, is in range.
    pub fn check(&self, bands: usize) -> Result<(), Error> {
        self.cosmology.check()?;
        require("the number of observed bands", bands as f64, bands >= MIN_BANDS, "at least 3")?;
        require("the error floor", self.error_floor, self.error_floor >= 0.0, "zero or more")?;
        require("the anchor error", self.anchor_error, self.anchor_error > 0.0, "positive")?;
        if let Brightness::Fluxes { zero_point } = self.brightness {
            require(
                "the zero point",
                zero_point,
                zero_point.abs() < 100.0,
                "an AB magnitude, such as 22.5",
            )?;
        }
        Ok(())
    }
}
