//! Measures by which to choose the number of k-means classes.

mod dbscan;
mod gap;
mod silhouette;
mod stability;

use galsort_math::{BLOCK_ROWS, Block, Rows};

pub use self::dbscan::{DBSCAN_ROWS, Dbscan, DbscanCheck};
pub use self::gap::{GAP_ROWS, Gap, gap_statistic};
pub use self::silhouette::{SILHOUETTE_ROWS, Silhouette, silhouettes};
pub use self::stability::{STABILITY_ROWS, Stability};

/// The k whose inertia lies farthest under the straight line between the ends of the curve, given
/// as (k, inertia) by rising k. `None` if no point lies under it.
pub fn elbow(curve: &[(usize, f64)]) -> Option<usize> {
    let [(first, high), between @ .., (last, low)] = curve else { return None };
    let slope = (low - high) / (*last as f64 - *first as f64);
    let depth =
        |&(k, inertia): &(usize, f64)| (high + slope * (k as f64 - *first as f64) - inertia, k);
    let deepest = between.iter().map(depth).max_by(|a, b| a.0.total_cmp(&b.0));
    deepest.filter(|(depth, _)| *depth > 0.0).map(|(_, k)| k)
}

/// The `index`th run of rows, laid out for the distance kernels.
fn block_at(rows: Rows<'_>, index: usize) -> Block {
    let (features, mut block) = (rows.features(), Block::new(rows.features()));
    let run = rows.slice(index * BLOCK_ROWS..(index + 1) * BLOCK_ROWS);
    block.load(run, &(0..features).collect::<Vec<_>>(), &vec![0.0; features]);
    block
}
