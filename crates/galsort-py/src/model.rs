//! A model file's contents, as a Python object.

use std::path::PathBuf;

use galsort::io::{Catalogue, Expression};
use galsort::math::{Dataset, Matrix, Rows};
use galsort::som::{Grid, SomModel};
use galsort::{Method, fem::FemModel};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::convert::{Array1, Array2, Arrays, Slices, array2, matrix, settings};
use crate::error::{Failure, Result};
use crate::work::work;

/// A fitted model with its preprocessing. Rows are given in the features' own units.
#[pyclass(frozen, module = "galsort._native")]
pub(crate) struct Model(pub(crate) galsort::Model);

#[pymethods]
impl Model {
    // Even making a map is parallel work, and only the shared pool survives a fork.
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        work(py, |_| Ok(Self(galsort::Model::from_bytes(bytes, "the pickle".as_ref())?)))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.0.to_bytes()?),))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        work(py, |_| Ok(Self(galsort::Model::open(&path)?)))
    }

    #[staticmethod]
    fn from_codebook(
        py: Python<'_>,
        grid: &str,
        codebook: PyReadonlyArray2<'_, f64>,
    ) -> Result<Self> {
        let (grid, codebook): (Grid, _) = (settings(grid)?, matrix(&codebook)?);
        let map = work(py, |_| Ok(SomModel::new(grid, &codebook)?))?;
        let method = Method::Som { map, hits: vec![0; grid.cells()] };
        Ok(Self(galsort::Model::unscaled(method, codebook.columns())))
    }

    /// Writes a model file, with other features in the place of the model's own if they are given.
    fn save(&self, path: PathBuf, features: Option<Vec<String>>, gaps: bool) -> Result<()> {
        let mut model = self.0.clone();
        let own = &mut model.preprocessing.features;
        if let Some(features) = features {
            galsort::math::Error::check_shape("features", own.values.len(), features.len())?;
            own.values =
                features.iter().map(|text| text.parse()).collect::<std::result::Result<_, _>>()?;
        }
        own.gaps = gaps;
        Ok(model.save(&path)?)
    }

    /// The expression that is just this column.
    #[staticmethod]
    fn quote(column: &str) -> String {
        Expression::column(column).into()
    }

    fn describe(&self) -> String {
        self.0.to_json().to_string()
    }

    fn features(&self) -> usize {
        self.0.preprocessing.scaling.unit.len()
    }

    /// A map's training rows in each cell.
    fn hits<'py>(&self, py: Python<'py>) -> Result<Array1<'py, i64>> {
        Ok(Vec::from_iter(self.map()?.1.iter().map(|&hits| hits as i64)).into_pyarray(py))
    }

    fn centres<'py>(&self, py: Python<'py>) -> Result<Array2<'py>> {
        let centres = self.0.centres();
        array2(py, Matrix::new(centres.len(), self.features(), centres.concat())?)
    }

    /// The columns that the features and their errors use.
    fn columns(&self) -> Vec<&str> {
        let features = &self.0.preprocessing.features;
        features
            .values
            .iter()
            .chain(features.errors.values())
            .flat_map(Expression::columns)
            .collect()
    }

    /// The features of a table, NaN where they are missing, and their errors if the model has any.
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, PyReadonlyArray1<'py, f64>)>,
    ) -> Result<(Array2<'py>, Option<Array2<'py>>)> {
        let columns =
            columns.into_iter().map(|(name, values)| (name, values.as_array().to_vec())).collect();
        let batch = work(py, |watch| {
            Ok(self.0.evaluate(&Catalogue::from_numbers("the table", columns)?, watch)?)
        })?;
        let table = |columns: &[Vec<f64>]| {
            array2(py, Matrix::from_fn(batch.rows(), columns.len(), |i, j| columns[j][i]))
        };
        Ok((
            table(&batch.values)?,
            (!batch.errors.is_empty()).then(|| table(&batch.errors)).transpose()?,
        ))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        arrays: Arrays<'py>,
        errors: bool,
    ) -> Result<Array1<'py, i64>> {
        Ok(self.on_rows(py, &arrays, errors, |rows| labels(&self.0.method, rows))?.into_pyarray(py))
    }

    /// Each row's distance from its centre or cell.
    fn distances<'py>(
        &self,
        py: Python<'py>,
        arrays: Arrays<'py>,
        errors: bool,
    ) -> Result<Array1<'py>> {
        let centres = match &self.0.method {
            Method::KMeans(model) => model.centres(),
            Method::Som { map, .. } => map.codebook(),
            Method::Fem { .. } => {
                return Err(Failure::value("a mixture has densities, not distances"));
            }
        };
        let distances = self.on_rows(py, &arrays, errors, |rows| {
            let labelled = rows.iter().zip(labels(&self.0.method, rows)?);
            Ok(labelled
                .map(|(row, label)| {
                    galsort::math::squared_distance(row, centres.row(label as usize)).sqrt()
                })
                .collect::<Vec<_>>())
        })?;
        Ok(distances.into_pyarray(py))
    }

    /// The quantization and topographic errors.
    fn quality(&self, py: Python<'_>, arrays: Arrays<'_>, errors: bool) -> Result<(f64, f64)> {
        let quality =
            self.on_rows(py, &arrays, errors, |rows| Ok(self.map()?.0.survey(&rows)?.quality))?;
        Ok((quality.quantization_error, quality.topographic_error))
    }

    fn u_matrix<'py>(&self, py: Python<'py>) -> Result<Array1<'py>> {
        Ok(self.map()?.0.u_matrix().into_pyarray(py))
    }

    fn posteriors<'py>(&self, py: Python<'py>, arrays: Arrays<'py>) -> Result<Array2<'py>> {
        array2(py, self.on_rows(py, &arrays, false, |rows| Ok(self.mixture()?.posteriors(rows)?))?)
    }

    fn log_densities<'py>(&self, py: Python<'py>, arrays: Arrays<'py>) -> Result<Array1<'py>> {
        Ok(self
            .on_rows(py, &arrays, false, |rows| Ok(self.mixture()?.log_densities(rows)?))?
            .into_pyarray(py))
    }

    fn project<'py>(&self, py: Python<'py>, arrays: Arrays<'py>) -> Result<Array2<'py>> {
        array2(py, self.on_rows(py, &arrays, false, |rows| Ok(self.mixture()?.project(rows)?))?)
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        seed: u64,
    ) -> Result<(Array2<'py>, Array1<'py, u16>)> {
        let (rows, classes) = work(py, |_| Ok(self.mixture()?.sample(count, seed)?))?;
        Ok((array2(py, rows)?, classes.into_pyarray(py)))
    }
}

