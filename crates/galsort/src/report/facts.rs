//! The parts of the summary and the recipe that the page puts into words. Nothing here names a folder.

use std::path::Path;

use serde_json::{Value, json};

use super::Run;
use crate::summary::{Comparison, Evidence};

pub(super) fn of(run: &Run<'_>) -> Value {
    let Run { recipe, summary, .. } = *run;
    let (kmeans, fem) = (summary.selected.kmeans.as_ref(), summary.selected.fem.as_ref());
    let joined = recipe.input.joins.iter().map(|join| &join.table);
    let others = summary.comparisons.iter().filter(|pair| !pair.same_sweep);
    json!({
        "galsort": summary.galsort,
        "tables": recipe.input.tables.iter().chain(joined).map(|path| file_name(path)).collect::<Vec<_>>(),
        "id": recipe.input.id,
        "where": recipe.input.filter,
        "seed": recipe.seed.to_string(),
        "labels": run.labels,
        "rows": summary.rows,
        "notices": notices(run),
        "features": recipe.features,
        "described": run.sample.described.len(),
        "names": recipe.figures.labels,
        "stamp": [&recipe.figures.watermark, &recipe.figures.stamp],
        "kmeans": kmeans.map(|fit| json!({
            "step": recipe.kmeans,
            "tried": summary.kmeans.iter().map(|fit| fit.k).collect::<Vec<_>>(),
            "overruled": fit.overruled,
            "at_edge": fit.at_edge,
            "choices": fit.choices,
            "evidence": evidence(&fit.evidence),
        })),
        "fem": fem.map(|fit| json!({
            "step": recipe.fem,
            "tried": summary.fem.iter().map(|fit| fit.k).collect::<Vec<_>>(),
            "overruled": fit.overruled,
            "at_edge": fit.at_edge,
            "model": fit.model,
            "criterion": fit.criterion.to_string(),
            "secure": fit.secure,
            "one_gaussian": summary.null_model.as_ref().is_some_and(|null| null.preferred),
            "evidence": evidence(&fit.evidence),
        })),
        "som": summary.som.as_ref().map(|som| json!({
            "step": recipe.som,
            "width": som.width,
            "height": som.height,
            "empty_cells": som.empty_cells,
            "quality": som.quality,
            "coverage": som.coverage.as_ref().map(|second| json!({
                "rows": second.rows,
                "uncovered_rows": second.uncovered_rows,
                "expected_uncovered": second.expected_uncovered,
            })),
        })),
        "stack": recipe.stack.as_ref().map(|step| json!({
            "of": step.column(recipe),
            "secure": step.secure,
            "method": step.method,
        })),
        "comparisons": others.map(comparison).collect::<Vec<_>>(),
    })
}

fn evidence(evidence: &Evidence) -> Value {
    json!({
        "findings": evidence.findings,
        "groups": evidence.separation.groups.len(),
        "deepest_valley": evidence.deepest_valley,
        "classes": evidence.classes,
        "resamples": evidence.bootstrap.as_ref().map(|bootstrap| bootstrap.resamples),
        "importance": evidence.importance,
    })
}

fn comparison(Comparison { first, second, agreement, .. }: &Comparison) -> Value {
    json!({
        "first": first,
        "second": second,
        "rows": agreement.rows,
        "adjusted_rand": agreement.adjusted_rand,
        "matched": agreement.matched,
    })
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// All that the user was told, but for the rows left out, which the page says itself.
fn notices(run: &Run<'_>) -> Vec<String> {
    let left_out: Vec<String> = run.summary.rows.counts.lines().collect();
    let without_folders = |notice: &String| {
        run.inputs.iter().fold(notice.clone(), |notice, path| {
            notice.replace(&path.display().to_string(), &file_name(path))
        })
    };
    let notices = run.summary.notices.iter().filter(|notice| !left_out.contains(notice));
    notices.map(without_folders).collect()
}
