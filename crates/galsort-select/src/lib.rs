//! How many classes, and are they real? Sweeps over the number of classes, the measures that choose
//! among them, and the evidence for each class. It knows nothing of files or galaxies.
//!
//! Classes count from 0 in memory, and from 1 once serialised. Measures that cost more than a fit
//! work on a seeded sample above a stated size. The same seed gives the same bytes on any number of
//! threads.
//!
//! ```
//! use galsort_kmeans::{KMeans, Rows, Silent};
//! use galsort_select::{KMeansSweep, Partition, Separation};
//!
//! // Three simulated clumps in the plane.
//! let point = |i: i32| [f64::from(i % 3 * 10) + f64::from(i).sin(), f64::from(7 * i).cos()];
//! let values: Vec<f64> = (0..300).flat_map(point).collect();
//! let rows = Rows::new(&values, 2)?;
//! let sweep = KMeansSweep::run(&KMeans::new(2), &[2, 3, 4], &rows, None, &Silent)?;
//! assert_eq!(sweep.choices.default, 3);
//!
//! let classes = Partition::of_kmeans(&sweep.fit(3)?.model, rows)?;
//! assert_eq!(Separation::of(rows, &classes)?.groups.len(), 3);
//! # Ok::<(), galsort_select::Error>(())
//! ```

mod canvas;
mod describe;
mod error;
mod importance;
mod membership;
mod numbering;
mod partition;
mod quality;
mod reality;
mod sample;
mod sweep;

pub use canvas::{Canvas, Coverage, LabelMap, Patch};
pub use describe::Distribution;
pub use error::Error;
pub use importance::{explained_variance, subspace_importance};
pub use membership::{Secure, share_over};
pub use numbering::{FromOne, from_one};
pub use partition::{Agreement, Contingency, Flow, FlowClass, FlowLevel, Origin, Partition};
pub use quality::{
    DBSCAN_ROWS, Dbscan, DbscanCheck, GAP_ROWS, Gap, SILHOUETTE_ROWS, STABILITY_ROWS, Silhouette,
    Stability, elbow, gap_statistic, silhouettes,
};
pub use reality::{
    BOOTSTRAP_ROWS, Bootstrap, ClassPair, NullModel, Recovery, Separation, Verdict, rounding_steps,
};
pub use sweep::{
    Criterion, FemMarks, FemSweep, FemTrial, KMeansChoices, KMeansRule, KMeansScores, KMeansSweep,
    KMeansTrial, is_at_edge,
};
