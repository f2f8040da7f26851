//! Applying a fitted model to the rows of a catalogue.

use galsort_io::{Batch, Catalogue, Selection};
use galsort_math::Rows;
use galsort_select::Partition;

use super::{Method, Preprocessing};
use crate::features::Screen;
use crate::{Error, Input, Observer, Result, Status};

impl Preprocessing {
    /// Selects the features from another catalogue, with the fit's sentinels as well as its own.
    pub(crate) fn select(
        &self,
        input: &Input,
        catalogue: &Catalogue,
        observer: &dyn Observer,
    ) -> Result<Selection> {
        let mut query = self.features.query(input, catalogue)?;
        query.nulls.inherit(&self.nulls, catalogue);
        query.nulls.detect &= self.nulls.detect;
        let selection = catalogue.select(&query)?;
        selection.notices().iter().for_each(|notice| observer.notice(&notice.to_string()));
        Ok(selection)
    }

    /// What `judge` makes of each usable row in a batch of the features, once it is scaled.
    pub(crate) fn judge<T>(
        &self,
        batch: &Batch,
        judge: impl FnOnce(Rows<'_>) -> Result<Vec<T>>,
    ) -> Result<(Vec<Status>, Vec<Option<T>>)> {
        let Screen { statuses, mut usable } = Screen::new(&self.features, batch);
        usable.scale(&self.scaling, !self.features.errors.is_empty());
        let mut found = judge(usable.into_dataset()?.rows())?.into_iter();
        let spread = statuses.iter().map(|&status| (status == Status::OK).then(|| found.next()));
        let spread = spread.map(Option::flatten).collect();
        Ok((statuses, spread))
    }
}

impl Method {
    /// The classes of scaled rows. A map has none.
    pub fn partition(&self, rows: Rows<'_>) -> Result<Partition> {
        match self {
            Self::KMeans(model) => Ok(Partition::of_kmeans(model, rows)?),
            Self::Fem { mixture, .. } => Ok(Partition::of_fem(mixture, rows)?),
            Self::Som { .. } => Err(Error::Settings("a map has no classes to compare with")),
        }
    }
}
