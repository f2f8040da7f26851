//! A first run that needs no files.

use crate::{Recipe, Result};

/// The name under which a recipe or a command reads the built-in table: 10,000 real SDSS and 2MASS
/// galaxies with rest-frame magnitudes, from kcorrect (Blanton & Roweis 2007).
pub const SAMPLE_TABLE: &str = "galsort:sdss";

pub(crate) const SAMPLE_CSV: &str = include_str!("../data/sdss_restframe.csv");

impl Recipe {
    /// All three models on the built-in table.
    pub fn demo() -> Result<Self> {
        Self::parse(include_str!("../data/demo.toml"), "demo.toml".as_ref())
    }
}
