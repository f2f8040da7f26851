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

/// Totals over rows. Each cell has several: the features' sums, their weights (or one for all), and
/// the hits. A few rows reach few cells, so their terms stay in lists until a table would be smaller.
#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    cells: usize,
    /// The number of totals per cell.
    pub(crate) planes: usize,
    lists: Vec<List>,
    /// `planes` totals for each cell; empty while there are lists.
    table: Vec<f64>,
    weight: f64,
    distance: f64,
    folded: f64,
}

/// Each row's cell, and what it adds to each of the cell's totals.
#[derive(Serialize, Deserialize)]
struct List {
    cells: Vec<u32>,
    terms: Vec<f64>,
}

impl Totals {
    pub(crate) fn quality(&self) -> Quality {
        Quality {
            quantization_error: self.distance / self.weight,
            topographic_error: self.folded / self.weight,
        }
    }

    /// One of the totals, for every cell.
    pub(crate) fn plane(&self, plane: usize) -> Vec<f64> {
        let mut sums: Vec<f64> =
            self.table.chunks_exact(self.planes).map(|cell| cell[plane]).collect();
        sums.resize(self.cells, 0.0);
        for List { cells, terms } in &self.lists {
            for (&cell, terms) in cells.iter().zip(terms.chunks_exact(self.planes)) {
                sums[cell as usize] += terms[plane];
            }
        }
        sums
    }

    pub(crate) fn survey(&self) -> Survey {
        let hits = self.plane(self.planes - 1).iter().map(|&hits| hits as u64).collect();
        Survey { quality: self.quality(), hits }
    }
}

impl Merge for Totals {
    fn merge(&mut self, later: Self) {
        self.lists.extend(later.lists);
        let listed: usize = self.lists.iter().map(|list| list.cells.len()).sum();
        if listed > self.cells || !self.table.is_empty() || !later.table.is_empty() {
            self.table.resize(self.cells * self.planes, 0.0);
            for List { cells, terms } in self.lists.drain(..) {
                for (cell, terms) in cells.into_iter().zip(terms.chunks_exact(self.planes)) {
                    add_to(&mut self.table[cell as usize * self.planes..], terms);
                }
            }
            add_to(&mut self.table, &later.table);
        }
        self.weight += later.weight;
        self.distance += later.distance;
        self.folded += later.folded;
    }
}

impl Accumulate for Pass {
    type Stats = Totals;
    /// Where the rows were last time.
    type Memo = Vec<u32>;
    const CHUNK_ROWS: usize = 512;

    fn accumulate(&self, rows: Rows<'_>, cells: &mut Vec<u32>) -> Totals {
        let mut found = vec![Nearest::default(); rows.len()];
        if cells.is_empty() {
            self.index.search::<true>(rows, &mut found);
        } else {
            found.iter_mut().zip(&*cells).for_each(|(found, &cell)| found.index = cell);
            self.index.search_again::<true>(rows, &mut found);
        }
        *cells = found.iter().map(|found| found.index).collect();
        let p = rows.features();
        let planes = p + if rows.precision().is_some() { p } else { 1 } + 1;
        let mut listed = vec![0.0; rows.len() * planes];
        let (mut distance, mut folded) = (0.0, 0.0);
        for ((row, found), terms) in rows.iter().zip(&*found).zip(listed.chunks_exact_mut(planes)) {
            terms[planes - 1] = 1.0;
            let (sums, weights) = terms.split_at_mut(p);
            row.add_to(row.weight, sums, weights);
            let (best, next) = (found.index as usize, found.runner_up as usize);
            distance += row.weight * found.distance;
            folded += row.weight * f64::from(best != next && !self.grid.are_neighbours(best, next));
        }
        Totals {
            cells: self.grid.cells(),
            planes,
            lists: vec![List { cells: cells.clone(), terms: listed }],
            table: Vec::new(),
            weight: rows.total_weight(),
            distance,
            folded,
        }
    }
}
