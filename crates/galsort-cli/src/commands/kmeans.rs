//! `galsort kmeans`.

use galsort::{ClassCounts, KMeansStep};

use crate::failure::Result;
use crate::fit_args::FitArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The numbers of classes: 6, 2..6 or 2,3,5
    #[arg(short, value_name = "K", default_value = "2..10")]
    k: ClassCounts,
    /// Label the rows with this number of classes, in place of galsort's choice
    #[arg(long, value_name = "K")]
    select: Option<usize>,
    /// The k-means++ starts for each k
    #[arg(long, value_name = "N", default_value_t = KMeansStep::default().starts)]
    starts: usize,
    /// The most iterations of a start
    #[arg(long, value_name = "N", default_value_t = KMeansStep::default().max_iterations)]
    max_iterations: usize,
    /// End a start when its centres move less than this share of the variance; 0 waits until no row moves
    #[arg(long, default_value_t = KMeansStep::default().tolerance)]
    tolerance: f64,
    #[command(flatten)]
    fit: FitArgs,
}

pub(crate) fn run(args: Args) -> Result {
    let Args { k, select, starts, max_iterations, tolerance, fit } = args;
    fit.run(|recipe| {
        recipe.kmeans = Some(KMeansStep { k, select, starts, max_iterations, tolerance })
    })
}
