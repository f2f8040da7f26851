//! The CSV files in `tables/`: a run's results, laid out for other programs.

mod classes;
mod map;
mod sweeps;

use galsort_io::{Format, OutputDir};
use serde::Serialize;

use crate::astro::Columns;
use crate::{Method, Model, Result, Sample, Summary};

pub(super) fn write(
    summary: &Summary,
    sample: &Sample,
    models: &[Model],
    output: &mut OutputDir,
) -> Result<()> {
    sweeps::write(summary, output)?;
    classes::write(summary, output)?;
    for model in models {
        if let (Method::Som { map, hits }, Some(placed)) = (&model.method, &sample.map) {
            map::write(map.grid(), hits, placed, sample, output)?;
        }
    }
    Ok(())
}

/// A table with a line for each item, built a column at a time.
struct Table<T> {
    items: Vec<T>,
    columns: Columns,
}

impl<T> Table<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        Self { items: items.into_iter().collect(), columns: Columns::default() }
    }

    fn number<N: Into<Option<f64>>>(mut self, name: &str, of: impl Fn(&T) -> N) -> Self {
        let values = self.items.iter().map(|item| of(item).into().unwrap_or(f64::NAN));
        self.columns.numbers(name, None, values);
        self
    }

    fn count<N: Into<Option<usize>>>(mut self, name: &str, of: impl Fn(&T) -> N) -> Self {
        self.columns.counts(name, self.items.iter().map(|item| of(item).into()));
        self
    }

    /// Text, flags and names, as `summary.json` spells them.
    fn word<W: Serialize>(mut self, name: &str, of: impl Fn(&T) -> W) -> Self {
        let word = |item: &T| match serde_json::json!(of(item)) {
            serde_json::Value::Null => None,
            serde_json::Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        self.columns.texts(name, self.items.iter().map(word));
        self
    }

    /// Stages `tables/NAME.csv`, unless it would have no lines.
    fn write(self, name: &str, output: &mut OutputDir) -> Result<()> {
        if self.items.is_empty() {
            return Ok(());
        }
        self.columns.write(&output.stage(&format!("tables/{name}.csv"))?, Format::Csv)
    }
}
