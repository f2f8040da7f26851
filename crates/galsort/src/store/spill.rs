//! Rows in a scratch file, for fits that are larger than their memory budget.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use galsort_math::Rows;

use super::Slab;
use crate::{Error, Result};

/// A nameless file of slabs, each a whole number of every model's chunks, but for the last.
pub(super) struct Spill {
    file: Mutex<File>,
    folder: PathBuf,
    empty: Slab,
    pub(super) slab_rows: usize,
    pub(super) rows: usize,
}

impl Spill {
    pub(super) fn create(folder: &Path, empty: Slab) -> Result<Self> {
        const SLAB_BYTES: usize = 8 << 20;
        const LARGEST_CHUNK: usize = 8192;
        let slab_rows = (SLAB_BYTES / empty.row_bytes()).max(1).next_multiple_of(LARGEST_CHUNK);
        let file = Mutex::new(tempfile::tempfile_in(folder).map_err(failed(folder))?);
        Ok(Self { file, folder: folder.to_owned(), empty, slab_rows, rows: 0 })
    }

    pub(super) fn slabs(&self) -> usize {
        self.rows.div_ceil(self.slab_rows)
    }

    /// Writes slab `index`, which is an old one or the next.
    pub(super) fn write(&mut self, index: usize, rows: Rows<'_>) -> Result<()> {
        self.rows = self.rows.max(index * self.slab_rows + rows.len());
        let parts = [Some(rows.values()), rows.precision(), rows.weights()];
        self.at(index, |file| {
            parts.iter().flatten().try_for_each(|part| file.write_all(bytemuck::cast_slice(part)))
        })
    }

    pub(super) fn read(&self, index: usize) -> Result<Slab> {
        let (mut slab, rows) =
            (self.empty.clone(), self.slab_rows.min(self.rows - index * self.slab_rows));
        self.at(index, |file| {
            slab.parts().try_for_each(|(part, width)| {
                *part = vec![0.0; rows * width];
                file.read_exact(bytemuck::cast_slice_mut(part))
            })
        })?;
        Ok(slab)
    }

    fn at(&self, index: usize, work: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let start = index as u64 * (self.slab_rows * self.empty.row_bytes()) as u64;
        file.seek(io::SeekFrom::Start(start))
            .and_then(|_| work(&mut file))
            .map_err(failed(&self.folder))
    }
}

fn failed(folder: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Scratch { folder: folder.to_owned(), cause }
}
