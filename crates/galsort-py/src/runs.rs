//! Whole runs, from files to files.

use std::ffi::OsString;
use std::path::PathBuf;

use galsort::{Assign, Recipe};
use pyo3::prelude::*;
use serde_json::json;

use crate::convert::settings;
use crate::error::Result;
use crate::model::Model;
use crate::work::work;

/// Runs the command line, the program's name first, and returns its exit code.
#[pyfunction]
pub(crate) fn command_line(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| galsort_cli::run(args))
}

/// Runs a recipe, given as a file or as JSON. Returns the summary as JSON, the labels' path and the models.
#[pyfunction]
pub(crate) fn run_recipe(
    py: Python<'_>,
    file: Option<PathBuf>,
    json: &str,
    output: Option<PathBuf>,
) -> Result<(String, PathBuf, Vec<Model>)> {
    let mut recipe = file.map_or_else(|| settings(json), |file| Ok(Recipe::open(&file)?))?;
    recipe.output.dir = output.unwrap_or(recipe.output.dir);
    let outcome = work(py, |watch| Ok(recipe.run(watch)?))?;
    Ok((
        json!(outcome.summary).to_string(),
        outcome.labels,
        outcome.models.into_iter().map(Model).collect(),
    ))
}

/// Labels tables with a model file, and returns the row counts as JSON.
#[pyfunction]
pub(crate) fn assign(
    py: Python<'_>,
    model: PathBuf,
    input: &str,
    output: PathBuf,
    gaps: bool,
) -> Result<String> {
    let assign = Assign { model, input: settings(input)?, gaps };
    Ok(json!(work(py, |watch| Ok(assign.run(&output, watch)?))?).to_string())
}
