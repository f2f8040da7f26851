use crate::{Accumulate, Dataset, Error, RowSource, Rows, stream};

/// The starts of a fit to more rows than this come from a seeded sample of this size.
pub const SAMPLE_ROWS: usize = 1 << 17;

/// Which of `len` rows make a sample of `size`, ascending; `None` if it would be all of them.
pub fn sample_positions(len: usize, size: usize, seed: u64) -> Option<Vec<usize>> {
    // Models number their streams from 0, so this one is taken from the top.
    let draw = || rand::seq::index::sample(&mut stream(seed, u64::MAX), len, size).into_vec();
    let mut positions = (len > size).then(draw)?;
    positions.sort_unstable();
    Some(positions)
}

/// Rows in memory whose starts come from a sample of [`SAMPLE_ROWS`]. The best start then goes on
/// with all rows, which costs far less than running every start on them.
#[derive(Clone, Debug)]
pub struct Sampled<'a> {
    rows: Rows<'a>,
    sample: Option<Dataset>,
}

impl<'a> Sampled<'a> {
    /// Draws the sample.
    pub fn new(rows: Rows<'a>, seed: u64) -> Self {
        Self {
            rows,
            sample: sample_positions(rows.len(), SAMPLE_ROWS, seed)
                .map(|positions| rows.select(&positions)),
        }
    }
}

impl RowSource for Sampled<'_> {
    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn sample(&self) -> Rows<'_> {
        self.sample.as_ref().map_or(self.rows, Dataset::rows)
    }

    fn in_memory(&self) -> Option<Rows<'_>> {
        Some(self.rows)
    }

    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, Error> {
        self.rows.statistics(model, memos)
    }
}
