//! The k-means step of a run.

use galsort_kmeans::{KMeansFit, KMeansModel};
use galsort_math::RowSource;

use super::context::Context;
use crate::summary::{KMeansSummary, SelectedKMeans};
use crate::{KMeansStep, Method, Result};

/// Fits each k, and returns the one that labels the rows.
pub(super) fn run(step: &KMeansStep, context: &mut Context<'_>) -> Result<Method> {
    let (rows, counts) = (&context.training.rows, step.k.list());
    context.observer.begin("k-means", (counts.len() * step.starts) as u64);
    let mut methods = Vec::new();
    for &k in counts {
        let KMeansFit { model, mut record, .. } =
            step.settings(k, context.recipe.seed).fit(rows, context.observer)?;
        let order = context.class_order(k, model.predict(rows.sample())?);
        record.sizes = order.iter().map(|&class| record.sizes[class]).collect();
        if !record.converged {
            context.notice(format!(
                "k-means with k = {k} had not converged after {} iterations",
                record.iterations
            ));
        }
        if record.repairs > 0 {
            context.notice(format!(
                "k-means with k = {k} restarted an empty class {} times",
                record.repairs
            ));
        }
        let method = Method::KMeans(KMeansModel::new(model.centres().select_rows(&order))?);
        if counts.len() > 1 {
            context.save(&format!("models/kmeans-k{k}.model"), &method)?;
        }
        context.summary.kmeans.push(KMeansSummary { k, record });
        methods.push(method);
    }
    let chosen = counts.iter().position(|&k| Some(k) == step.select).unwrap_or(counts.len() - 1);
    context.summary.selected.kmeans = Some(SelectedKMeans { k: counts[chosen] });
    Ok(methods.swap_remove(chosen))
}
