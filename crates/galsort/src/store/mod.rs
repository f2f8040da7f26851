//! Where the rows of a fit live: in memory if they fit the budget, and otherwise in a scratch file.
//! Either way the models see the same chunks and the same sample, and so give the same result.

mod builder;
mod slab;
mod spill;

use std::path::Path;

pub use galsort_math::SAMPLE_ROWS;
use galsort_math::{Accumulate, Dataset, Error as MathError, RowSource, Rows, accumulate_onto};

pub(crate) use self::builder::StoreBuilder;
pub(crate) use self::slab::Slab;
use self::spill::Spill;
use crate::Result;

/// The rows of a fit.
pub(crate) struct Store {
    place: Place,
    /// The sample's positions, ascending, and its rows; `None` if it would be every row.
    sample: Option<(Vec<usize>, Dataset)>,
}

enum Place {
    Memory(Dataset),
    File(Spill),
}

/// What a [`Store`] may use.
#[derive(Clone, Copy)]
pub(crate) struct Room<'a> {
    pub(crate) bytes: u64,
    pub(crate) scratch: &'a Path,
}

impl Store {
    /// Which rows are in the sample, ascending.
    pub(crate) fn sample_positions(&self) -> Vec<usize> {
        self.sample
            .as_ref()
            .map_or_else(|| (0..self.row_count()).collect(), |sample| sample.0.clone())
    }

    /// Changes every row, and the sample alike.
    pub(crate) fn change(self, change: impl Fn(&mut Slab)) -> Result<Self> {
        let changed = |mut slab: Slab| {
            change(&mut slab);
            slab.into_dataset()
        };
        let place = match self.place {
            Place::Memory(dataset) => Place::Memory(changed(dataset.into())?),
            Place::File(mut spill) => {
                for index in 0..spill.slabs() {
                    spill.write(index, changed(spill.read(index)?)?.rows())?;
                }
                Place::File(spill)
            }
        };
        let sample =
            self.sample.map(|(positions, rows)| changed(rows.into()).map(|rows| (positions, rows)));
        Ok(Self { place, sample: sample.transpose()? })
    }

    /// A copy of the rows that have every feature, without precisions.
    pub(crate) fn complete_rows(&self, room: Room<'_>, seed: u64) -> Result<Self> {
        let mut complete =
            StoreBuilder::new(Slab { precision: None, ..Slab::like(self.sample()) }, room);
        self.for_each_slab(|rows| {
            rows.iter()
                .filter(|row| (0..rows.features()).all(|j| row.has(j)))
                .try_for_each(|row| complete.push(row))
        })?;
        complete.finish(seed)
    }

    fn for_each_slab(&self, mut visit: impl FnMut(Rows<'_>) -> Result<()> + Send) -> Result<()> {
        let spill = match &self.place {
            Place::Memory(dataset) => return visit(dataset.rows()),
            Place::File(spill) => spill,
        };
        let read = |index: usize| -> Result<Option<Dataset>> {
            Ok(if index < spill.slabs() { Some(spill.read(index)?.into_dataset()?) } else { None })
        };
        let (mut current, mut index) = (read(0)?, 0);
        while let Some(slab) = current {
            index += 1;
            let (visited, next) = rayon::join(|| visit(slab.rows()), || read(index));
            current = visited.and(next)?;
        }
        Ok(())
    }

    fn gather(&self, positions: &[usize]) -> Result<Dataset> {
        let (mut wanted, mut first, mut gathered) = (positions.iter().peekable(), 0, None);
        self.for_each_slab(|rows| {
            let gathered = gathered.get_or_insert_with(|| Slab::like(rows));
            while let Some(position) = wanted.next_if(|&&position| position < first + rows.len()) {
                gathered.push(rows.row(position - first));
            }
            first += rows.len();
            Ok(())
        })?;
        Ok(gathered.ok_or(MathError::Empty("rows"))?.into_dataset()?)
    }
}

impl RowSource for Store {
    fn row_count(&self) -> usize {
        match &self.place {
            Place::Memory(dataset) => dataset.rows().len(),
            Place::File(spill) => spill.rows,
        }
    }

    fn sample(&self) -> Rows<'_> {
        match (&self.sample, &self.place) {
            (Some((_, rows)), _) | (None, Place::Memory(rows)) => rows.rows(),
            (None, Place::File(_)) => unreachable!("only more rows than a sample go to a file"),
        }
    }

    fn in_memory(&self) -> Option<Rows<'_>> {
        match &self.place {
            Place::Memory(dataset) => Some(dataset.rows()),
            Place::File(_) => None,
        }
    }

    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, MathError> {
        if let Some(rows) = self.in_memory() {
            return rows.statistics(model, memos);
        }
        let mut total = None;
        let pass = self.for_each_slab(|rows| {
            total = accumulate_onto(total.take(), model, rows, &mut Vec::new());
            Ok(())
        });
        pass.map_err(|error| MathError::Source(error.into()))?;
        total.ok_or(MathError::Empty("rows"))
    }
}
