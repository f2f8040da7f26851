//! The commands.

mod assign;
mod fem;
mod inspect;
mod kmeans;
mod reference;
mod som;

use std::path::PathBuf;

use galsort::Recipe;

use crate::failure::Result;
use crate::fit_args::RunArgs;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Classify 10,000 built-in SDSS galaxies with all three models
    Demo(RunArgs),
    /// Run a recipe, such as the recipe.toml of an earlier run
    Run {
        /// The recipe
        recipe: PathBuf,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Fit k-means
    Kmeans(Box<kmeans::Args>),
    /// Train a self-organising map
    Som(Box<som::Args>),
    /// Fit Fisher-EM, a Gaussian mixture in a discriminative subspace
    Fem(Box<fem::Args>),
    /// Classify the rows of other tables with a saved model
    Assign(assign::Args),
    /// Describe a table (rows, columns, units, missing values, ranges) or a model
    Inspect(inspect::Args),
    #[command(flatten)]
    Astro(Box<crate::astro::Command>),
    /// Print a script that completes galsort's options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Demo(run) => run.run(Recipe::demo()?),
            Self::Run { recipe, run } => run.run(Recipe::open(&recipe)?),
            Self::Kmeans(args) => kmeans::run(*args),
            Self::Som(args) => som::run(*args),
            Self::Fem(args) => fem::run(*args),
            Self::Assign(args) => assign::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Astro(command) => command.run(),
            Self::Completions { shell } => reference::completions(shell),
            Self::Man => reference::man(),
        }
    }
}
