//! Staging the report.

use std::path::PathBuf;

use arrow_cast::display::{ArrayFormatter, FormatOptions};
use galsort_io::Batch;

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
    ids: &[String],
    inputs: &[&PathBuf],
    labels: &str,
    context: &mut Context<'_>,
) -> Result<Option<PathBuf>> {
    let Context { recipe, summary, sample, output, .. } = context;
    if !recipe.output.report {
        return Ok(None);
    }
    let run = Run { recipe, summary, sample, ids, stacks, figures, inputs, labels };
    output.write(FILE, run.page()?)?;
    Ok(Some(recipe.output.dir.join(FILE)))
}

/// What the labels call these rows of a batch: their ids, or else their numbers from 1.
pub(super) fn ids(batch: &Batch, rows: impl Iterator<Item = usize>, has_id: bool) -> Vec<String> {
    if !has_id {
        return rows.map(|i| (batch.first_row + i as u64 + 1).to_string()).collect();
    }
    match ArrayFormatter::try_new(batch.carried.column(0), &FormatOptions::default()) {
        Ok(ids) => rows.map(|i| ids.value(i).to_string()).collect(),
        Err(error) => rows.map(|_| error.to_string()).collect(),
    }
}
