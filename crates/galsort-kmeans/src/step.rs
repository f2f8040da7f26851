//! One pass of Lloyd's iteration: assign each row, and add it to its class.

use galsort_math::{
    Accumulate, Labels, Matrix, Merge, Move, PassVisitor, Row, Rows, add_to, squared_distance,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Shows `visitor` the pass that this crate makes, besides those of `galsort-math`.
pub fn visit_passes(visitor: &mut impl PassVisitor) {
    visitor.visit::<Step>();
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) centres: Matrix,
    /// Whether to add up every row, and measure the inertia. Otherwise only the rows that changed
    /// class are moved between the sums, which is much quicker but lets rounding build up.
    pub(crate) afresh: bool,
}

/// The totals of each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The rows that have weight.
    pub(crate) sizes: Vec<i64>,
    pub(crate) sums: Matrix,
    /// A column per feature if the rows have precisions, and otherwise one.
    pub(crate) weights: Matrix,
    pub(crate) inertia: f64,
}

impl Tally {
    fn new(classes: usize, rows: Rows<'_>) -> Self {
        let p = rows.features();
        let weights = Matrix::zeros(classes, if rows.precision().is_some() { p } else { 1 });
        Self { sizes: vec![0; classes], sums: Matrix::zeros(classes, p), weights, inertia: 0.0 }
    }

    /// Adds a row to a class, or with a `sign` of -1 takes it out.
    #[inline(always)]
    fn add(&mut self, class: usize, row: Row<'_>, sign: i8) {
        let weight = f64::from(sign) * row.weight;
        self.sizes[class] += i64::from(sign) * i64::from(row.weight > 0.0);
        let (sums, weights) = (self.sums.row_mut(class), self.weights.row_mut(class));
        row.add_to(weight, sums, weights);
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self) {
        add_to(&mut self.sizes, &later.sizes);
        self.sums.add_scaled(1.0, &later.sums);
        self.weights.add_scaled(1.0, &later.weights);
        self.inertia += later.inertia;
    }
}

/// What a chunk keeps between passes.
#[derive(Clone, Default)]
pub(crate) struct Memo {
    labels: Option<Labels>,
    tally: Option<Tally>,
}

impl Memo {
    /// Memos whose clones, one set per start, share their copies of the rows.
    pub(crate) fn for_chunks(rows: Rows<'_>) -> Vec<Self> {
        let chunks: Vec<Rows<'_>> = rows.chunks(Step::CHUNK_ROWS).collect();
        chunks
            .into_par_iter()
            .map(|rows| Self { labels: Some(Labels::new(rows)), tally: None })
            .collect()
    }
}

impl Accumulate for Step {
    type Stats = Tally;
    type Memo = Memo;
    const CHUNK_ROWS: usize = 8192;

    fn accumulate(&self, rows: Rows<'_>, memo: &mut Memo) -> Tally {
        let labels = memo.labels.get_or_insert_with(|| Labels::new(rows));
        let moves = labels.update(rows, &self.centres);
        if let Some(tally) = memo.tally.as_mut().filter(|_| !self.afresh) {
            for (i, &Move { row, from, to }) in moves.iter().enumerate() {
                if let Some(later) = moves.get(i + 12) {
                    rows.prefetch(later.row as usize);
                }
                tally.add(from.into(), rows.row(row as usize), -1);
                tally.add(to.into(), rows.row(row as usize), 1);
            }
            return tally.clone();
        }
        let (mut tally, mut inertia) = (Tally::new(self.centres.rows(), rows), 0.0);
        for (row, &class) in rows.iter().zip(labels.as_slice()) {
            tally.add(class.into(), row, 1);
            if self.afresh {
                inertia += row.weight * squared_distance(row, self.centres.row(class.into()));
            }
        }
        tally.inertia = inertia;
        memo.tally.insert(tally).clone()
    }
}