impl Model {
    pub(crate) fn mixture(&self) -> Result<&FemModel> {
        let Method::Fem { mixture, .. } = &self.0.method else {
            return Err(Failure::value("this is no Fisher-EM model"));
        };
        Ok(mixture)
    }

    fn map(&self) -> Result<(&SomModel, &[u64])> {
        let Method::Som { map, hits } = &self.0.method else {
            return Err(Failure::value("this is no map"));
        };
        Ok((map, hits))
    }

    /// Runs `job` on the scaled rows. `errors` says whether their precisions are more than marks of gaps.
    fn on_rows<T: Send>(
        &self,
        py: Python<'_>,
        arrays: &Arrays<'_>,
        errors: bool,
        job: impl FnOnce(Rows<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let (given, scaling) = (arrays.slices()?, &self.0.preprocessing.scaling);
        galsort::math::Error::check_shape("features", scaling.unit.len(), given.features)?;
        work(py, |_| {
            let rows = given.rows()?;
            if scaling.is_identity() {
                return job(rows);
            }
            let Slices { values, features, weights, precision } = given;
            let (mut values, mut precision) = (values.to_vec(), precision.map(<[f64]>::to_vec));
            scaling.apply(&mut values);
            precision
                .iter_mut()
                .filter(|_| errors)
                .for_each(|precision| scaling.apply_to_precision(precision));
            job(Dataset::new(values, features, weights.map(<[f64]>::to_vec), precision)?.rows())
        })
    }
}

pub(crate) fn labels(method: &Method, rows: Rows<'_>) -> Result<Vec<i64>> {
    fn widened<T: Sync>(found: Vec<T>, label: impl Fn(&T) -> i64 + Send + Sync) -> Vec<i64> {
        found.par_iter().with_min_len(1 << 14).map(label).collect()
    }
    Ok(match method {
        Method::KMeans(model) => widened(model.predict(rows)?, |&class| class.into()),
        Method::Som { map, .. } => widened(map.predict(rows)?, |found| found.index.into()),
        Method::Fem { mixture, .. } => widened(mixture.classify(rows)?, |best| best.class.into()),
    })
}
