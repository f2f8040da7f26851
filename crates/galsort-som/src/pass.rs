//! One pass over the rows: each row's cell, the map's errors, and the sums for a batch update.

use std::sync::Arc;

use galsort_math::{Accumulate, CentreIndex, Merge, Nearest, PassVisitor, Rows, add_to};
use serde::{Deserialize, Serialize};

use crate::Grid;

/// How well a map fits some rows. Both are weighted means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Quality {
    /// The distance from a row to its cell.
    pub quantization_error: f64,
    /// The share of rows whose two nearest cells are not neighbours.
    pub topographic_error: f64,
}

/// How some rows fall on a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// The errors of the map on these rows.
    pub quality: Quality,
    /// The number of rows in each cell.
    pub hits: Vec<u64>,
}

/// Shows `visitor` the pass that this crate makes, besides those of `galsort-math`.
pub fn visit_passes(visitor: &mut impl PassVisitor) {
    visitor.visit::<Pass>();
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pass {
    pub(crate) grid: Grid,
    pub(crate) index: Arc<CentreIndex>,
}

/// Totals over rows. A chunk reaches few cells, so it lists only what its rows add; the lists are
/// poured into one table as they are merged.
#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    cells: usize,
    /// The numbers per cell: the features' sums, their weights (or one for all), and the hits.
    pub(crate) stride: usize,
    listed_cells: Vec<u32>,
    listed: Vec<f64>,
    table: Vec<f64>,
    weight: f64,
    distance: f64,
    folded: f64,
}

impl Totals {
    pub(crate) fn quality(&self) -> Quality {
        Quality {
            quantization_error: self.distance / self.weight,
            topographic_error: self.folded / self.weight,
        }
    }

    /// `stride` numbers for each cell.
    pub(crate) fn table(&mut self) -> &[f64] {
        let (cells, listed) =
            (std::mem::take(&mut self.listed_cells), std::mem::take(&mut self.listed));
        self.pour(&cells, &listed);
        &self.table
    }

    pub(crate) fn into_survey(mut self) -> Survey {
        let stride = self.stride;
        let hits = self.table().chunks_exact(stride).map(|cell| cell[stride - 1] as u64).collect();
        Survey { quality: self.quality(), hits }
    }

    fn pour(&mut self, cells: &[u32], listed: &[f64]) {
        self.table.resize(self.cells * self.stride, 0.0);
        for (&cell, terms) in cells.iter().zip(listed.chunks_exact(self.stride)) {
            add_to(&mut self.table[cell as usize * self.stride..], terms);
        }
    }
}

impl Merge for Totals {
    fn merge(&mut self, later: Self) {
        self.table();
        self.pour(&later.listed_cells, &later.listed);
        add_to(&mut self.table, &later.table);
        self.weight += later.weight;
        self.distance += later.distance;
        self.folded += later.folded;
    }
}

impl Accumulate for Pass {
    type Stats = Totals;
    /// Where the rows were last time.
    type Memo = Vec<Nearest>;
    const CHUNK_ROWS: usize = 512;

    fn accumulate(&self, rows: Rows<'_>, found: &mut Vec<Nearest>) -> Totals {
        if found.is_empty() {
            found.resize(rows.len(), Nearest::default());
            self.index.search::<true>(rows, found);
        } else {
            self.index.search_again::<true>(rows, found);
        }
        let p = rows.features();
        let stride = p + if rows.precision().is_some() { p } else { 1 } + 1;
        let mut listed = vec![0.0; rows.len() * stride];
        let (mut distance, mut folded) = (0.0, 0.0);
        for ((row, found), terms) in rows.iter().zip(&*found).zip(listed.chunks_exact_mut(stride)) {
            terms[stride - 1] = 1.0;
            let (sums, weights) = terms.split_at_mut(p);
            row.add_to(row.weight, sums, weights);
            let (best, next) = (found.index as usize, found.runner_up as usize);
            distance += row.weight * found.distance;
            folded += row.weight * f64::from(best != next && !self.grid.are_neighbours(best, next));
        }
        Totals {
            cells: self.grid.cells(),
            stride,
            listed_cells: found.iter().map(|found| found.index).collect(),
            listed,
            table: Vec::new(),
            weight: rows.total_weight(),
            distance,
            folded,
        }
    }
}
