//! `galsort assign`.

use std::path::PathBuf;

use galsort::Assign;

use crate::failure::Result;
use crate::progress::Progress;
use crate::table_args::TableArgs;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A model file, such as galsort-out/fem.model
    model: PathBuf,
    /// The labels; the extension sets the format: csv, ecsv, fits or parquet
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Classify a row that lacks some features from those that it has
    #[arg(long)]
    gaps: bool,
    #[command(flatten)]
    table: TableArgs,
}

pub(crate) fn run(args: Args) -> Result {
    let assign = Assign { model: args.model, input: args.table.into_input()?, gaps: args.gaps };
    let counts = assign.run(&args.output, &Progress::new())?;
    terminal::wrote(&counts, &args.output);
    Ok(())
}
