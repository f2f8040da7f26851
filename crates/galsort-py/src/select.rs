//! Sweeps, and measures of partitions.

use galsort::fem::Variant;
use galsort::math::{RowSource, Sampled};
use galsort::select::{
    Agreement, Criterion, FemSweep, KMeansSweep, Partition, SILHOUETTE_ROWS, Separation,
    silhouettes,
};
use galsort::{FemStep, KMeansStep, Method};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use serde_json::json;

use crate::convert::{Arrays, settings};
use crate::error::{Failure, Result};
use crate::fit::{fem_result, numbered_fem, numbered_kmeans};
use crate::model::Model;
use crate::work::work;

type Labels<'py> = PyReadonlyArray1<'py, u16>;

/// The choice as JSON, and each trial: its model if it has one, and its figures as JSON.
type Swept = (String, Vec<(Option<Model>, String)>);

fn partition(labels: &Labels<'_>) -> Partition {
    Partition::from_labels(labels.as_array().to_vec())
}

/// The mean silhouette and its sampling error.
#[pyfunction]
pub(crate) fn silhouette(
    py: Python<'_>,
    arrays: Arrays<'_>,
    labels: Labels<'_>,
    most_rows: Option<usize>,
    seed: u64,
) -> Result<(f64, f64)> {
    let (given, classes) = (arrays.slices()?, partition(&labels));
    let found = work(py, |watch| {
        Ok(silhouettes(
            given.rows()?,
            &[&classes],
            most_rows.unwrap_or(SILHOUETTE_ROWS),
            seed,
            watch,
        )?)
    })?;
    let found = found
        .into_iter()
        .flatten()
        .next()
        .ok_or_else(|| Failure::value("a silhouette needs at least two classes"))?;
    Ok((found.mean, found.error))
}

#[pyfunction]
pub(crate) fn agreement(py: Python<'_>, first: Labels<'_>, second: Labels<'_>) -> Result<String> {
    let (first, second) = (partition(&first), partition(&second));
    work(py, |_| Ok(json!(Agreement::of(&first, &second)?).to_string()))
}

/// The groups of classes that density gaps keep apart.
#[pyfunction]
pub(crate) fn separation(
    py: Python<'_>,
    arrays: Arrays<'_>,
    labels: Labels<'_>,
) -> Result<Vec<Vec<usize>>> {
    let (given, classes) = (arrays.slices()?, partition(&labels));
    work(py, |_| Ok(Separation::of(given.rows()?, &classes)?.groups))
}

#[pyfunction]
pub(crate) fn sweep_kmeans(
    py: Python<'_>,
    arrays: Arrays<'_>,
    step: &str,
    seed: u64,
) -> Result<Swept> {
    let (given, step) = (arrays.slices()?, settings::<KMeansStep>(step)?);
    work(py, |watch| {
        let source = Sampled::new(given.rows()?, seed);
        let sweep = KMeansSweep::run(
            &step.settings(step.k.list()[0], seed),
            step.k.list(),
            &source,
            None,
            watch,
        )?;
        let mut trials = Vec::new();
        for trial in sweep.trials {
            let (fit, failure) = (
                trial
                    .fit
                    .clone()
                    .ok()
                    .map(|fit| numbered_kmeans(fit, source.sample()))
                    .transpose()?,
                trial.fit.err(),
            );
            let figures = json!({ "k": trial.k, "silhouette": trial.scores.silhouette.as_ref().map(|silhouette| silhouette.mean), "stability": trial.scores.stability.as_ref().map(|stability| stability.mean), "failure": failure, "fit": fit.as_ref().map(|fit| &fit.record) });
            trials.push((
                fit.map(|fit| {
                    Model(galsort::Model::unscaled(Method::KMeans(fit.model), given.features))
                }),
                figures.to_string(),
            ));
        }
        Ok((json!(sweep.choices).to_string(), trials))
    })
}

#[pyfunction]
pub(crate) fn sweep_fem(
    py: Python<'_>,
    arrays: Arrays<'_>,
    step: &str,
    criterion: &str,
    seed: u64,
) -> Result<Swept> {
    let (given, step, criterion) =
        (arrays.slices()?, settings::<FemStep>(step)?, settings::<Criterion>(criterion)?);
    work(py, |watch| {
        let (source, counts) = (Sampled::new(given.rows()?, seed), step.k.list());
        let sweep = FemSweep::run(
            &step.settings(counts[0], Variant::DBK, seed),
            counts,
            step.model.list(),
            &source,
            watch,
        )?;
        let choice = json!({ "best": sweep.best(criterion, None)?, "margin_over_null": sweep.margin_over_null()? });
        let mut trials = Vec::new();
        for trial in sweep.trials {
            let (fit, failure) = (
                trial.fit.clone().ok().map(|fit| numbered_fem(fit, source.sample())).transpose()?,
                trial.fit.err(),
            );
            let (method, fit) = fit.map(|fit| fem_result(fit, &step)).unzip();
            let figures = json!({ "k": trial.settings.k, "model": trial.settings.variant, "marks": trial.marks, "failure": failure, "fit": fit });
            trials.push((
                method.map(|method| Model(galsort::Model::unscaled(method, given.features))),
                figures.to_string(),
            ));
        }
        Ok((choice.to_string(), trials))
    })
}
