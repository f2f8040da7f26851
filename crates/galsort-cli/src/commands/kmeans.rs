//! `galsort kmeans`.

use galsort::select::Dbscan;
use galsort::{ClassCounts, KMeansStep};

use crate::class_args::ClassArgs;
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
    /// The reach of a row in the DBSCAN cross-check, in scaled units [default: that which makes 90% core rows]
    #[arg(long, value_name = "R", help_heading = "Evidence")]
    dbscan_radius: Option<f64>,
    /// The rows within that reach that make a core row
    #[arg(long, value_name = "N", default_value_t = Dbscan::default().min_rows, help_heading = "Evidence")]
    dbscan_min_rows: usize,
    #[command(flatten)]
    classes: ClassArgs,
    #[command(flatten)]
    fit: FitArgs,
}

pub(crate) fn run(args: Args) -> Result {
    let Args { k, select, starts, max_iterations, tolerance, classes, fit, .. } = args;
    let dbscan = Dbscan { radius: args.dbscan_radius, min_rows: args.dbscan_min_rows };
    let groups = classes.groups()?;
    fit.run(|recipe| {
        classes.add_tests(&mut recipe.evidence);
        recipe.kmeans =
            Some(KMeansStep { k, select, starts, max_iterations, tolerance, dbscan, groups })
    })
}
