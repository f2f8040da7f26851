//! Parquet.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, StringArray};
use arrow_schema::{DataType, Field, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions,
    compute_leaves,
};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use super::text::astropy_header;
use super::{Sink, Values};
use crate::{Error, Result};

/// Values in a row group, which is held in memory.
const GROUP_VALUES: usize = 1 << 20;

pub(super) struct ParquetSink {
    path: PathBuf,
    schema: SchemaRef,
    writer: SerializedFileWriter<File>,
    factory: ArrowRowGroupWriterFactory,
    /// The arrays of each column that wait for their row group to fill.
    waiting: Vec<Vec<ArrayRef>>,
    waiting_rows: usize,
    /// The longest text of each column, which astropy wants to be told.
    longest: Vec<usize>,
}

fn write_error(path: &Path) -> impl Fn(ParquetError) -> Error {
    move |error| match error {
        ParquetError::External(cause) => Error::writing(path)(std::io::Error::other(cause)),
        other => Error::writing(path)(std::io::Error::other(other)),
    }
}

/// The column with its missing values in the form that astropy reads: null for a number, but empty for text.
fn tidy(array: ArrayRef, field: &Field) -> Result<ArrayRef, ParquetError> {
    let is_nan = |count, nan: &dyn Fn(usize) -> bool| {
        BooleanArray::from(arrow_buffer::BooleanBuffer::collect_bool(count, nan))
    };
    Ok(match Values::of(&array) {
        Values::Text(texts) if texts.null_count() > 0 => {
            Arc::new(StringArray::from_iter_values(texts.iter().map(Option::unwrap_or_default)))
        }
        _ if !field.is_nullable() => array,
        Values::Float32(values) if values.iter().any(|value| value.is_nan()) => {
            arrow_select::nullif::nullif(
                &array,
                &is_nan(values.len(), &|row| values[row].is_nan()),
            )?
        }
        Values::Float64(values) if values.iter().any(|value| value.is_nan()) => {
            arrow_select::nullif::nullif(
                &array,
                &is_nan(values.len(), &|row| values[row].is_nan()),
            )?
        }
        _ => array,
    })
}

fn encode(
    mut writer: ArrowColumnWriter,
    field: &Field,
    parts: &[ArrayRef],
) -> Result<ArrowColumnChunk, ParquetError> {
    // One array, with a null buffer only if it has nulls, so that the pages do not depend on the batches.
    let whole = arrow_select::concat::concat(
        &parts.iter().map(|part| &**part).collect::<Vec<&dyn Array>>(),
    )?;
    let whole = arrow_array::make_array(whole.to_data());
    compute_leaves(field, &tidy(whole, field)?)?.iter().try_for_each(|leaf| writer.write(leaf))?;
    writer.close()
}

impl ParquetSink {
    pub(super) fn new(file: File, path: &Path, schema: SchemaRef) -> Result<Self> {
        // Dictionaries cost more time than they save space here, and measurements do not compress.
        let mut properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::Chunk);
        for field in schema.fields() {
            let column = || field.name().as_str().into();
            properties = match field.data_type() {
                DataType::Utf8 => properties
                    .set_column_compression(column(), Compression::SNAPPY)
                    .set_column_statistics_enabled(column(), EnabledStatistics::None),
                integer if integer.is_integer() => {
                    properties.set_column_encoding(column(), Encoding::DELTA_BINARY_PACKED)
                }
                _ => properties,
            };
        }
        // With an Arrow schema in the file, pyarrow would hide the metadata that is added at the end.
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(true);
        let writer = ArrowWriter::try_new_with_options(file, schema.clone(), options)
            .and_then(ArrowWriter::into_serialized_writer);
        let ((writer, factory), width) =
            (writer.map_err(write_error(path))?, schema.fields().len());
        Ok(Self {
            path: path.to_owned(),
            schema,
            writer,
            factory,
            waiting: vec![Vec::new(); width],
            waiting_rows: 0,
            longest: vec![1; width],
        })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let writers = self.factory.create_column_writers(self.writer.flushed_row_groups().len())?;
        let columns = writers.into_par_iter().zip(&self.schema.fields()[..]).zip(&self.waiting);
        let chunks: Vec<_> = columns
            .map(|((writer, field), parts)| encode(writer, field, parts))
            .collect::<Result<_, _>>()?;
        self.waiting.iter_mut().for_each(Vec::clear);
        self.waiting_rows = 0;
        let mut group = self.writer.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close().map(drop)
    }
}

impl Sink for ParquetSink {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        for (longest, texts) in self.longest.iter_mut().zip(columns) {
            *longest = texts.as_string_opt::<i32>().map_or(0, super::longest_text).max(*longest);
        }
        let (group_rows, mut done) = ((GROUP_VALUES / columns.len()).max(1024), 0);
        while done < columns[0].len() {
            let rows = (group_rows - self.waiting_rows).min(columns[0].len() - done);
            self.waiting
                .iter_mut()
                .zip(columns)
                .for_each(|(parts, column)| parts.push(column.slice(done, rows)));
            (self.waiting_rows, done) = (self.waiting_rows + rows, done + rows);
            if self.waiting_rows == group_rows {
                self.write_group().map_err(write_error(&self.path))?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if self.waiting_rows > 0 {
            self.write_group().map_err(write_error(&self.path))?;
        }
        self.writer.append_key_value_metadata(KeyValue::new(
            "table_meta_yaml".to_owned(),
            astropy_header(&self.schema).join("\n"),
        ));
        for (field, longest) in self
            .schema
            .fields()
            .iter()
            .zip(self.longest)
            .filter(|(field, _)| field.data_type() == &DataType::Utf8)
        {
            self.writer.append_key_value_metadata(KeyValue::new(
                format!("table::len::{}", field.name()),
                longest.to_string(),
            ));
        }
        self.writer.close().map(drop).map_err(write_error(&self.path))
    }
}
