//! `galsort som`.

use std::path::PathBuf;

use galsort::som::{Lattice, Rule, Start};
use galsort::{Input, MapSize, SomStep};

use crate::failure::Result;
use crate::fit_args::{FitArgs, pair, word};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The width and height, in cells
    #[arg(long, value_name = "WxH", default_value = "30x30")]
    size: MapSize,
    /// rect (8 neighbours) or hex (6)
    #[arg(long, default_value = "rect", value_parser = word::<Lattice>)]
    grid: Lattice,
    /// Join opposite edges
    #[arg(long)]
    torus: bool,
    /// The full passes over the rows
    #[arg(long, value_name = "N", default_value_t = SomStep::default().epochs)]
    epochs: usize,
    /// batch or online
    #[arg(long, default_value = "batch", value_parser = word::<Rule>)]
    rule: Rule,
    /// Where the cells begin: pca or random
    #[arg(long, default_value = "pca", value_parser = word::<Start>)]
    start: Start,
    /// The neighbourhood's width, in cells [default: a quarter of the longer side, and 1]
    #[arg(long, value_name = "FIRST,LAST", value_parser = pair)]
    sigma: Option<[f64; 2]>,
    /// The online rule's learning rate [default: 0.5,0.02]
    #[arg(long, value_name = "FIRST,LAST", value_parser = pair)]
    rate: Option<[f64; 2]>,
    /// A second catalogue with the same columns, to find the cells that only it reaches (repeatable)
    #[arg(long, value_name = "TABLE", help_heading = "Evidence")]
    coverage: Vec<PathBuf>,
    #[command(flatten)]
    fit: FitArgs,
}

pub(crate) fn run(args: Args) -> Result {
    let Args { size, grid, torus, epochs, rule, start, sigma, rate, coverage: tables, fit } = args;
    fit.run(|recipe| {
        recipe.coverage = (!tables.is_empty()).then(|| Input { tables, ..Input::default() });
        recipe.som = Some(SomStep { size, grid, torus, epochs, rule, start, sigma, rate })
    })
}
