//! The options that the fitting commands share.

use std::path::PathBuf;

use galsort::astro::GroupBy;
use galsort::io::{Expression, Format};
use galsort::math::Scale;
use galsort::{Bytes, EvidenceStep, Features, Recipe};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::table_args::TableArgs;
use crate::{account, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct FitArgs {
    #[command(flatten)]
    table: TableArgs,
    /// A feature: a column, or an expression such as "g - r" (repeatable, one each)
    #[arg(
        short,
        long,
        value_name = "EXPR",
        required = true,
        allow_hyphen_values = true,
        help_heading = "Features"
    )]
    feature: Vec<Expression>,
    /// zscore, robust or none
    #[arg(long, default_value = "zscore", value_parser = word::<Scale>, help_heading = "Features")]
    scale: Scale,
    /// Each row's weight; weights are scaled to a mean of 1
    #[arg(long, value_name = "EXPR", help_heading = "Features")]
    weight: Option<Expression>,
    /// Take the weights as they are, as counts of repeated rows
    #[arg(long, requires = "weight", help_heading = "Features")]
    weight_counts: bool,
    /// A column's 1-sigma error, such as g=g_err or z=0.001; distances become chi-square (repeatable)
    #[arg(long, value_name = "COLUMN=EXPR", value_parser = error_of, help_heading = "Features")]
    error: Vec<(String, Expression)>,
    /// Classify a row that lacks some features from those that it has
    #[arg(long, help_heading = "Features")]
    gaps: bool,
    /// Number the classes by descending median of this [default: the first feature]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Features")]
    order_by: Option<Expression>,
    /// A quantity to describe in each class or cell, besides the features (repeatable)
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Evidence")]
    describe: Vec<Expression>,
    /// Another classification to compare with: a column, a condition, or bins as in z:0,0.5,1 (repeatable)
    #[arg(long, value_name = "EXPR[:EDGES]", value_parser = group_by, allow_hyphen_values = true, help_heading = "Evidence")]
    compare: Vec<GroupBy>,
    /// The model file of another fit to compare with (repeatable)
    #[arg(long, value_name = "MODEL", help_heading = "Evidence")]
    compare_model: Vec<PathBuf>,
    /// Keep this share of the rows out of the fit, and test it on them
    #[arg(long, value_name = "FRACTION", default_value_t = 0.0, help_heading = "Run")]
    holdout: f64,
    #[command(flatten)]
    run: RunArgs,
}

impl FitArgs {
    /// Runs the recipe that `add_model` completes.
    pub(crate) fn run(self, add_model: impl FnOnce(&mut Recipe)) -> Result {
        let Self { feature: values, scale, weight, weight_counts, gaps, order_by, holdout, .. } =
            self;
        let given = self.error.len();
        let features = Features {
            values,
            scale,
            gaps,
            weight,
            weight_counts,
            order_by,
            errors: self.error.into_iter().collect(),
        };
        if features.errors.len() < given {
            return Err(Failure::Usage("a column is given two errors".to_owned()));
        }
        let Self { describe, compare, compare_model: compare_models, .. } = self;
        let evidence =
            EvidenceStep { describe, compare, compare_models, ..EvidenceStep::default() };
        let mut recipe = Recipe {
            input: self.table.into_input()?,
            features,
            holdout,
            evidence,
            ..Recipe::default()
        };
        refuse_stray_words(&recipe.input.tables)?;
        add_model(&mut recipe);
        recipe.check().map_err(|error| Failure::Usage(error.to_string()))?;
        self.run.run(recipe)
    }
}

/// In `-f g r` and in an unquoted `-f g - r`, the words after `g` would be taken for tables.
fn refuse_stray_words(tables: &[PathBuf]) -> Result {
    let is_word = |table: &&PathBuf| {
        !table.to_string_lossy().contains(['.', '/', '\\', ':', '[']) && !table.exists()
    };
    match tables.iter().find(is_word).filter(|_| tables.len() > 1) {
        Some(word) => Err(Failure::Usage(format!(
            "there is no table {word:?}; give each feature its own -f, and put an expression in quotes"
        ))),
        None => Ok(()),
    }
}

/// The options that overrule any recipe.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Run")]
pub(crate) struct RunArgs {
    /// The folder for the results [default: galsort-out, or the recipe's]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The format of the labels: csv, ecsv, fits or parquet [default: the input's]
    #[arg(long)]
    format: Option<Format>,
    /// Write no report and no figures
    #[arg(long)]
    no_report: bool,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: Option<u64>,
    /// Keep features that take more memory than this in a scratch file [default: 2G]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Bytes>,
}

impl RunArgs {
    /// Runs the recipe, and prints an account of what it found.
    pub(crate) fn run(self, mut recipe: Recipe) -> Result {
        let output = &mut recipe.output;
        output.dir = self.output.unwrap_or(output.dir.clone());
        output.format = self.format.or(output.format);
        output.report &= !self.no_report;
        output.memory = self.memory.unwrap_or(output.memory);
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        let outcome = recipe.run(&Progress::new())?;
        terminal::print(account::of_run(&outcome))
    }
}

/// Reads an option as a recipe spells it.
pub(crate) fn word<T: DeserializeOwned>(text: &str) -> std::result::Result<T, value::Error> {
    T::deserialize(text.to_lowercase().into_deserializer())
}

/// Reads two numbers with a comma between them.
pub(crate) fn pair(text: &str) -> std::result::Result<[f64; 2], &'static str> {
    let numbers = text
        .split_once(',')
        .and_then(|(a, b)| Some([a.trim().parse().ok()?, b.trim().parse().ok()?]));
    numbers.ok_or("expected two numbers with a comma between them")
}

/// Reads an expression, with the edges of its bins after a colon if it has any.
pub(crate) fn group_by(text: &str) -> std::result::Result<GroupBy, String> {
    let numbers = |edges: &str| {
        edges.split(',').map(|edge| edge.trim().parse().ok()).collect::<Option<Vec<f64>>>()
    };
    let binned = text.rsplit_once(':').and_then(|(value, edges)| Some((value, numbers(edges)?)));
    let (value, edges) = binned.unwrap_or((text, Vec::new()));
    Ok(GroupBy {
        value: value.parse().map_err(|error: galsort::io::Error| error.to_string())?,
        edges,
    })
}

fn error_of(text: &str) -> std::result::Result<(String, Expression), String> {
    let (column, error) = text.split_once('=').ok_or("expected COLUMN=EXPR, such as g=g_err")?;
    Ok((column.trim().to_owned(), error.parse::<Expression>().map_err(|error| error.to_string())?))
}
