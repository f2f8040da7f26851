//! The astronomy commands.

mod cut;
mod matching;
mod measure;
mod options;
mod pca;
mod rest_frame;
mod stack;

use galsort::astro::Report;

use crate::failure::{Failure, Result};
use crate::terminal;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Classify galaxies by a published selection, such as UVJ or a BPT diagram
    Cut(cut::Args),
    /// Derive rest-frame magnitudes, stellar masses and sSFR from photometry
    Restframe(rest_frame::Args),
    /// Stack spectra by class, redshift bin or any other column
    Stack(stack::Args),
    /// Measure D4000n, equivalent widths and line ratios on spectra or stacks
    Measure(measure::Args),
    /// Rank template spectra by how well they fit
    Match(matching::Args),
    /// Find the eigenspectra of some spectra, and each one's angles theta and phi
    Pca(pca::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Cut(args) => cut::run(args),
            Self::Restframe(args) => rest_frame::run(args),
            Self::Stack(args) => stack::run(args),
            Self::Measure(args) => measure::run(args),
            Self::Match(args) => matching::run(args),
            Self::Pca(args) => pca::run(args),
        }
    }
}

/// A setting that fails its check was wrongly typed.
fn usage(error: impl ToString) -> Failure {
    Failure::Usage(error.to_string())
}

/// Tells the user what became of the rows.
fn tell(report: &Report, output: Option<&std::path::Path>) {
    terminal::notices(report.lines());
    output.into_iter().for_each(|path| terminal::wrote(&report.rows, path));
}
