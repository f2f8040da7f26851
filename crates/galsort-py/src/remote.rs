//! Passes over rows on other machines. The fit's loop stays here; a pass goes out as bytes, and one
//! set of statistics per worker comes back.

use std::any::type_name;

use galsort::math::{Accumulate, Error as MathError, Merge, PassVisitor, Rows, accumulate_onto};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert::{Array1, Arrays};
use crate::error::{Failure, Result};
use crate::work::work;

/// The way to some rows elsewhere: `ask(name, request)` returns the replies of [`accumulate`].
#[pyclass(frozen, module = "galsort._native")]
pub(crate) struct Remote {
    pub(crate) rows: usize,
    ask: Py<PyAny>,
}

#[pymethods]
impl Remote {
    #[new]
    fn new(rows: usize, ask: Py<PyAny>) -> Self {
        Self { rows, ask }
    }
}

impl Remote {
    pub(crate) fn statistics<M: Accumulate>(
        &self,
        model: &M,
    ) -> std::result::Result<M::Stats, MathError> {
        let exchange = || -> Result<Vec<Option<M::Stats>>> {
            let request = encode(model)?;
            let replies: Vec<PyBackedBytes> = Python::attach(|py| {
                self.ask.call1(py, (type_name::<M>(), PyBytes::new(py, &request)))?.extract(py)
            })?;
            replies.iter().map(|reply| decode(reply)).collect()
        };
        let mut parts = exchange()
            .map_err(|failure| MathError::Source(Box::new(PyErr::from(failure))))?
            .into_iter()
            .flatten();
        let mut total = parts.next().ok_or(MathError::Empty("rows"))?;
        parts.for_each(|part| total.merge(part));
        Ok(total)
    }
}

/// A worker's side: the merged statistics of one pass over its partitions.
#[pyfunction]
pub(crate) fn accumulate<'py>(
    py: Python<'py>,
    name: &str,
    request: &[u8],
    partitions: Vec<Arrays<'py>>,
) -> Result<Bound<'py, PyBytes>> {
    let partitions = partitions.iter().map(Arrays::slices).collect::<Result<Vec<_>>>()?;
    let reply = work(py, |_| {
        let partitions = partitions.iter().map(|slices| slices.rows()).collect::<Result<_>>()?;
        let mut server = Server { name, request, partitions, reply: None };
        galsort::math::visit_passes(&mut server);
        galsort::kmeans::visit_passes(&mut server);
        galsort::som::visit_passes(&mut server);
        galsort::fem::visit_passes(&mut server);
        server
            .reply
            .ok_or_else(|| Failure::value(format!("this worker's galsort has no pass {name}")))?
    })?;
    Ok(PyBytes::new(py, &reply))
}

struct Server<'a> {
    name: &'a str,
    request: &'a [u8],
    partitions: Vec<Rows<'a>>,
    reply: Option<Result<Vec<u8>>>,
}

impl PassVisitor for Server<'_> {
    fn visit<M: Accumulate>(&mut self) {
        if self.name == type_name::<M>() {
            self.reply = Some(decode::<M>(self.request).and_then(|model| {
                let add = |total, &rows| accumulate_onto(total, &model, rows, &mut Vec::new());
                encode(&self.partitions.iter().fold(None, add))
            }));
        }
    }
}

/// Which rows make the sample that starts come from; `None` if all do.
#[pyfunction]
pub(crate) fn sample_positions(
    py: Python<'_>,
    rows: usize,
    size: usize,
    seed: u64,
) -> Option<Array1<'_, usize>> {
    galsort::math::sample_positions(rows, size, seed).map(|positions| positions.into_pyarray(py))
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, bincode::config::legacy()).map_err(Failure::value)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(bincode::serde::decode_from_slice(bytes, bincode::config::legacy())
        .map_err(Failure::value)?
        .0)
}
