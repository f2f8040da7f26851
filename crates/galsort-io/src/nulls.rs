//! Which numbers mean "not measured".

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::column::Columns;
use crate::{Catalogue, Error, Result};

/// The numbers to read as missing. They are compared in single precision, as many files store them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NullPolicy {
    /// Whether to look for sentinels, such as -99, in the columns used. On by default.
    pub detect: bool,
    /// Missing in every column.
    pub all: Vec<f64>,
    /// Missing in one column, or in each element of a vector.
    pub columns: BTreeMap<String, Vec<f64>>,
}

impl Default for NullPolicy {
    fn default() -> Self {
        Self { detect: true, all: Vec::new(), columns: BTreeMap::new() }
    }
}

impl NullPolicy {
    /// Adds `VALUE` for all columns, or `COLUMN=VALUE` for one.
    pub fn declare(&mut self, text: &str) -> Result<()> {
        let (column, value) = text
            .rsplit_once('=')
            .map_or((None, text), |(column, value)| (Some(column.trim()), value));
        let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite());
        self.add(column, value.ok_or_else(|| Error::BadNull { text: text.to_owned() })?);
        Ok(())
    }

    /// Adds a value for one column, or for all.
    pub fn add(&mut self, column: Option<&str>, value: f64) {
        let values = match column {
            Some(column) => self.columns.entry(column.to_owned()).or_default(),
            None => &mut self.all,
        };
        if !values.contains(&value) {
            values.push(value);
        }
    }

    /// Adds the values of a policy stored from another table, for the columns that `catalogue` has too.
    pub fn inherit(&mut self, stored: &Self, catalogue: &Catalogue) {
        stored.all.iter().for_each(|&value| self.add(None, value));
        for (column, values) in stored
            .columns
            .iter()
            .filter(|(name, _)| catalogue.table.columns().find_all(name).is_ok())
        {
            values.iter().for_each(|&value| self.add(Some(column), value));
        }
    }

    /// The listed values for each column of a table.
    pub(crate) fn by_column(&self, columns: &Columns) -> Result<Vec<Vec<f64>>> {
        let mut lists = vec![self.all.clone(); columns.list.len()];
        for (name, values) in &self.columns {
            for column in columns.find_all(name)? {
                lists[column].extend(values);
            }
        }
        Ok(lists)
    }
}

/// Replaces `null` by NaN; returns how often.
pub(crate) fn blank_out(values: &mut [f64], null: f64) -> u64 {
    // Single precision would take 1e-60 for 0, and 1e60 for 1e40.
    let single = null as f32;
    let (rounded, mut count) = (single.is_normal(), 0);
    for value in values {
        let hit = (*value == null) | (rounded & (*value as f32 == single));
        *value = if hit { f64::NAN } else { *value };
        count += u64::from(hit);
    }
    count
}

/// Prints -99 and 1e30 as people write them.
pub(crate) struct NullValue(pub f64);

impl fmt::Display for NullValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.abs() < 1e15 { write!(f, "{}", self.0) } else { write!(f, "{:e}", self.0) }
    }
}
