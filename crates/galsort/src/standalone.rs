//! Models for callers whose rows are in memory, and not in files.

use std::path::Path;

use galsort_io::{AtomicFile, Batch, Catalogue, Expression, NullPolicy};
use galsort_math::{Scale, Scaling};

use crate::{Features, Groups, Input, Method, Model, Observer, Preprocessing, Result};

impl Model {
    /// A model of `features` plain numbers, which a table without a header calls col1, col2 and so on.
    pub fn unscaled(method: Method, features: usize) -> Self {
        let values = (1..=features).map(|j| Expression::column(&format!("col{j}"))).collect();
        let preprocessing = Preprocessing {
            features: Features { values, scale: Scale::None, ..Features::default() },
            scaling: Scaling::identity(features),
            nulls: NullPolicy::default(),
            id: None,
            filter: None,
        };
        Self { preprocessing, method, groups: Groups::default() }
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let (bytes, file) = (self.to_bytes()?, AtomicFile::new(path, &[] as &[&Path])?);
        std::fs::write(file.path(), bytes)
            .map_err(|cause| galsort_io::Error::Write { path: path.to_owned(), cause })?;
        Ok(file.commit()?)
    }

    /// The model's features for every row, unscaled and NaN where missing, with their errors if it has any.
    pub fn evaluate(&self, catalogue: &Catalogue, observer: &dyn Observer) -> Result<Batch> {
        Ok(self.preprocessing.select(&Input::default(), catalogue, observer)?.collect()?)
    }
}
