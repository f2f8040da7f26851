//! Arguments from Python, and results for it.

use galsort::math::{Matrix, Rows};
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::error::{Failure, Result};

pub(crate) type Array1<'py, T = f64> = Bound<'py, PyArray1<T>>;
pub(crate) type Array2<'py> = Bound<'py, PyArray2<f64>>;

/// The values, weights and precisions of some rows, borrowed from NumPy.
#[derive(FromPyObject)]
pub(crate) struct Arrays<'py>(
    PyReadonlyArray2<'py, f64>,
    Option<PyReadonlyArray1<'py, f64>>,
    Option<PyReadonlyArray2<'py, f64>>,
);

/// The same as plain slices, which can be checked and used without the GIL.
#[derive(Clone, Copy)]
pub(crate) struct Slices<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) features: usize,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) precision: Option<&'a [f64]>,
}

impl Arrays<'_> {
    pub(crate) fn slices(&self) -> Result<Slices<'_>> {
        Ok(Slices {
            values: row_major(&self.0)?,
            features: self.0.shape()[1],
            weights: self
                .1
                .as_ref()
                .map(|weights| weights.as_slice().map_err(Failure::value))
                .transpose()?,
            precision: self.2.as_ref().map(row_major).transpose()?,
        })
    }
}

impl<'a> Slices<'a> {
    pub(crate) fn rows(self) -> Result<Rows<'a>> {
        let rows = Rows::new(self.values, self.features).map_err(|error| {
            Failure::value(format!(
                "{error}: X may hold no infinity, and NaN or masked entries only with gaps=True"
            ))
        })?;
        let rows = self.weights.map_or(Ok(rows), |weights| rows.with_weights(weights))?;
        Ok(self.precision.map_or(Ok(rows), |precision| rows.with_precision(precision))?)
    }
}

fn row_major<'a>(array: &'a PyReadonlyArray2<'_, f64>) -> Result<&'a [f64]> {
    array
        .as_slice()
        .ok()
        .filter(|_| array.is_c_contiguous())
        .ok_or_else(|| Failure::value("the array is not in C order"))
}

pub(crate) fn matrix(array: &PyReadonlyArray2<'_, f64>) -> Result<Matrix> {
    Ok(Matrix::new(array.shape()[0], array.shape()[1], row_major(array)?.to_vec())?)
}

pub(crate) fn array2(py: Python<'_>, matrix: Matrix) -> Result<Array2<'_>> {
    let shape = [matrix.rows(), matrix.columns()];
    Ok(matrix.into_values().into_pyarray(py).reshape(shape)?)
}

pub(crate) fn settings<T: DeserializeOwned>(json: &str) -> Result<T> {
    // The place in a text that the user never saw would only confuse.
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(Failure::value)
}
