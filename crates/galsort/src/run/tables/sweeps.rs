//! The tables with a line for each fit or start.

use galsort_io::OutputDir;

use super::Table;
use crate::{Result, Summary};

pub(super) fn write(summary: &Summary, output: &mut OutputDir) -> Result<()> {
    let selected = &summary.selected;
    Table::of(&summary.kmeans)
        .count("k", |fit| fit.k)
        .word("selected", |fit| selected.kmeans.as_ref().map(|own| own.k == fit.k))
        .number("inertia", |fit| fit.record.inertia)
        .number("silhouette", |fit| fit.silhouette)
        .number("silhouette_error", |fit| fit.silhouette_error)
        .number("holdout_silhouette", |fit| fit.holdout_silhouette)
        .number("stability", |fit| fit.stability)
        .number("gap", |fit| fit.gap.map(|gap| gap.value))
        .number("gap_error", |fit| fit.gap.map(|gap| gap.error))
        .word("converged", |fit| fit.record.converged)
        .word("failure", |fit| &fit.failure)
        .write("kmeans_sweep", output)?;

    let starts = summary.kmeans.iter().filter_map(|fit| Some((fit.k, fit.starts.as_ref()?)));
    Table::of(starts.flat_map(|(k, all)| (0..all.by_start.len()).map(move |i| (k, i, all))))
        .count("k", |&(k, ..)| k)
        .count("start", |&(_, i, _)| i + 1)
        .number("inertia", |&(_, i, all)| all.inertias[i])
        .number("stability", |&(_, i, all)| all.by_start[i])
        .write("kmeans_starts", output)?;

    Table::of(&summary.fem)
        .word("model", |fit| fit.model)
        .count("k", |fit| fit.k)
        .word("selected", |fit| {
            selected.fem.as_ref().map(|own| (own.model, own.k) == (fit.model, fit.k))
        })
        .number("log_likelihood", |fit| fit.record.log_likelihood)
        .count("parameters", |fit| fit.failure.is_none().then_some(fit.record.parameters))
        .number("aic", |fit| fit.aic)
        .number("bic", |fit| fit.bic)
        .number("icl", |fit| fit.icl)
        .count("dimension", |fit| fit.failure.is_none().then_some(fit.marks.dimension))
        .word("saturated", |fit| fit.marks.saturated)
        .word("on_rounding", |fit| fit.marks.on_rounding)
        .word("floored", |fit| fit.record.floored)
        .word("converged", |fit| fit.record.converged)
        .count("iterations", |fit| fit.record.iterations)
        .count("guarded_from", |fit| fit.record.guarded_from)
        .count("smallest_class", |fit| fit.record.sizes.iter().min().map(|&rows| rows as usize))
        .word("failure", |fit| &fit.failure)
        .write("fem_sweep", output)
}
