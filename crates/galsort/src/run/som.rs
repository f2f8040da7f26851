//! The map step of a run.

use galsort_som::SomFit;

use super::context::Context;
use crate::summary::SomSummary;
use crate::{Groups, Method, Model, Result, SomStep};

pub(super) fn run(step: &SomStep, context: &mut Context<'_>) -> Result<Model> {
    let (som, training, observer) =
        (step.settings(context.recipe.seed)?, context.training, context.observer);
    observer.begin("self-organising map", som.epochs as u64);
    let fit = som.fit(&training.rows, observer)?;
    let (quality, SomFit { model, curve, hits }) = (fit.quality(), fit);
    context.summary.som = Some(SomSummary {
        width: som.grid.width(),
        height: som.grid.height(),
        quality,
        holdout: training
            .holdout
            .as_ref()
            .map(|rows| model.survey(rows))
            .transpose()?
            .map(|survey| survey.quality),
        empty_cells: hits.iter().filter(|&&hits| hits == 0).count(),
        labels: Vec::new(),
        coverage: None,
        curve,
    });
    Ok(context.model(Method::Som { map: model, hits }, Groups::default()))
}
