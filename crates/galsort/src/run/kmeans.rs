//! The k-means step of a run.

use galsort_math::RowSource;
use galsort_select::{Bootstrap, KMeansSweep, Partition, SILHOUETTE_ROWS, is_at_edge};

use super::context::Context;
use super::evidence::Chosen;
use super::findings;
use crate::summary::{KMeansSummary, SelectedKMeans};
use crate::{Groups, KMeansStep, Method, Model, Result};

/// Fits each k, and returns the one that labels the rows.
pub(super) fn run(step: &KMeansStep, context: &mut Context<'_>) -> Result<Model> {
    let (training, observer, seed) = (context.training, context.observer, context.recipe.seed);
    let (rows, counts) = (training.rows.sample(), step.k.list());
    observer.begin("k-means", (counts.len() * step.starts) as u64);
    let holdout = training.holdout.as_ref().map(RowSource::sample);
    let mut sweep = KMeansSweep::run(
        &step.settings(counts[0], seed),
        counts,
        &training.rows,
        holdout,
        observer,
    )?;

    let mut levels = Vec::new();
    for trial in &mut sweep.trials {
        if let Ok(fit) = &mut trial.fit {
            let order = context.class_order(trial.k, fit.model.predict(rows)?);
            *fit = fit.clone().reordered(&order)?;
            if let Some(silhouette) = &mut trial.scores.silhouette {
                silhouette.by_class =
                    order.iter().map(|&class| silhouette.by_class[class]).collect();
            }
            levels.push(Partition::of_kmeans(&fit.model, rows)?);
            if counts.len() > 1 {
                let model = context.model(Method::KMeans(fit.model.clone()), Groups::default());
                context.save(&format!("models/kmeans-k{}.model", trial.k), &model)?;
            }
        }
        let summary = KMeansSummary::from(&*trial);
        tell_about(&summary, context);
        context.summary.kmeans.push(summary);
    }
    if context.summary.kmeans.iter().any(|fit| fit.silhouette_error > Some(0.0)) {
        context.notice(format!("silhouettes come from a seeded sample of {SILHOUETTE_ROWS} rows"));
    }

    let (choices, k) = (sweep.choices, step.select.unwrap_or(sweep.choices.default));
    let (fit, settings) = (sweep.fit(k)?, step.settings(k, seed));
    let model = context.model(Method::KMeans(fit.model.clone()), step.groups.clone());
    let chosen = Chosen {
        model: &model,
        sizes: &fit.record.sizes,
        levels: &levels,
        resample: &|bootstrap: Bootstrap| {
            Ok(bootstrap.kmeans(&settings, &fit.model, rows, observer)?)
        },
        refit_steps: step.starts,
        refit: &|features| {
            let fewer = rows.select_features(features)?;
            Ok(Method::KMeans(settings.fit(&fewer.rows(), observer)?.model))
        },
    };
    let mut evidence = chosen.examine(context)?;
    let scores = sweep.trials.iter().filter(|trial| trial.k == k).map(|trial| &trial.scores);
    let silhouettes =
        scores.flat_map(|scores| &scores.silhouette).flat_map(|found| &found.by_class);
    for (class, &silhouette) in evidence.classes.iter_mut().zip(silhouettes) {
        class.silhouette = Some(silhouette);
    }
    let mut selected = SelectedKMeans {
        k,
        overruled: step.select.is_some(),
        at_edge: is_at_edge(choices.default, counts),
        choices,
        dbscan: step.dbscan.cross_check(rows, seed, observer)?,
        evidence,
    };
    selected.evidence.findings = findings::of_kmeans(&selected, &context.summary.kmeans);
    context.summary.selected.kmeans = Some(selected);
    context.sample.kmeans = levels;
    Ok(model)
}

fn tell_about(KMeansSummary { k, failure, record, .. }: &KMeansSummary, context: &mut Context<'_>) {
    let mut tell = |news: String| context.notice(format!("k-means with k = {k} {news}"));
    if let Some(failure) = failure {
        tell(format!("failed: {failure}"));
    } else if !record.converged {
        tell(format!("had not converged after {} iterations", record.iterations));
    }
    if record.repairs > 0 {
        tell(format!("restarted an empty class {} times", record.repairs));
    }
}
