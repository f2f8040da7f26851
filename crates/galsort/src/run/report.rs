//! Staging the report.

use std::path::PathBuf;

use galsort_io::Selection;

use super::context::Context;
use crate::Result;
use crate::astro::Stacks;
use crate::figures::RunFigure;
use crate::report::Run;

pub(super) const FILE: &str = "report.html";

/// Returns where the report will be, unless it is turned off. `labels` names the labels table.
pub(super) fn run(
    figures: &[RunFigure],
    stacks: Option<&Stacks>,
    features: &Selection,
    inputs: &[&PathBuf],
    labels: &str,
    context: &mut Context<'_>,
) -> Result<Option<PathBuf>> {
    let Context { recipe, training, observer, summary, sample, output, .. } = context;
    if !recipe.output.report {
        return Ok(None);
    }
    let ids = &training.sample_ids(recipe, features, *observer)?;
    let run = Run { recipe, summary, sample, ids, stacks, figures, inputs, labels };
    output.write(FILE, run.page()?)?;
    Ok(Some(recipe.output.dir.join(FILE)))
}
