//! `galsort cut`.

use std::path::PathBuf;

use galsort::astro::{Cut, CutStep, Valley};
use galsort::io::Expression;

use super::options::{CosmologyArgs, pair};
use super::{tell, usage};
use crate::failure::Result;
use crate::table_args::TableArgs;
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(mut_arg("tables", |tables| tables.required(false).required_unless_present("list")))]
pub(crate) struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// Show every cut, with its axes, source and range of validity
    #[arg(long, exclusive = true)]
    list: bool,
    /// The cut to apply, such as uvj-williams09
    #[arg(long, value_name = "NAME", required_unless_present_any = ["list", "lower"], conflicts_with = "lower")]
    cut: Option<String>,
    /// The cut's horizontal quantity, such as "M_V - M_J"
    #[arg(short, value_name = "EXPR", allow_hyphen_values = true)]
    x: Option<Expression>,
    /// The cut's vertical quantity
    #[arg(
        short,
        value_name = "EXPR",
        allow_hyphen_values = true,
        required_unless_present = "list"
    )]
    y: Option<Expression>,
    /// Each row's redshift; rows outside the cut's range are marked, and get no class
    #[arg(long, value_name = "EXPR")]
    redshift: Option<Expression>,
    /// Raise every boundary by this much
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    offset: f64,
    /// Instead of --cut, the blue edge of your own green valley
    #[arg(long, value_name = "SLOPE,INTERCEPT", value_parser = line, allow_hyphen_values = true, requires = "upper")]
    lower: Option<[f64; 2]>,
    /// Its red edge
    #[arg(long, value_name = "SLOPE,INTERCEPT", value_parser = line, allow_hyphen_values = true, requires = "lower")]
    upper: Option<[f64; 2]>,
    /// The table to write: .csv, .ecsv, .fits or .parquet
    #[arg(short, long, value_name = "FILE", required_unless_present = "list")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cosmology: CosmologyArgs,
}

fn line(text: &str) -> std::result::Result<[f64; 2], String> {
    pair(text, ",").ok_or_else(|| "write two numbers as SLOPE,INTERCEPT".into())
}

pub(crate) fn run(args: Args) -> Result {
    let (Some(y), Some(output)) = (args.y, args.output) else {
        return terminal::print(Cut::all().iter().map(describe).collect::<Vec<_>>().join("\n\n"));
    };
    let valley = args.lower.zip(args.upper).map(|(lower, upper)| Valley { lower, upper });
    let (redshift, offset, cosmology) = (args.redshift, args.offset, args.cosmology.into());
    let step = CutStep { name: args.cut, valley, x: args.x, y, redshift, offset, cosmology };
    step.check().map_err(usage)?;
    let (sizes, report) = step.run(&args.table.into_input()?, &output)?;
    tell(&report, Some(&output));
    sizes.iter().try_for_each(|(class, rows)| terminal::print(format_args!("{rows:>10}  {class}")))
}

fn describe(cut: &Cut) -> String {
    let needed = if cut.evolves { "; needs --redshift" } else { "" };
    let redshifts = cut
        .redshifts
        .map_or("no range is given".to_owned(), |[low, high]| format!("{low} to {high}{needed}"));
    let lines = [
        ("x", cut.x),
        ("y", Some(cut.y)),
        ("redshift", Some(&redshifts)),
        ("source", Some(cut.source)),
        ("note", cut.note),
        ("unverified", cut.unverified),
    ];
    let lines =
        lines.into_iter().filter_map(|(label, text)| Some(format!("\n  {label:<10}  {}", text?)));
    cut.name.to_owned() + &lines.collect::<String>()
}
