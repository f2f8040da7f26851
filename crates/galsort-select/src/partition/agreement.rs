use serde::Serialize;

use super::{Contingency, Partition};
use crate::{Error, from_one};

/// How far two partitions of the same rows agree. No measure depends on how classes are numbered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The rows that have both labels.
    pub rows: u64,
    /// See [`Contingency::adjusted_rand`].
    pub adjusted_rand: f64,
    /// See [`Contingency::normalised_mutual_information`].
    pub normalised_mutual_information: f64,
    /// See [`Contingency::cramers_v`].
    pub cramers_v: f64,
    /// See [`Contingency::p_value`].
    pub p_value: f64,
    /// The share of rows whose classes are partners.
    pub matched: f64,
    /// See [`Contingency::matching`].
    #[serde(serialize_with = "from_one")]
    pub matching: Vec<Option<usize>>,
    /// The counts behind all this.
    pub table: Contingency,
}

impl Agreement {
    /// Compares two partitions.
    pub fn of(first: &Partition, second: &Partition) -> Result<Self, Error> {
        let table = Contingency::of(first, second)?;
        let matching = table.matching();
        let agreeing = table.counts.iter().zip(&matching).filter_map(|(line, b)| Some(line[(*b)?]));
        Ok(Self {
            rows: table.rows(),
            adjusted_rand: table.adjusted_rand(),
            normalised_mutual_information: table.normalised_mutual_information(),
            cramers_v: table.cramers_v(),
            p_value: table.p_value(),
            matched: agreeing.sum::<u64>() as f64 / table.rows() as f64,
            matching,
            table,
        })
    }
}
