//! The rows that a costly measure looks at.

use galsort_math::{Dataset, Error, Row, Rows, Stream, shuffled, stream};

/// What a random stream is for. Fits number theirs from 0, so these start far above.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Sample = 1,
    GapReference,
    Resample,
    Dither,
}

pub(crate) fn stream_for(purpose: Purpose, seed: u64, index: usize) -> Stream {
    stream(seed, (purpose as u64) << 48 | index as u64)
}

/// Whether a row has weight, and every feature: only then has it a place in feature space.
pub(crate) fn is_placed(row: Row<'_>) -> bool {
    row.weight > 0.0 && row.precision.is_none_or(|precision| precision.iter().all(|&p| p > 0.0))
}

/// A seeded choice among rows.
pub(crate) struct Sample {
    /// Ascending.
    pub(crate) positions: Vec<usize>,
    /// Whether every eligible row was taken.
    pub(crate) whole: bool,
}

impl Sample {
    /// At most `most` of the rows that are `eligible`.
    pub(crate) fn draw(
        rows: Rows<'_>,
        most: usize,
        seed: u64,
        eligible: impl Fn(Row<'_>) -> bool,
    ) -> Self {
        let all: Vec<usize> = (0..rows.len()).filter(|&i| eligible(rows.row(i))).collect();
        if all.len() <= most {
            return Self { positions: all, whole: true };
        }
        let order = shuffled(all.len(), &mut stream_for(Purpose::Sample, seed, 0));
        let mut positions: Vec<usize> = order[..most].iter().map(|&i| all[i]).collect();
        positions.sort_unstable();
        Self { positions, whole: false }
    }
}

/// Copies some rows as plain points with weights, leaving their precisions behind.
pub(crate) fn points(rows: Rows<'_>, positions: &[usize]) -> Result<Dataset, Error> {
    let (values, weights, _) = rows.select(positions).into_parts();
    Dataset::new(values, rows.features(), weights, None)
}
