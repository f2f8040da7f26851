//! `galsort match`.

use std::path::PathBuf;

use galsort::astro::{BestMatches, MatchSettings, MatchStep, RedshiftGrid, Weighting};

use super::options::{SpectraArgs, range};
use super::{tell, usage};
use crate::failure::Result;
use crate::progress::Progress;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    spectra: SpectraArgs,
    /// A file or folder of template spectra (repeatable) [default: six SDSS composites]
    #[arg(long, value_name = "PATH")]
    templates: Vec<PathBuf>,
    /// Try the redshifts in this range
    #[arg(long, value_name = "LOW..HIGH", value_parser = range, allow_hyphen_values = true, conflicts_with = "redshift")]
    search: Option<[f64; 2]>,
    /// The spacing of those redshifts
    #[arg(long, value_name = "STEP", default_value_t = 0.001, requires = "search")]
    search_step: f64,
    /// The rest-frame range to fit, in Å [default: all that is shared]
    #[arg(long, value_name = "LOW..HIGH", value_parser = range)]
    range: Option<[f64; 2]>,
    /// Smooth both sides to this rest-frame FWHM in Å, or to the bluntest one's if that is larger
    #[arg(long, value_name = "FWHM", default_value_t = MatchSettings::default().resolution)]
    resolution: f64,
    /// How the pixels count
    #[arg(long, value_enum, default_value = "auto")]
    weighting: Weights,
    /// Write the whole ranked table: .csv, .ecsv, .fits or .parquet
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Weights {
    /// By their errors, unless the spectrum has none or is a stack
    Auto,
    /// By their errors
    Errors,
    /// Equally
    Uniform,
}

pub(crate) fn run(args: Args) -> Result {
    let weighting = match args.weighting {
        Weights::Auto => Weighting::Auto,
        Weights::Errors => Weighting::Errors,
        Weights::Uniform => Weighting::Uniform,
    };
    let (input, spectra) = args.spectra.split()?;
    let step = MatchStep {
        spectra,
        templates: args.templates,
        search: args.search.map(|range| RedshiftGrid { range, step: args.search_step }),
        method: MatchSettings { range: args.range, resolution: args.resolution, weighting },
    };
    step.check().map_err(usage)?;
    let (shown, report) = step.run(&input, args.output.as_deref(), &Progress::new())?;
    terminal::print(shown.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?;
    let hidden = report.rows.used - shown.len() as u64;
    terminal::notices((hidden > 0).then(|| {
        format!("{hidden} more spectra are not shown; the table that -o writes has them all")
    }));
    tell(&report, args.output.as_deref());
    Ok(())
}

fn describe(spectrum: &BestMatches) -> String {
    let lines = spectrum.best.iter().map(|(name, fit)| {
        let (chi_square, percent) = (fit.reduced_chi_square, 100.0 * fit.residual);
        format!(
            "\n  {chi_square:>9.3}  {percent:>7.2}%  {:>8.4}  {}",
            fit.redshift,
            terminal::plain(name)
        )
    });
    let path = terminal::plain(&spectrum.path.display().to_string());
    format!("{path}\n   chi2/dof  residual  redshift  template{}", lines.collect::<String>())
}
