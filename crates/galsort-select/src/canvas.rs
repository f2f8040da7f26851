//! A self-organising map as a canvas for other columns (Holwerda et al. 2022, Sect. 5).

use std::collections::{BTreeMap, VecDeque};

use galsort_math::Error as MathError;
use galsort_som::Grid;
use serde::Serialize;

use crate::{Distribution, Error, Partition};

/// The rows in each cell of a map. It counts rows, whatever their weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    grid: Grid,
    members: Vec<Vec<usize>>,
    rows: usize,
}

/// Where a label lies on a map.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelMap {
    /// For each cell, the classes in it, ascending, with their rows.
    pub cells: Vec<Vec<(usize, u64)>>,
    /// Each cell's commonest class; the lowest in a tie.
    pub majority: Vec<Option<usize>>,
    /// The share of the rows that have their cell's commonest class. A cell with one row is always pure.
    pub purity: f64,
    /// The chance that two rows of one cell have the same class. Sparse maps do not flatter it.
    pub pair_purity: f64,
    /// For each class, the connected patches where it is the commonest, those with most rows first.
    /// An empty cell goes with the nearest that has rows, so that it does not break a patch.
    pub patches: Vec<Vec<Patch>>,
    /// For each class, the share of its rows that lie in its largest patch.
    pub coherence: Vec<f64>,
}

/// Cells that touch, and have the same commonest class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Patch {
    /// The cells that have rows.
    pub cells: usize,
    /// Their rows of that class.
    pub rows: u64,
}

impl Canvas {
    /// Takes each row's cell.
    pub fn new(grid: Grid, cells: &[u32]) -> Result<Self, Error> {
        let mut members = vec![Vec::new(); grid.cells()];
        for (row, &cell) in cells.iter().enumerate() {
            let valid = (cell as usize) < grid.cells();
            MathError::check_setting("a cell", cell.into(), "on the map", valid)?;
            members[cell as usize].push(row);
        }
        Ok(Self { grid, members, rows: cells.len() })
    }

    /// The rows in each cell.
    pub fn counts(&self) -> Vec<u64> {
        self.members.iter().map(|members| members.len() as u64).collect()
    }

    /// A column's values in each cell.
    pub fn paint(&self, values: &[f64]) -> Result<Vec<Distribution>, Error> {
        MathError::check_shape("values", self.rows, values.len())?;
        Ok(Distribution::of_sets(&self.members, values))
    }

    /// A label's classes in each cell, and the patches that they form.
    pub fn label(&self, partition: &Partition) -> Result<LabelMap, Error> {
        partition.check_rows(self.rows)?;
        let classes: Vec<Option<usize>> = partition.iter().collect();
        let tally = |members: &Vec<usize>| {
            let mut counts = BTreeMap::new();
            for class in members.iter().filter_map(|&row| classes[row]) {
                *counts.entry(class).or_insert(0) += 1;
            }
            counts.into_iter().collect()
        };
        let cells: Vec<Vec<(usize, u64)>> = self.members.iter().map(tally).collect();
        let commonest: Vec<Option<(usize, u64)>> = cells
            .iter()
            .map(|cell| cell.iter().rev().copied().max_by_key(|entry| entry.1))
            .collect();
        let (sizes, patches) = (partition.sizes(), self.patches(&commonest, partition.classes()));

        let pairs = |rows: u64| (rows * rows.saturating_sub(1)) as f64;
        let alike: f64 = cells.iter().flatten().map(|entry| pairs(entry.1)).sum();
        let all: f64 = cells.iter().map(|cell| pairs(cell.iter().map(|entry| entry.1).sum())).sum();
        let pure: u64 = commonest.iter().flatten().map(|entry| entry.1).sum();
        let coherence = |(patches, &size): (&Vec<Patch>, &u64)| {
            patches.first().map_or(0, |patch| patch.rows) as f64 / size as f64
        };
        Ok(LabelMap {
            majority: commonest.iter().map(|entry| entry.map(|entry| entry.0)).collect(),
            purity: pure as f64 / sizes.iter().sum::<u64>() as f64,
            pair_purity: alike / all,
            coherence: patches.iter().zip(&sizes).map(coherence).collect(),
            cells,
            patches,
        })
    }

    fn patches(&self, commonest: &[Option<(usize, u64)>], classes: usize) -> Vec<Vec<Patch>> {
        let mut owners: Vec<Option<usize>> = commonest.iter().map(|e| e.map(|e| e.0)).collect();
        let mut queue: VecDeque<usize> =
            (0..owners.len()).filter(|&c| owners[c].is_some()).collect();
        while let Some(cell) = queue.pop_front() {
            for next in self.grid.neighbours(cell) {
                if owners[next].is_none() {
                    owners[next] = owners[cell];
                    queue.push_back(next);
                }
            }
        }

        let mut patches = vec![Vec::new(); classes];
        for first in 0..owners.len() {
            let Some(class) = owners[first].take() else { continue };
            let (mut patch, mut frontier) = (Patch::default(), vec![first]);
            while let Some(cell) = frontier.pop() {
                if let Some((_, rows)) = commonest[cell] {
                    patch = Patch { cells: patch.cells + 1, rows: patch.rows + rows };
                }
                let around = self.grid.neighbours(cell).into_iter();
                frontier
                    .extend(around.filter(|&next| owners[next].take_if(|c| *c == class).is_some()));
            }
            patches[class].push(patch);
        }
        patches.iter_mut().for_each(|list| list.sort_by_key(|patch| std::cmp::Reverse(patch.rows)));
        patches
    }
}

/// How a second catalogue and the training rows cover each other on a map.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coverage {
    /// The second catalogue's rows.
    pub rows: u64,
    /// Those in cells that no training row reached.
    pub uncovered_rows: u64,
    /// Those cells.
    pub uncovered_cells: Vec<usize>,
    /// The share of training rows that are alone in their cell: by Good & Turing, about the share
    /// of uncovered rows to expect from more of the same population.
    pub expected_uncovered: f64,
    /// The share of the training rows in cells that the second catalogue reaches.
    pub training_reached: f64,
}

impl Coverage {
    /// Compares the rows per cell of the training sample and of another.
    pub fn of(training: &[u64], other: &[u64]) -> Result<Self, Error> {
        MathError::check_shape("cells", training.len(), other.len())?;
        let cells = || 0..training.len();
        let uncovered_cells: Vec<usize> =
            cells().filter(|&c| training[c] == 0 && other[c] > 0).collect();
        let trained = training.iter().sum::<u64>() as f64;
        let reached: u64 = cells().filter(|&cell| other[cell] > 0).map(|cell| training[cell]).sum();
        Ok(Self {
            rows: other.iter().sum(),
            uncovered_rows: uncovered_cells.iter().map(|&cell| other[cell]).sum(),
            uncovered_cells,
            expected_uncovered: training.iter().filter(|&&hits| hits == 1).count() as f64 / trained,
            training_reached: reached as f64 / trained,
        })
    }
}
