//! How members move from each number of classes to the next (Siudek et al. 2018, Fig. 12).

use galsort_math::Error as MathError;
use serde::Serialize;

use super::{Contingency, Partition};
use crate::{Error, from_one};

/// The share of a class that counts as most of it.
const MOST: f64 = 0.75;

/// The classes at each level of a sweep, and where their members came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Flow {
    /// In the order given, usually of rising K.
    pub levels: Vec<FlowLevel>,
}

/// One partition in a [`Flow`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FlowLevel {
    /// The number of classes.
    pub k: usize,
    /// One for each.
    pub classes: Vec<FlowClass>,
}

/// One class in a [`Flow`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FlowClass {
    /// Its rows.
    pub rows: u64,
    /// Shared with the class that it continues, and with no other in its level: a key for colours.
    #[serde(serialize_with = "from_one")]
    pub lineage: usize,
    /// How it came from the level before.
    pub origin: Origin,
    /// Its rows from each class of the level before; empty at the first level.
    pub from: Vec<u64>,
}

/// How a class came from the level before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// There is no level before, or the class has no rows.
    New,
    /// Three quarters of it are from one parent, of which it holds three quarters.
    Persists,
    /// Three quarters of it are from one parent, which is shared with others.
    Splits,
    /// No parent gives three quarters of it.
    Gathers,
}

impl Flow {
    /// Follows rows through partitions that each label them all. Lineages are numbered so that at
    /// level `anchor` each is its class's own index.
    pub fn of(partitions: &[&Partition], anchor: usize) -> Result<Self, Error> {
        let valid = anchor < partitions.len();
        MathError::check_setting("the anchor", anchor as f64, "one of the levels", valid)?;
        let (mut levels, mut lineages): (Vec<FlowLevel>, usize) = (Vec::new(), 0);
        for (i, partition) in partitions.iter().enumerate() {
            let sizes = partition.sizes();
            let labelled = sizes.iter().sum::<u64>() as usize;
            MathError::check_shape("rows with a class", partition.labels().len(), labelled)?;
            let table =
                i.checked_sub(1).map(|before| Contingency::of(partition, partitions[before]));
            let table = table.transpose()?;
            let parents = table.as_ref().map(Contingency::matching);
            let class = |(class, rows): (usize, u64)| {
                let parent = parents.as_ref().and_then(|parents| parents[class]);
                let lineage =
                    parent.map_or(lineages, |parent| levels[i - 1].classes[parent].lineage);
                lineages += usize::from(parent.is_none());
                let origin = table.as_ref().map_or(Origin::New, |table| origin(table, class));
                let from = table.as_ref().map_or(Vec::new(), |table| table.counts[class].clone());
                FlowClass { rows, lineage, origin, from }
            };
            let classes = sizes.into_iter().enumerate().map(class).collect();
            levels.push(FlowLevel { k: partition.classes(), classes });
        }

        let mut order: Vec<usize> = levels[anchor].classes.iter().map(|c| c.lineage).collect();
        let others: Vec<usize> = (0..lineages).filter(|l| !order.contains(l)).collect();
        order.extend(others);
        let mut renumbered = vec![0; lineages];
        order.iter().enumerate().for_each(|(new, &old)| renumbered[old] = new);
        for class in levels.iter_mut().flat_map(|level| &mut level.classes) {
            class.lineage = renumbered[class.lineage];
        }
        Ok(Self { levels })
    }
}

/// `table` has a line for each child.
fn origin(table: &Contingency, child: usize) -> Origin {
    let largest = table.counts[child].iter().zip(&table.second).max_by_key(|(shared, _)| **shared);
    match largest {
        None | Some((0, _)) => Origin::New,
        Some((&shared, _)) if (shared as f64) < MOST * table.first[child] as f64 => Origin::Gathers,
        Some((&shared, &parent)) if (shared as f64) < MOST * parent as f64 => Origin::Splits,
        Some(_) => Origin::Persists,
    }
}
