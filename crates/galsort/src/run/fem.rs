//! The Fisher-EM step of a run.

use galsort_fem::{FemFit, FemModel, FemStart};
use galsort_math::RowSource;

use super::context::Context;
use crate::summary::{FemSummary, SelectedFem};
use crate::{Error, FemStep, Method, Result};

/// Fits each model and K, and returns the fit that labels the rows.
pub(super) fn run(step: &FemStep, context: &mut Context<'_>) -> Result<Method> {
    let (all, seed) = (&context.training.rows, context.recipe.seed);
    let complete =
        all.sample().precision().map(|_| all.complete_rows(context.room, seed)).transpose()?;
    let rows = complete.as_ref().unwrap_or(all);
    if rows.row_count() == 0 {
        return Err(Error::Settings(
            "Fisher-EM is fitted to rows that have every feature, and there are none",
        ));
    }
    if rows.row_count() < all.row_count() {
        context.notice(format!(
            "Fisher-EM is fitted to the {} rows that have every feature; it classifies the other {} from those that they have",
            rows.row_count(),
            all.row_count() - rows.row_count()
        ));
    }
    if !context.recipe.features.errors.is_empty() {
        context.notice("Fisher-EM does not use the errors");
    }

    let (counts, variants) = (step.k.list(), step.model.list());
    context.observer.begin("Fisher-EM", (counts.len() * variants.len() * step.starts) as u64);
    let mut best: Option<(f64, Method, SelectedFem)> = None;
    for (&k, &variant) in
        counts.iter().flat_map(|k| variants.iter().map(move |variant| (k, variant)))
    {
        let FemFit { model, mut record, starts } =
            step.settings(k, variant, seed).fit(rows, context.observer)?;
        let order =
            context.class_order(k, model.classify(all.sample())?.iter().map(|member| member.class));
        record.sizes = order.iter().map(|&class| record.sizes[class]).collect();
        let collapsed =
            starts.iter().filter(|start| matches!(start, FemStart::Collapsed(_))).count();
        if collapsed > 0 {
            context.notice(format!(
                "{variant} with K = {k}: {collapsed} of {} starts collapsed",
                starts.len()
            ));
        }
        if !record.converged {
            context.notice(format!(
                "{variant} with K = {k} had not converged after {} iterations",
                record.iterations
            ));
        }
        let mixture = Box::new(FemModel::new(model.parameters().reordered(&order))?);
        if step.select.is_none_or(|select| select == k)
            && best.as_ref().is_none_or(|best| record.bic() > best.0)
        {
            best = Some((
                record.bic(),
                Method::Fem { mixture, secure: step.secure },
                SelectedFem { model: variant, k },
            ));
        }
        context.summary.fem.push(FemSummary::new(variant, k, record));
    }
    let (_, method, selected) = best.ok_or(Error::Settings("no Fisher-EM fit was asked for"))?;
    context.summary.selected.fem = Some(selected);
    if let Method::Fem { mixture, .. } = &method {
        let features = context.recipe.features.values.iter().enumerate();
        for (_, feature) in features.filter(|(j, _)| !mixture.parameters().kept.contains(j)) {
            context.notice(format!(
                "Fisher-EM drops {feature}: it is constant, or follows from earlier features"
            ));
        }
    }
    Ok(method)
}
