//! Columns of numbers that are already in memory, as a table.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array};

use crate::column::Columns;
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Error, Kind, Result};

pub(crate) struct Numbers {
    columns: Columns,
    arrays: Vec<ArrayRef>,
}

impl Numbers {
    pub(crate) fn new(name: &Path, given: Vec<(String, Vec<f64>)>) -> Result<Self> {
        if given.iter().any(|(_, values)| values.len() != given[0].1.len()) {
            return Err(Error::malformed(name, "its columns differ in length"));
        }
        let mut table = Self { columns: Columns::new(name), arrays: Vec::new() };
        for (name, values) in given {
            table.columns.add(&name, Some(Kind::Float64), None, None)?;
            table.arrays.push(Arc::new(Float64Array::from(values)));
        }
        Ok(table)
    }
}

impl Table for Numbers {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        Some(self.arrays.first().map_or(0, |array| array.len() as u64))
    }

    fn scans_quickly(&self) -> bool {
        true
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let arrays = picks.iter().map(|pick| self.arrays[pick.column()].clone()).collect();
        let rows = self.rows().unwrap_or_default() as usize;
        Ok(Box::new(std::iter::once(Ok(Chunk { rows, arrays }))))
    }
}
