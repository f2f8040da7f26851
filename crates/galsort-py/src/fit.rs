//! The three fits, on arrays or on a Dask collection.

use galsort::fem::{FemFit, FisherEm};
use galsort::kmeans::{KMeansFit, KMeansModel};
use galsort::math::{Accumulate, Error as MathError, RowSource, Rows, Sampled, order_by_median};
use galsort::{FemStep, KMeansStep, Method, SomStep};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::convert::{Array1, Arrays, matrix, settings};
use crate::error::Result;
use crate::model::{Model, labels};
use crate::remote::Remote;
use crate::work::{Pool, Watch, work_on};

/// The model, how the fit went as JSON, and the labels if the rows are here.
type Fitted<'py> = (Model, String, Option<Array1<'py, i64>>);

/// The rows of a fit.
enum Source<'a> {
    /// With a sample, unless the fit is given its start and needs none.
    Here(Option<Sampled<'a>>, Rows<'a>),
    /// A sample, and the way to all rows.
    Away(Rows<'a>, &'a Remote),
}

impl RowSource for Source<'_> {
    fn row_count(&self) -> usize {
        match self {
            Self::Here(_, rows) => rows.len(),
            Self::Away(_, remote) => remote.rows,
        }
    }

    fn sample(&self) -> Rows<'_> {
        match self {
            Self::Here(sampled, rows) => sampled.as_ref().map_or(*rows, Sampled::sample),
            Self::Away(sample, _) => *sample,
        }
    }

    fn in_memory(&self) -> Option<Rows<'_>> {
        match self {
            Self::Here(_, rows) => Some(*rows),
            Self::Away(..) => None,
        }
    }

    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> std::result::Result<M::Stats, MathError> {
        match self {
            Self::Here(_, rows) => rows.statistics(model, memos),
            Self::Away(_, remote) => remote.statistics(model),
        }
    }
}

fn fit<'py>(
    py: Python<'py>,
    arrays: &Arrays<'py>,
    remote: Option<&Remote>,
    sample_seed: Option<u64>,
    job: impl FnOnce(&Source<'_>, &Watch) -> Result<(Method, Value)> + Send,
) -> Result<Fitted<'py>> {
    let given = arrays.slices()?;
    let (method, record, labels) =
        work_on(py, if remote.is_some() { Pool::Waiting } else { Pool::Shared }, |watch| {
            let rows = given.rows()?;
            let source = remote.map_or_else(
                || Source::Here(sample_seed.map(|seed| Sampled::new(rows, seed)), rows),
                |remote| Source::Away(rows, remote),
            );
            let (method, record) = job(&source, watch)?;
            let labels = remote.is_none().then(|| labels(&method, rows)).transpose()?;
            Ok((method, record, labels))
        })?;
    Ok((
        Model(galsort::Model::unscaled(method, given.features)),
        record.to_string(),
        labels.map(|labels| labels.into_pyarray(py)),
    ))
}

/// The command line's order of classes: by descending median of the first feature.
fn usual_order(
    classes: usize,
    labels: impl IntoIterator<Item = u16>,
    sample: Rows<'_>,
) -> Vec<usize> {
    let rows = labels.into_iter().zip(sample.iter()).filter(|(_, row)| row.has(0));
    order_by_median(classes, rows.map(|(class, row)| (class, row.values[0], row.weight)))
}

pub(crate) fn numbered_kmeans(fit: KMeansFit, sample: Rows<'_>) -> Result<KMeansFit> {
    let order = usual_order(fit.model.classes(), fit.model.predict(sample)?, sample);
    Ok(fit.reordered(&order)?)
}

pub(crate) fn numbered_fem(fit: FemFit, sample: Rows<'_>) -> Result<FemFit> {
    let order = usual_order(
        fit.model.classes(),
        fit.model.classify(sample)?.iter().map(|member| member.class),
        sample,
    );
    Ok(fit.reordered(&order)?)
}

pub(crate) fn fem_result(FemFit { model, record, .. }: FemFit, step: &FemStep) -> (Method, Value) {
    let criteria =
        json!({ "aic": record.aic(), "bic": record.bic(), "icl": record.icl(), "record": record });
    (Method::Fem { mixture: Box::new(model), secure: step.secure }, criteria)
}

#[pyfunction]
pub(crate) fn fit_kmeans<'py>(
    py: Python<'py>,
    arrays: Arrays<'py>,
    remote: Option<PyRef<'py, Remote>>,
    step: &str,
    seed: u64,
    start: Option<PyReadonlyArray2<'py, f64>>,
) -> Result<Fitted<'py>> {
    let step: KMeansStep = settings(step)?;
    let (kmeans, start) =
        (step.settings(step.k.list()[0], seed), start.as_ref().map(matrix).transpose()?);
    fit(py, &arrays, remote.as_deref(), start.is_none().then_some(seed), |source, watch| {
        let fit = match start {
            Some(centres) => kmeans.fit_from(source, &KMeansModel::new(centres)?, watch)?,
            None => numbered_kmeans(kmeans.fit(source, watch)?, source.sample())?,
        };
        Ok((Method::KMeans(fit.model), json!(fit.record)))
    })
}

#[pyfunction]
pub(crate) fn fit_som<'py>(
    py: Python<'py>,
    arrays: Arrays<'py>,
    remote: Option<PyRef<'py, Remote>>,
    step: &str,
    seed: u64,
    start: Option<PyReadonlyArray2<'py, f64>>,
) -> Result<Fitted<'py>> {
    let (som, start) =
        (settings::<SomStep>(step)?.settings(seed)?, start.as_ref().map(matrix).transpose()?);
    fit(py, &arrays, remote.as_deref(), start.is_none().then_some(seed), |source, watch| {
        let fit = match start {
            Some(codebook) => som.fit_from(source, &codebook, watch)?,
            None => som.fit(source, watch)?,
        };
        Ok((Method::Som { map: fit.model, hits: fit.hits }, json!({ "curve": fit.curve })))
    })
}

/// Where Fisher-EM begins: at a model, or at a label for each of the rows that are here.
#[derive(FromPyObject)]
pub(crate) enum FemStart<'py> {
    Model(PyRef<'py, Model>),
    Labels(PyReadonlyArray1<'py, u16>),
}

#[pyfunction]
pub(crate) fn fit_fem<'py>(
    py: Python<'py>,
    arrays: Arrays<'py>,
    remote: Option<PyRef<'py, Remote>>,
    step: &str,
    seed: u64,
    start: Option<FemStart<'py>>,
) -> Result<Fitted<'py>> {
    let step: FemStep = settings(step)?;
    let fem: FisherEm = step.settings(step.k.list()[0], step.model.list()[0], seed);
    let (mixture, partition) = match &start {
        Some(FemStart::Model(model)) => (Some(model.mixture()?), None),
        Some(FemStart::Labels(labels)) => (None, Some([labels.as_array().to_vec()])),
        None => (None, None),
    };
    fit(py, &arrays, remote.as_deref(), start.is_none().then_some(seed), |source, watch| {
        let fit = match (mixture, partition) {
            (Some(mixture), _) => fem.resume(source, mixture, watch)?,
            (_, Some(partition)) => fem.fit_from(source, &partition, watch)?,
            (None, None) => numbered_fem(fem.fit(source, watch)?, source.sample())?,
        };
        Ok(fem_result(fit, &step))
    })
}
