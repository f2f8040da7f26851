//! The last steps of a run: the spectral angles, and the figures.

use super::context::Context;
use crate::astro::Stacks;
use crate::figures::{self, RunFigure, Source};
use crate::{Model, Result};

pub(super) fn run(
    models: &[Model],
    stacks: Option<&Stacks>,
    context: &mut Context<'_>,
) -> Result<Vec<RunFigure>> {
    let (recipe, training, observer) = (context.recipe, context.training, context.observer);
    let mut pca = recipe
        .pca
        .as_ref()
        .map(|step| step.stage(&recipe.input, context.output, observer))
        .transpose()?;
    if let Some(pca) = &mut pca {
        pca.report.lines().into_iter().for_each(|line| context.notice(format!("angles: {line}")));
        pca.rows = training.numbers.iter().map(|&row| pca.rows[row as usize].clone()).collect();
    }
    if !recipe.output.report {
        if !recipe.figure.is_empty() {
            context.notice("the recipe's figures are not drawn, since the report is turned off");
        }
        return Ok(Vec::new());
    }
    let Context { summary, sample, output, .. } = context;
    let source = Source {
        recipe,
        summary,
        sample,
        models,
        scaling: &training.scaling,
        stacks,
        pca: pca.as_ref(),
    };
    let figures = figures::write(&source, output)?;
    figures.iter().flat_map(|figure| &figure.notices).for_each(|notice| context.notice(notice));
    Ok(figures)
}
