//! `galsort measure`.

use std::path::PathBuf;

use galsort::astro::MeasureStep;

use super::options::SpectraArgs;
use super::tell;
use crate::failure::Result;
use crate::progress::Progress;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    spectra: SpectraArgs,
    /// The table to write: .csv, .ecsv, .fits or .parquet
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    let (input, spectra) = args.spectra.split()?;
    let report = MeasureStep { spectra }.run(&input, &args.output, &Progress::new())?;
    tell(&report, Some(&args.output));
    Ok(())
}
