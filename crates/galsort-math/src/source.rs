use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Rows};

/// Statistics that add up over rows.
pub trait Merge {
    /// Adds the statistics of later rows.
    fn merge(&mut self, later: Self);
}

impl<T: Copy + std::ops::AddAssign> Merge for Vec<T> {
    fn merge(&mut self, later: Self) {
        add_to(self, &later);
    }
}

/// Adds `terms` to `sums`, entry by entry.
#[inline]
pub fn add_to<T: Copy + std::ops::AddAssign>(sums: &mut [T], terms: &[T]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
}

/// A model's side of one pass over the rows. It can be sent to rows on another machine, and its
/// statistics sent back.
pub trait Accumulate: Sync + Serialize + DeserializeOwned {
    /// What a pass yields.
    type Stats: Merge + Send + Serialize + DeserializeOwned;
    /// What a chunk may keep from one pass to the next, to go faster. A source is free to forget it.
    type Memo: Default + Send;
    /// The rows in a chunk: a power of two, and fixed, so that sums are always formed alike.
    const CHUNK_ROWS: usize;

    /// The statistics of one chunk, which has the model's number of features.
    fn accumulate(&self, rows: Rows<'_>, memo: &mut Self::Memo) -> Self::Stats;
}

/// Is shown each kind of pass that a crate may ask of a [`RowSource`], so that it can serve them elsewhere.
pub trait PassVisitor {
    /// `M` is one of them.
    fn visit<M: Accumulate>(&mut self);
}

/// Rows that a model can be fitted to, wherever they live.
pub trait RowSource: Sync {
    /// The number of rows.
    fn row_count(&self) -> usize;

    /// The rows that starts and medians are drawn from: all of them, or a seeded sample.
    fn sample(&self) -> Rows<'_>;

    /// The merged statistics of `model` over all rows. `memos` starts empty, and is handed back
    /// on each later pass.
    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, Error>;

    /// Every row, if they are all in memory.
    fn in_memory(&self) -> Option<Rows<'_>> {
        self.sample_is_whole().then(|| self.sample())
    }

    /// Whether [`sample`](Self::sample) is every row.
    fn sample_is_whole(&self) -> bool {
        self.sample().len() == self.row_count()
    }
}

impl RowSource for Rows<'_> {
    fn row_count(&self) -> usize {
        self.len()
    }

    fn sample(&self) -> Rows<'_> {
        *self
    }

    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, Error> {
        accumulate_onto(None, model, *self, memos).ok_or(Error::Empty("rows"))
    }
}

/// The ordered parallel reduction: merges the statistics of each chunk of `rows` into `total`, in
/// index order. A source that feeds it whole numbers of chunks gets the bytes of a pass in memory.
pub fn accumulate_onto<M: Accumulate>(
    mut total: Option<M::Stats>,
    model: &M,
    rows: Rows<'_>,
    memos: &mut Vec<M::Memo>,
) -> Option<M::Stats> {
    memos.resize_with(rows.len().div_ceil(M::CHUNK_ROWS), Default::default);
    // Waves bound the statistics that wait to be merged. Their size has no effect on the sums.
    let wave = 32 * rayon::current_num_threads();
    for (rows, memos) in rows.chunks(wave * M::CHUNK_ROWS).zip(memos.chunks_mut(wave)) {
        let chunk = |i: usize| rows.slice(i * M::CHUNK_ROWS..(i + 1) * M::CHUNK_ROWS);
        let parts: Vec<M::Stats> = memos
            .par_iter_mut()
            .with_max_len(1)
            .enumerate()
            .map(|(i, memo)| model.accumulate(chunk(i), memo))
            .collect();
        for part in parts {
            match &mut total {
                Some(total) => total.merge(part),
                None => total = Some(part),
            }
        }
    }
    total
}

/// One result per row, worked out for chunks of rows in parallel. `fill` gets a chunk and its slots.
/// The chunks' size depends on the threads, so a row's result must not depend on its chunk.
pub fn map_chunks<T: Clone + Default + Send + Sync>(
    rows: Rows<'_>,
    fill: impl Fn(Rows<'_>, &mut [T]) + Sync,
) -> Vec<T> {
    const MOST_ROWS: usize = 2048;
    // A few wide rows are still work enough for every thread.
    let least = (16 * MOST_ROWS / rows.features()).clamp(MOST_ROWS / 8, MOST_ROWS);
    let size = (rows.len() / (2 * rayon::current_num_threads())).clamp(least, MOST_ROWS);
    // First touching this much memory is slow enough to share out.
    let blanks = rayon::iter::repeat_n(T::default(), rows.len()).with_min_len(16 * MOST_ROWS);
    let mut results: Vec<T> = blanks.collect();
    results.par_chunks_mut(size).enumerate().for_each(|(i, slots)| {
        fill(rows.slice(i * size..(i + 1) * size), slots);
    });
    results
}

/// Runs `count` independent fits of `rows` rows each, and returns them in order. Small fits run side
/// by side. Large ones already fill every core, and take turns so that memory holds only one.
pub fn map_starts<T: Send>(count: usize, rows: usize, fit: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let together = if rows > 1 << 18 { count.max(1) } else { 1 };
    // Inside the pool, a pass hands out its chunks without waking a sleeping caller each time.
    rayon::scope(|_| {
        (0..count).into_par_iter().with_min_len(together).with_max_len(1).map(&fit).collect()
    })
}
