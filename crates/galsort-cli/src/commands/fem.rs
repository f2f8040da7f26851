//! `galsort fem`.

use galsort::fem::{FisherStep, Guard};
use galsort::select::Criterion;
use galsort::{ClassCounts, FemStep, Secure, Variants};

use crate::class_args::ClassArgs;
use crate::failure::Result;
use crate::fit_args::{FitArgs, pair, word};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The numbers of classes: 12, 2..13 or 2,3,5
    #[arg(short, value_name = "K", default_value = "2..13")]
    k: ClassCounts,
    /// all, or some of DkBk,DkB,DBk,DB,AkjBk,AkjB,AkBk,AkB,AjBk,AjB,ABk,AB
    #[arg(long, default_value = "DBk")]
    model: Variants,
    /// Label the rows with this number of classes, in place of galsort's choice
    #[arg(long, value_name = "K")]
    select: Option<usize>,
    /// What the fit is chosen by: bic, icl or aic
    #[arg(long, default_value = "bic", value_parser = word::<Criterion>)]
    criterion: Criterion,
    /// The most starts of each fit
    #[arg(long, value_name = "N", default_value_t = FemStep::default().starts)]
    starts: usize,
    /// How the subspace is found: orthogonal or svd
    #[arg(long, value_name = "STEP", default_value = "orthogonal", value_parser = word::<FisherStep>)]
    f_step: FisherStep,
    /// The most dimensions of the subspace [default: one less than the classes or the features]
    #[arg(long, value_name = "D")]
    dimension: Option<usize>,
    /// When to keep the likelihood from falling: auto, always or never
    #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = word::<Guard>)]
    guard: Guard,
    /// The most cycles of a start
    #[arg(long, value_name = "N", default_value_t = FemStep::default().max_iterations)]
    max_iterations: usize,
    /// End a start when the log-likelihood changes by less than this per row, twice running
    #[arg(long, default_value_t = FemStep::default().tolerance)]
    tolerance: f64,
    /// The least standard deviation of a class in any direction, in scaled units
    #[arg(long, value_name = "SIGMA", default_value_t = FemStep::default().floor)]
    floor: f64,
    /// A secure member's first probability is over FIRST, and its second under SECOND [default: 0.5,0.45]
    #[arg(long, value_name = "FIRST,SECOND", value_parser = pair)]
    secure: Option<[f64; 2]>,
    #[command(flatten)]
    classes: ClassArgs,
    #[command(flatten)]
    fit: FitArgs,
}

pub(crate) fn run(args: Args) -> Result {
    let step = FemStep {
        k: args.k,
        model: args.model,
        select: args.select,
        starts: args.starts,
        f_step: args.f_step,
        dimension: args.dimension,
        guard: args.guard,
        max_iterations: args.max_iterations,
        tolerance: args.tolerance,
        floor: args.floor,
        criterion: args.criterion,
        secure: args
            .secure
            .map_or_else(Secure::default, |[first, second]| Secure { first, second }),
        groups: args.classes.groups()?,
    };
    args.fit.run(|recipe| {
        args.classes.add_tests(&mut recipe.evidence);
        recipe.fem = Some(step)
    })
}
