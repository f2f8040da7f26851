use galsort_math::{Row, RowSource, sample_positions};

use super::spill::Spill;
use super::{Place, Room, SAMPLE_ROWS, Slab, Store};
use crate::Result;

/// Gathers rows into a [`Store`].
pub(crate) struct StoreBuilder<'a> {
    room: Room<'a>,
    pending: Slab,
    spill: Option<Spill>,
    /// With this many rows pending, they go to the file.
    most_pending: usize,
}

impl<'a> StoreBuilder<'a> {
    pub(crate) fn new(empty: Slab, room: Room<'a>) -> Self {
        // A sample is kept in memory in any case, so fewer rows than that never go to a file.
        let most_pending =
            usize::try_from(room.bytes / empty.row_bytes() as u64).unwrap_or(usize::MAX - 1);
        Self { room, pending: empty, spill: None, most_pending: most_pending.max(SAMPLE_ROWS) + 1 }
    }

    pub(crate) fn push(&mut self, row: Row<'_>) -> Result<()> {
        self.pending.push(row);
        if self.pending.values.len() >= self.most_pending.saturating_mul(self.pending.features) {
            self.flush(false)?;
        }
        Ok(())
    }

    /// Moves the pending rows to the file: the whole slabs, or at the end all of them.
    fn flush(&mut self, end: bool) -> Result<()> {
        let empty = Slab { values: Vec::new(), weights: None, precision: None, ..self.pending };
        let pending = std::mem::replace(&mut self.pending, empty).into_dataset()?;
        self.pending = Slab::like(pending.rows());
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(Spill::create(self.room.scratch, self.pending.clone())?),
        };
        for rows in pending.rows().chunks(spill.slab_rows) {
            if end || rows.len() == spill.slab_rows {
                spill.write(spill.slabs(), rows)?;
            } else {
                rows.iter().for_each(|row| self.pending.push(row));
            }
        }
        self.most_pending = spill.slab_rows;
        Ok(())
    }

    pub(crate) fn finish(mut self, seed: u64) -> Result<Store> {
        if self.spill.is_some() {
            self.flush(true)?;
        }
        let place = match self.spill {
            Some(spill) => Place::File(spill),
            None => Place::Memory(self.pending.into_dataset()?),
        };
        let mut store = Store { place, sample: None };
        if let Some(positions) = sample_positions(store.row_count(), SAMPLE_ROWS, seed) {
            let sample = store.gather(&positions)?;
            store.sample = Some((positions, sample));
        }
        Ok(store)
    }
}
