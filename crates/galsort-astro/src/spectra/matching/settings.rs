//! What to fit, and how to weigh it.

use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_range};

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

/// Settings of [`match_templates`](crate::match_templates).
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
