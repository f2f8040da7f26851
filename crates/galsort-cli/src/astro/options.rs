//! Options that several astronomy commands share.

use galsort::Input;
use galsort::astro::{Cosmology, SpectrumColumns};
use galsort::io::Expression;

use crate::failure::Result;
use crate::table_args::TableArgs;

/// A table that lists spectra, or the spectra themselves.
#[derive(Debug, clap::Args)]
#[command(mut_arg("tables", |tables| tables.value_name("SPECTRUM|TABLE").help("Spectrum files, or folders of them; with --spectrum, tables that list them")))]
pub(super) struct SpectraArgs {
    #[command(flatten)]
    table: TableArgs,
    /// The column that holds each spectrum's path, relative to its table
    #[arg(long, value_name = "COLUMN")]
    spectrum: Option<String>,
    /// Each spectrum's redshift [default: the one in its file]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    redshift: Option<Expression>,
}

impl SpectraArgs {
    pub(super) fn split(self) -> Result<(Input, SpectrumColumns)> {
        Ok((
            self.table.into_input()?,
            SpectrumColumns { path: self.spectrum, redshift: self.redshift },
        ))
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct CosmologyArgs {
    /// The Hubble constant in km/s/Mpc
    #[arg(long, default_value_t = Cosmology::default().h0, help_heading = "Cosmology")]
    h0: f64,
    /// The matter density of the flat universe
    #[arg(long, value_name = "OMEGA", default_value_t = Cosmology::default().omega_matter, help_heading = "Cosmology")]
    omega_matter: f64,
}

impl From<CosmologyArgs> for Cosmology {
    fn from(CosmologyArgs { h0, omega_matter }: CosmologyArgs) -> Self {
        Self { h0, omega_matter }
    }
}

/// Reads `LOW..HIGH`.
pub(super) fn range(text: &str) -> std::result::Result<[f64; 2], String> {
    pair(text, "..").ok_or_else(|| "write two numbers as LOW..HIGH".into())
}

/// Reads two numbers with a separator between them.
pub(super) fn pair(text: &str, separator: &str) -> Option<[f64; 2]> {
    let (first, second) = text.split_once(separator)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}
