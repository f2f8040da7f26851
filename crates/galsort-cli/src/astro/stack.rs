//! `galsort stack`.

use std::path::PathBuf;

use galsort::astro::{Combine, Grid, GroupBy, StackSettings, StackStep, StackSummary};

use super::options::{SpectraArgs, range};
use super::{tell, usage};
use crate::failure::Result;
use crate::fit_args::group_by;
use crate::progress::Progress;
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(mut_arg("id", |id| id.hide(true)), mut_arg("carry", |carry| carry.hide(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    spectra: SpectraArgs,
    /// One stack for each value of a column or expression, or for each bin, as in z:0.4,0.6,0.8 (repeatable)
    #[arg(long, value_name = "EXPR[:EDGES]", value_parser = group_by)]
    by: Vec<GroupBy>,
    /// How to combine the spectra at each pixel
    #[arg(long, value_enum, default_value = "mean")]
    combine: Method,
    /// Normalise each spectrum by its median in this rest-frame range [default: 4010..4600]
    #[arg(long, value_name = "LOW..HIGH", value_parser = range)]
    window: Option<[f64; 2]>,
    /// Stack the fluxes as they are
    #[arg(long, conflicts_with = "window")]
    no_normalise: bool,
    /// The rest-frame range to stack, in Å in a vacuum [default: 900..11000]
    #[arg(long, value_name = "LOW..HIGH", value_parser = range)]
    range: Option<[f64; 2]>,
    /// The pixel size in Å
    #[arg(long, default_value_t = StackSettings::default().grid.step)]
    step: f64,
    /// The number of bootstrap replicates; 0 for no errors
    #[arg(long, value_name = "N", default_value_t = StackSettings::default().bootstrap)]
    bootstrap: usize,
    /// Seeds the bootstrap
    #[arg(long, value_name = "N", default_value_t = StackSettings::default().seed)]
    seed: u64,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", default_value = "galsort-stacks")]
    output: PathBuf,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Method {
    Mean,
    Median,
    /// The mean weighted by inverse variance
    Weighted,
}

pub(crate) fn run(args: Args) -> Result {
    let defaults = StackSettings::default();
    let method = StackSettings {
        grid: Grid { range: args.range.unwrap_or(defaults.grid.range), step: args.step },
        normalise: !args.no_normalise,
        window: args.window.unwrap_or(defaults.window),
        combine: match args.combine {
            Method::Mean => Combine::Mean,
            Method::Median => Combine::Median,
            Method::Weighted => Combine::Weighted,
        },
        bootstrap: args.bootstrap,
        seed: args.seed,
    };
    let (input, spectra) = args.spectra.split()?;
    if input.id.is_some() || !input.carry.is_empty() {
        return Err(usage("stack writes no row for each spectrum, so it takes no --id or --carry"));
    }
    let step = StackStep { spectra, by: args.by, method };
    step.check().map_err(usage)?;
    let stacks = step.run(&input, &args.output, &Progress::new())?;
    tell(&stacks.report, Some(&args.output));
    terminal::print("   spectra  D4000n         group")?;
    stacks.groups.iter().try_for_each(|group| terminal::print(describe(&group.summary)))
}

fn describe(stack: &StackSummary) -> String {
    let value = stack.d4000n.map_or("-".to_owned(), |value| format!("{value:.3}"));
    let error = stack.d4000n_error.map_or(String::new(), |error| format!(" ± {error:.3}"));
    format!("{:>10}  {:<13}  {}", stack.spectra, value + &error, terminal::plain(&stack.group))
}
