//! The writers.

mod fits;
mod parquet;
mod text;

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A table format that can be written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Comma-separated text. It has no place for units.
    #[default]
    Csv,
    /// Astropy's text format, with types and units.
    Ecsv,
    /// A FITS binary table.
    Fits,
    /// Parquet.
    Parquet,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        extension.parse().map_err(|_| Error::UnknownFormat { name: path.display().to_string() })
    }

    /// The usual extension, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Ecsv => "ecsv",
            Self::Fits => "fits",
            Self::Parquet => "parquet",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "ecsv" => Ok(Self::Ecsv),
            "fits" | "fit" => Ok(Self::Fits),
            "parquet" | "parq" => Ok(Self::Parquet),
            _ => Err(Error::UnknownFormat { name: name.to_owned() }),
        }
    }
}

/// One format's side of a [`TableWriter`]. It is given only the types that [`stored_type`] returns.
trait Sink: Send {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// The type that a column is written as: one that every format has, and that holds its values.
fn stored_type(field: &Field) -> Result<DataType> {
    use DataType::*;
    Ok(match field.data_type() {
        Int8 | UInt8 => Int16,
        UInt16 => Int32,
        UInt32 => Int64,
        Dictionary(_, values) if **values == Utf8 => Utf8,
        LargeUtf8 | Utf8View => Utf8,
        same @ (Boolean | Int16 | Int32 | Int64 | UInt64 | Float32 | Float64 | Utf8) => {
            same.clone()
        }
        other => return Err(unwritable(field, format!("its type is {other}"))),
    })
}

fn unwritable(field: &Field, reason: impl ToString) -> Error {
    Error::UnwritableColumn { name: field.name().clone(), reason: reason.to_string() }
}

/// Writes a table batch by batch. The bytes depend only on the rows, not on how they were batched.
///
/// Columns may be boolean, integer, float or text. A null and a NaN are both written as missing.
/// Give it a path from [`AtomicFile`](crate::AtomicFile) or [`OutputDir`](crate::OutputDir), so that
/// an unfinished table never has its final name.
pub struct TableWriter {
    path: PathBuf,
    schema: Arc<Schema>,
    sink: Box<dyn Sink>,
}

impl TableWriter {
    /// Starts the file. Fields made by [`field`](crate::field) keep their units.
    pub fn create(path: &Path, format: Format, schema: &Schema) -> Result<Self> {
        let mut names = HashSet::new();
        if let Some(field) = schema.fields().iter().find(|field| !names.insert(field.name())) {
            return Err(unwritable(field, "the table already has a column of that name"));
        }
        if names.is_empty() {
            return Err(Error::malformed(path, "a table needs at least one column"));
        }
        let stored =
            |field: &Arc<Field>| Ok(Field::clone(field).with_data_type(stored_type(field)?));
        let schema =
            Arc::new(Schema::new(schema.fields().iter().map(stored).collect::<Result<Vec<_>>>()?));
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(true)
            .open(path)
            .map_err(Error::writing(path))?;
        let sink: Box<dyn Sink> = match format {
            Format::Csv | Format::Ecsv => {
                Box::new(text::TextSink::new(file, path, &schema, format == Format::Ecsv)?)
            }
            Format::Fits => Box::new(fits::FitsSink::new(file, path, schema.clone())?),
            Format::Parquet => Box::new(parquet::ParquetSink::new(file, path, schema.clone())?),
        };
        Ok(Self { path: path.to_owned(), schema, sink })
    }

    /// Appends rows: one array for each field of the schema, all of one length.
    pub fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let fields = self.schema.fields();
        if columns.len() != fields.len()
            || columns.iter().any(|column| column.len() != columns[0].len())
        {
            return Err(Error::malformed(
                &self.path,
                "a batch does not have one array of equal length for each column",
            ));
        }
        let store = |(column, field): (&ArrayRef, &Arc<Field>)| {
            if stored_type(&Field::new(field.name(), column.data_type().clone(), true))?
                != *field.data_type()
            {
                return Err(unwritable(
                    field,
                    format!(
                        "it was declared as {}, but is {}",
                        field.data_type(),
                        column.data_type()
                    ),
                ));
            }
            if !field.is_nullable() && column.logical_null_count() > 0 {
                return Err(unwritable(field, "it has nulls, but was declared to have none"));
            }
            arrow_cast::cast(column, field.data_type()).map_err(|error| unwritable(field, error))
        };
        let columns: Vec<_> = columns.iter().zip(fields).map(store).collect::<Result<_>>()?;
        self.sink.write(&columns)
    }

    /// Completes the file. Without this it is not a valid table.
    pub fn finish(self) -> Result<()> {
        self.sink.finish()
    }
}

/// Writes a whole table at once.
pub fn write_table(path: &Path, format: Format, table: &RecordBatch) -> Result<()> {
    let mut writer = TableWriter::create(path, format, table.schema_ref())?;
    writer.write(table.columns())?;
    writer.finish()
}

/// A column of one of the stored types.
#[derive(Clone, Copy)]
enum Values<'a> {
    Boolean(&'a arrow_array::BooleanArray),
    Int16(&'a [i16]),
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    UInt64(&'a [u64]),
    Float32(&'a [f32]),
    Float64(&'a [f64]),
    Text(&'a arrow_array::StringArray),
}

impl<'a> Values<'a> {
    fn of(array: &'a ArrayRef) -> Self {
        use arrow_array::types::{Int16Type, Int32Type, Int64Type, UInt64Type};
        match array.data_type() {
            DataType::Boolean => Self::Boolean(array.as_boolean()),
            DataType::Int16 => Self::Int16(array.as_primitive::<Int16Type>().values()),
            DataType::Int32 => Self::Int32(array.as_primitive::<Int32Type>().values()),
            DataType::Int64 => Self::Int64(array.as_primitive::<Int64Type>().values()),
            DataType::UInt64 => Self::UInt64(array.as_primitive::<UInt64Type>().values()),
            DataType::Float32 => Self::Float32(array.as_primitive::<Float32Type>().values()),
            DataType::Float64 => Self::Float64(array.as_primitive::<Float64Type>().values()),
            _ => Self::Text(array.as_string()),
        }
    }
}

/// The bytes in the longest text.
fn longest_text(texts: &arrow_array::StringArray) -> usize {
    match arrow_array::Array::null_count(texts) {
        0 => texts
            .value_offsets()
            .windows(2)
            .fold(0, |longest, ends| (ends[1] - ends[0]).max(longest)) as usize,
        _ => texts.iter().flatten().map(str::len).max().unwrap_or(0),
    }
}

/// Encodes slices of the rows on all threads, and hands the results to `write` in order.
fn encode_in_slices(
    columns: &[ArrayRef],
    encode: impl Fn(&[ArrayRef]) -> Result<Vec<u8>> + Send + Sync,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (rows, step) = (columns[0].len(), (65_536 / columns.len()).max(64));
    let slice = |start: usize| {
        Ok(columns
            .iter()
            .map(|column| column.slice(start, step.min(rows - start)))
            .collect::<Vec<_>>())
    };
    crate::parallel::map_in_parallel((0..rows).step_by(step).map(slice), 32, |slice| encode(&slice))
        .try_for_each(|bytes| write(&bytes?))
}
