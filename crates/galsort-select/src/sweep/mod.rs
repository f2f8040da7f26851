//! Fitting many numbers of classes, and choosing among them. A fit that fails keeps its place in
//! the list, with its reason, and is never chosen.

mod fem;
mod kmeans;

pub use self::fem::{Criterion, FemMarks, FemSweep, FemTrial};
pub use self::kmeans::{KMeansChoices, KMeansRule, KMeansScores, KMeansSweep, KMeansTrial};

/// Whether a choice lies at an end of the ascending `counts` that were tried, so that a better one
/// may lie beyond. There is nothing to try under 2.
pub fn is_at_edge(k: usize, counts: &[usize]) -> bool {
    matches!(counts, [first, .., last] if k == *last || (k == *first && k > 2))
}

/// The first of the items whose key is greatest.
fn best_by<T, K: PartialOrd>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    items.reduce(|best, next| if key(&next) > key(&best) { next } else { best })
}

fn ascending(counts: &[usize]) -> Result<Vec<usize>, galsort_math::Error> {
    let mut counts = counts.to_vec();
    counts.sort_unstable();
    counts.dedup();
    if counts.is_empty() { Err(galsort_math::Error::Empty("class counts")) } else { Ok(counts) }
}
