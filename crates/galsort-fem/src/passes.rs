//! The passes over the rows that a fit makes.

use galsort_math::{
    Accumulate, BLOCK_ROWS, Block, Merge, Normalised, PassVisitor, PowerSums, Rows, TermSums, Terms,
};
use serde::{Deserialize, Serialize};

use crate::density::Blocks;
use crate::{FemModel, Membership};

/// Shows `visitor` the passes that this crate makes, besides those of `galsort-math`.
pub fn visit_passes(visitor: &mut impl PassVisitor) {
    visitor.visit::<Expect>();
    visitor.visit::<CountMembers>();
}

/// The E step: what the rows say under a model.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Expected {
    /// Each class's sums, of offsets from the model's origin.
    pub(crate) sums: PowerSums,
    pub(crate) totals: Normalised,
}

impl Merge for Expected {
    fn merge(&mut self, later: Self) {
        self.sums.merge(later.sums);
        self.totals.log_likelihood += later.totals.log_likelihood;
        self.totals.entropy += later.totals.entropy;
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Expect(pub(crate) FemModel);

impl Accumulate for Expect {
    type Stats = Expected;
    type Memo = ();
    const CHUNK_ROWS: usize = 4096;

    fn accumulate(&self, rows: Rows<'_>, (): &mut ()) -> Expected {
        let (model, parameters) = (&self.0, self.0.parameters());
        let terms = Terms::quadratic(parameters.kept.len());
        let (mut blocks, mut weights) = (Blocks::new(parameters), Block::new(1));
        let (mut sums, mut totals) =
            (TermSums::new(&terms, parameters.classes()), Normalised::default());
        for rows in rows.chunks(BLOCK_ROWS) {
            model.density.score(rows, &parameters.kept, &mut blocks);
            weights.load_weights(rows);
            let block = blocks.scores.normalise(&weights);
            totals.log_likelihood += block.log_likelihood;
            totals.entropy += block.entropy;
            sums.add(&blocks.centred, &blocks.scores);
        }
        Expected { sums: PowerSums::new(parameters.kept.len(), sums), totals }
    }
}

/// The sums of a hard partition, whose labels are below `classes`.
pub(crate) fn partition_sums(
    rows: Rows<'_>,
    labels: &[u16],
    classes: usize,
    kept: &[usize],
    origin: &[f64],
) -> PowerSums {
    let terms = Terms::quadratic(kept.len());
    let (mut centred, mut sums) = (Block::new(kept.len()), TermSums::new(&terms, classes));
    for (rows, labels) in rows.chunks(BLOCK_ROWS).zip(labels.chunks(BLOCK_ROWS)) {
        let mut weights = Block::new(classes);
        for (i, (row, &label)) in rows.iter().zip(labels).enumerate() {
            weights.column_mut(label.into())[i] = row.weight;
        }
        centred.load(rows, kept, origin);
        sums.add(&centred, &weights);
    }
    PowerSums::new(kept.len(), sums)
}

/// Counts the rows with weight for which each class is the most probable.
#[derive(Serialize, Deserialize)]
pub(crate) struct CountMembers(pub(crate) FemModel);

impl Accumulate for CountMembers {
    type Stats = Vec<u64>;
    type Memo = ();
    const CHUNK_ROWS: usize = 4096;

    fn accumulate(&self, rows: Rows<'_>, (): &mut ()) -> Vec<u64> {
        let (mut memberships, mut sizes) =
            (vec![Membership::default(); rows.len()], vec![0; self.0.classes()]);
        self.0.classify_chunk(rows, &mut memberships);
        for (row, membership) in rows.iter().zip(memberships) {
            sizes[usize::from(membership.class)] += u64::from(row.weight > 0.0);
        }
        sizes
    }
}
