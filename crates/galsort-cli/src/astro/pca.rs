//! `galsort pca`.

use std::path::PathBuf;

use galsort::astro::{Grid, PcaSettings, PcaStep};
use galsort::io::Format;

use super::options::{SpectraArgs, range};
use super::{tell, usage};
use crate::failure::Result;
use crate::progress::Progress;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    spectra: SpectraArgs,
    /// The number of eigenspectra
    #[arg(long, value_name = "N", default_value_t = PcaSettings::default().components)]
    components: usize,
    /// The rest-frame range, in Å in a vacuum [default: 3700..5500]
    #[arg(long, value_name = "LOW..HIGH", value_parser = range)]
    range: Option<[f64; 2]>,
    /// The pixel size in Å
    #[arg(long, default_value_t = PcaSettings::default().grid.step)]
    step: f64,
    /// The most rounds of fitting and gap filling
    #[arg(long, value_name = "N", default_value_t = PcaSettings::default().max_iterations)]
    max_iterations: usize,
    /// A file or folder of templates to place on the same diagram (repeatable)
    #[arg(long, value_name = "PATH")]
    templates: Vec<PathBuf>,
    /// The format of the tables: csv, ecsv, fits or parquet
    #[arg(long, default_value = "csv")]
    format: Format,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", default_value = "galsort-pca")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    let grid =
        Grid { range: args.range.unwrap_or(PcaSettings::default().grid.range), step: args.step };
    let method =
        PcaSettings { grid, components: args.components, max_iterations: args.max_iterations };
    method.check().map_err(usage)?;
    let (input, spectra) = args.spectra.split()?;
    let step = PcaStep { spectra, templates: args.templates, method, format: args.format };
    let outcome = step.run(&input, &args.output, &Progress::new())?;
    tell(&outcome.report, Some(&args.output));
    let describe = |(k, share): (u32, &f64)| {
        terminal::print(format_args!("eigenspectrum {k} holds {:.3}%", 100.0 * share))
    };
    (1..).zip(&outcome.pca.shares).try_for_each(describe)
}
