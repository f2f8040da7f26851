use galsort_math::{Matrix, Rows, label_rows, map_chunks};

use crate::Error;

/// The most classes that a model can have.
pub const MOST_CLASSES: usize = 1000;

/// The centres of a fitted k-means.
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansModel {
    centres: Matrix,
}

impl KMeansModel {
    /// Takes one finite centre per row.
    pub fn new(centres: Matrix) -> Result<Self, Error> {
        check_classes(centres.rows())?;
        Rows::new(centres.values(), centres.columns())?;
        Ok(Self { centres })
    }

    /// The centres, one per row.
    pub fn centres(&self) -> &Matrix {
        &self.centres
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.centres.rows()
    }

    /// Each row's nearest centre, from 0, judged on the features that the row has.
    pub fn predict(&self, rows: Rows<'_>) -> Result<Vec<u16>, Error> {
        galsort_math::Error::check_shape("features", self.centres.columns(), rows.features())?;
        Ok(map_chunks(rows, |rows, labels| label_rows(rows, &self.centres, labels)))
    }
}

pub(crate) fn check_classes(k: usize) -> Result<(), galsort_math::Error> {
    galsort_math::Error::check_setting(
        "k",
        k as f64,
        "from 1 to 1000",
        (1..=MOST_CLASSES).contains(&k),
    )
}
