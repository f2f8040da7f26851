//! Labellings of rows, and how they compare. All of it counts rows, whatever their weights.

mod agreement;
mod contingency;
mod flow;
mod matching;

use galsort_fem::FemModel;
use galsort_kmeans::KMeansModel;
use galsort_math::{Error as MathError, Rows};

pub use self::agreement::Agreement;
pub use self::contingency::Contingency;
pub use self::flow::{Flow, FlowClass, FlowLevel, Origin};
pub(crate) use self::matching::best_matching;
use crate::Error;

/// A class, from 0, for each row that has one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Partition {
    labels: Vec<u16>,
    classes: usize,
}

impl Partition {
    /// The label of a row that is in no class.
    pub const NONE: u16 = u16::MAX;

    /// Takes labels that are below `classes`, or [`NONE`](Self::NONE).
    pub fn new(labels: Vec<u16>, classes: usize) -> Result<Self, Error> {
        let most = usize::from(Self::NONE);
        MathError::check_setting("the classes", classes as f64, "at most 65535", classes <= most)?;
        if let Some(&bad) = labels.iter().find(|&&l| l != Self::NONE && usize::from(l) >= classes) {
            MathError::check_setting("a label", bad.into(), "below the number of classes", false)?;
        }
        Ok(Self { labels, classes })
    }

    /// Takes labels, and has as many classes as the highest needs.
    pub fn from_labels(labels: Vec<u16>) -> Self {
        let highest = labels.iter().filter(|&&label| label != Self::NONE).max();
        Self { classes: highest.map_or(0, |&label| usize::from(label) + 1), labels }
    }

    /// Each row's nearest centre.
    pub fn of_kmeans(model: &KMeansModel, rows: Rows<'_>) -> Result<Self, Error> {
        Ok(Self { labels: model.predict(rows)?, classes: model.classes() })
    }

    /// Each row's most probable class.
    pub fn of_fem(model: &FemModel, rows: Rows<'_>) -> Result<Self, Error> {
        let labels = model.classify(rows)?.iter().map(|member| member.class).collect();
        Ok(Self { labels, classes: model.classes() })
    }

    /// One label per row.
    pub fn labels(&self) -> &[u16] {
        &self.labels
    }

    /// The number of classes, empty ones included.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Each row's class.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<usize>> + Clone {
        self.labels.iter().map(|&label| (label != Self::NONE).then_some(label.into()))
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes = vec![0; self.classes];
        self.iter().flatten().for_each(|class| sizes[class] += 1);
        sizes
    }

    /// The partition in which class `c` has become `target(c)`, one of `classes`, or none.
    pub fn mapped(
        &self,
        classes: usize,
        target: impl Fn(usize) -> Option<usize>,
    ) -> Result<Self, Error> {
        let label = |class: usize| u16::try_from(class).unwrap_or(Self::NONE - 1);
        let labels = self.iter().map(|class| class.and_then(&target).map_or(Self::NONE, label));
        Self::new(labels.collect(), classes)
    }

    /// The positions of the rows in each class.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes];
        for (i, class) in self.iter().enumerate() {
            class.into_iter().for_each(|class| members[class].push(i));
        }
        members
    }

    pub(crate) fn select(&self, positions: &[usize]) -> Self {
        Self { labels: positions.iter().map(|&i| self.labels[i]).collect(), classes: self.classes }
    }

    pub(crate) fn check_rows(&self, rows: usize) -> Result<(), MathError> {
        MathError::check_shape("labels", rows, self.labels.len())
    }
}

/// The sets of rows that no partition parts. There are usually far fewer of them than rows, so
/// work on many partitions at once can go set by set.
pub(crate) fn common_refinement(partitions: &[Partition], rows: usize) -> Vec<Vec<usize>> {
    let (mut order, mut starts): (Vec<usize>, _) = ((0..rows).collect(), vec![0, rows]);
    for Partition { labels, .. } in partitions {
        let mut finer = vec![0];
        for ends in starts.windows(2) {
            let set = &mut order[ends[0]..ends[1]];
            set.sort_by_key(|&i| labels[i]);
            for run in set.chunk_by(|&a, &b| labels[a] == labels[b]) {
                finer.push(finer[finer.len() - 1] + run.len());
            }
        }
        starts = finer;
    }
    starts.windows(2).map(|ends| order[ends[0]..ends[1]].to_vec()).collect()
}
