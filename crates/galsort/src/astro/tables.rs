//! Building the steps' output tables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use galsort_astro::{Index, Measurement};
use galsort_io::arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use galsort_io::arrow_schema::{FieldRef, Schema};
use galsort_io::{AtomicFile, Format, TableWriter, field};

use super::Report;
use crate::Result;

/// Named columns of equal length.
#[derive(Default)]
pub(crate) struct Columns {
    fields: Vec<FieldRef>,
    arrays: Vec<ArrayRef>,
}

impl Columns {
    /// Starts with the id and the other carried columns of the input.
    pub(super) fn after(carried: &RecordBatch) -> Self {
        Self { fields: carried.schema().fields().to_vec(), arrays: carried.columns().to_vec() }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name() == name)
    }

    pub(super) fn add(&mut self, name: &str, unit: Option<&str>, array: ArrayRef) {
        self.fields.push(field(name, array.data_type().clone(), unit).into());
        self.arrays.push(array);
    }

    /// Whatever is not finite is written as missing.
    pub(crate) fn numbers(
        &mut self,
        name: &str,
        unit: Option<&str>,
        values: impl IntoIterator<Item = f64>,
    ) {
        let finite =
            values.into_iter().map(|value| if value.is_finite() { value } else { f64::NAN });
        self.add(name, unit, Arc::new(Float64Array::from_iter_values(finite)));
    }

    pub(crate) fn counts(&mut self, name: &str, values: impl IntoIterator<Item = Option<usize>>) {
        self.add(
            name,
            None,
            Arc::new(values.into_iter().map(|count| Some(count? as i64)).collect::<Int64Array>()),
        );
    }

    pub(crate) fn texts(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<impl AsRef<str>>>,
    ) {
        self.add(name, None, Arc::new(values.into_iter().collect::<StringArray>()));
    }

    /// Adds the `status` column, and counts its rows in the report.
    pub(super) fn statuses<'a>(
        &mut self,
        statuses: impl IntoIterator<Item = &'a str>,
        report: &mut Report,
    ) {
        self.texts("status", statuses.into_iter().inspect(|status| report.count(status)).map(Some));
    }

    /// Adds every index with its error. Each row is in the order of [`Index::ALL`], or is empty.
    pub(super) fn indices(&mut self, rows: &[&[Measurement]]) {
        for (i, index) in Index::ALL.into_iter().enumerate() {
            let unit = index.is_width().then_some("Angstrom");
            let column = |part: fn(&Measurement) -> f64| {
                rows.iter().map(move |row| row.get(i).map_or(f64::NAN, part))
            };
            self.numbers(index.name(), unit, column(|measured| measured.value));
            self.numbers(
                &format!("{}_error", index.name()),
                unit,
                column(|measured| measured.error),
            );
        }
    }

    fn start(&self, path: &Path, format: Format) -> Result<TableWriter> {
        Ok(TableWriter::create(path, format, &Schema::new(self.fields.clone()))?)
    }

    pub(crate) fn write(&self, path: &Path, format: Format) -> Result<()> {
        let mut writer = self.start(path, format)?;
        writer.write(&self.arrays)?;
        Ok(writer.finish()?)
    }
}

/// A table that is written in batches, in the format of its extension, and appears only when it is complete.
pub(super) struct TableFile {
    writer: Option<TableWriter>,
    file: AtomicFile,
    format: Format,
}

impl TableFile {
    pub(super) fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Ok(Self {
            format: Format::of_path(path)?,
            file: AtomicFile::new(path, inputs)?,
            writer: None,
        })
    }

    pub(super) fn append(&mut self, columns: &Columns) -> Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            empty => empty.insert(columns.start(self.file.path(), self.format)?),
        };
        Ok(writer.write(&columns.arrays)?)
    }

    /// Gives the table its name, unless no row was used.
    pub(super) fn commit(self, report: &Report) -> Result<()> {
        report.rows.require_some()?;
        self.writer.map(TableWriter::finish).transpose()?;
        Ok(self.file.commit()?)
    }
}
