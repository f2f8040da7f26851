//! From galsort's errors to ordinary Python exceptions.

use std::io;

use galsort::{Error, fem, kmeans, math, som};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) struct Failure(PyErr);

impl Failure {
    pub(crate) fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Read { cause, .. }
            | Error::Scratch { cause, .. }
            | Error::Table(
                galsort::io::Error::Read { cause, .. } | galsort::io::Error::Write { cause, .. },
            ) => Self(io::Error::new(cause.kind(), message).into()),
            // An exception from Dask comes back as it was raised.
            Error::Math(math::Error::Source(cause))
            | Error::KMeans(kmeans::Error::Math(math::Error::Source(cause)))
            | Error::Som(som::Error::Math(math::Error::Source(cause)))
            | Error::Fem(fem::Error::Math(math::Error::Source(cause))) => {
                cause.downcast::<PyErr>().map_or_else(Self::value, |raised| Self(*raised))
            }
            _ => Self::value(message),
        }
    }
}

macro_rules! through_galsort {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Error::from(error).into()
            }
        }
    )*};
}

through_galsort!(math::Error, kmeans::Error, som::Error, fem::Error);
through_galsort!(galsort::io::Error, galsort::astro::Error, galsort::select::Error);
