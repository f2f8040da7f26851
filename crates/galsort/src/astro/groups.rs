//! Sorting rows into named groups.

use std::cmp::Ordering;
use std::collections::HashSet;

use galsort_io::{Batch, Catalogue, Expression, Notice, NullPolicy, Query, Selection};
use serde::{Deserialize, Serialize};

use super::StepError;
use super::spectra::texts;
use crate::Result;

/// Joins the parts of the name of a group that is defined by several quantities.
pub(crate) const SEPARATOR: &str = ", ";

/// A quantity that sorts rows into groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupBy {
    /// A column, of numbers or of text, or an expression.
    pub value: Expression,
    /// The rising edges of bins, each of which includes its lower edge. Without them, each value is a group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<f64>,
}

impl GroupBy {
    /// A bare column without bins is read as it stands, since it may be text.
    fn column(&self) -> Option<&str> {
        self.value.as_column().filter(|_| self.edges.is_empty())
    }

    pub(crate) fn check(&self) -> Result<(), StepError> {
        let rising = self.edges.len() != 1 && self.edges.is_sorted_by(|low, high| low < high);
        if rising {
            Ok(())
        } else {
            Err(StepError::Setting {
                name: "the edges of bins",
                expected: "at least two rising numbers",
            })
        }
    }

    /// Adds what it needs to a query, and returns its position among the values.
    fn add_to(&self, query: &mut Query) -> usize {
        let position = query.values.len();
        match self.column() {
            Some(column) => query.carry.push(column.to_owned()),
            None => query.values.push(self.value.clone()),
        }
        position
    }

    fn names(
        &self,
        batch: &Batch,
        position: usize,
        nulls: &NullPolicy,
    ) -> Result<Vec<Option<String>>> {
        if let Some(column) = self.column() {
            let own = nulls
                .columns
                .iter()
                .filter(|(name, _)| name.eq_ignore_ascii_case(column))
                .flat_map(|(_, values)| values);
            let missing: Vec<f64> = own.chain(&nulls.all).copied().collect();
            let is_present =
                |text: &String| !text.parse().is_ok_and(|number| missing.contains(&number));
            return Ok(texts(&batch.carried, column)?
                .into_iter()
                .map(|text| text.filter(is_present))
                .collect());
        }
        let name = |&value: &f64| {
            if self.edges.is_empty() {
                // Single precision drops the rounding error of arithmetic, as in 0.30000000000000004.
                let whole = value.fract() == 0.0;
                return value.is_finite().then(|| {
                    if whole { (value + 0.0).to_string() } else { (value as f32).to_string() }
                });
            }
            // A file in single precision holds 0.7 as 0.69999999, which belongs in the bin that starts at 0.7.
            let above = self
                .edges
                .partition_point(|&edge| edge <= value || f64::from(edge as f32) == value);
            Some(format!(
                "{}<={}<{}",
                self.edges[above.checked_sub(1)?],
                self.value.text(),
                self.edges.get(above)?
            ))
        };
        Ok(batch.values[position].iter().map(name).collect())
    }
}

/// The quantities that a query reads to sort its rows into groups.
pub(crate) struct Grouping<'a> {
    by: &'a [GroupBy],
    /// Where the query has each among its values.
    positions: Vec<usize>,
    nulls: NullPolicy,
    /// The sentinels that were found in bare columns.
    pub(crate) notices: Vec<Notice>,
}

impl<'a> Grouping<'a> {
    /// Adds what the groups need to a query.
    pub(crate) fn add_to(by: &'a [GroupBy], query: &mut Query) -> Self {
        let positions = by.iter().map(|by| by.add_to(query)).collect();
        Self { by, positions, nulls: query.nulls.clone(), notices: Vec::new() }
    }

    /// Finds the sentinels of the bare columns that the query's selection shows to hold numbers.
    pub(crate) fn find_sentinels(
        &mut self,
        catalogue: &Catalogue,
        selection: &Selection,
    ) -> Result<()> {
        // The selection is never scanned, so it need keep nothing.
        let mut query =
            Query { nulls: self.nulls.clone(), cache_bytes: 0, spill_bytes: 0, ..Query::default() };
        for column in self.by.iter().filter_map(GroupBy::column).filter(|_| self.nulls.detect) {
            let name = &catalogue.column(column)?.name;
            let field = selection.carried_schema().field_with_name(name);
            if field.is_ok_and(|field| field.data_type().is_numeric()) {
                query.values.push(Expression::column(name));
            }
        }
        if !query.values.is_empty() {
            let numbers = catalogue.select(&query)?;
            let is_sentinel = |notice: &&Notice| matches!(notice, Notice::Sentinel { .. });
            self.notices = numbers.notices().iter().filter(is_sentinel).cloned().collect();
            self.nulls = numbers.nulls().clone();
        }
        Ok(())
    }

    /// For each quantity, each row's group, unless its value is missing or in no bin.
    pub(crate) fn names(&self, batch: &Batch) -> Result<Vec<Vec<Option<String>>>> {
        let quantities = self.by.iter().zip(&self.positions);
        quantities.map(|(by, &at)| by.names(batch, at, &self.nulls)).collect()
    }
}

/// Orders names part by part, numbers by their values, so that class 2 comes before class 10.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let number = |part: &str| {
        part.split('<').next().and_then(|start| start.parse().ok()).unwrap_or(f64::INFINITY)
    };
    let compare = |(a, b): (&str, &str)| number(a).total_cmp(&number(b)).then(a.cmp(b));
    a.split(SEPARATOR)
        .zip(b.split(SEPARATOR))
        .map(compare)
        .find(|order| order.is_ne())
        .unwrap_or(a.cmp(b))
}

/// A name for a group's file that is safe everywhere, and differs from those `taken` in more than case.
pub(super) fn file_stem(group: &str, taken: &mut HashSet<String>) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+');
    let words: Vec<&str> = group.split(|c| !is_safe(c)).filter(|word| !word.is_empty()).collect();
    let joined: String = words.join("_").trim_start_matches('.').chars().take(100).collect();
    let base = if joined.is_empty() { "group".to_owned() } else { joined };
    let (mut stem, mut copy) = (base.clone(), 1);
    while !taken.insert(stem.to_lowercase()) {
        copy += 1;
        stem = format!("{base}_{copy}");
    }
    stem
}
