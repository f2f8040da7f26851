//! Parquet files.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, UInt64Array};
use arrow_schema::{ArrowError, DataType};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::Source;
use super::astropy::Header;
use crate::column::Columns;
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Kind, Result, unit_of};

pub(super) struct ParquetTable {
    source: Source,
    metadata: ArrowReaderMetadata,
    columns: Columns,
    /// For each column, its field and, in a vector, its element.
    places: Vec<(usize, Option<usize>)>,
    rows: u64,
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Source {
    type T = BufReader<Box<dyn Read + Send>>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        self.reader(start).map(BufReader::new).map_err(|error| ParquetError::External(error.into()))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes =
            self.bytes(start, length).map_err(|error| ParquetError::External(error.into()))?;
        if bytes.len() == length {
            Ok(bytes.into())
        } else {
            Err(ParquetError::EOF("a page is cut short".to_owned()))
        }
    }
}

fn kind(data_type: &DataType) -> Option<Kind> {
    use DataType::*;
    Some(match data_type {
        Boolean => Kind::Boolean,
        UInt64 => Kind::Unsigned,
        integer if integer.is_integer() => Kind::Integer,
        Float16 | Float32 => Kind::Float32,
        // Whole decimals are how databases export long ids.
        Decimal32(_, 0) | Decimal64(_, 0) | Decimal128(_, 0) | Decimal256(_, 0) => Kind::Text,
        number if number.is_numeric() => Kind::Float64,
        Null => Kind::Float64,
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView => Kind::Text,
        Dictionary(_, values) => kind(values)?,
        _ => return None,
    })
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would come back as an error, so that a panic hook need not print it.
pub fn panic_is_handled() -> bool {
    GUARDED.get()
}

/// Runs a step of the Parquet library, which panics on some damaged files.
fn guarded<T, E: ToString>(source: &Source, step: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let before = GUARDED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(|| step().map_err(|error| error.to_string())));
    GUARDED.set(before);
    let outcome = outcome.unwrap_or_else(|_| Err("its contents are inconsistent".to_owned()));
    outcome.map_err(|problem| {
        source.malformed(format!("it is cut short, damaged or of a kind not read ({problem})"))
    })
}

/// One column of a field's values, as the given kind.
fn extract(array: &ArrayRef, element: Option<usize>, kind: Kind) -> Result<ArrayRef, ArrowError> {
    let values = match (element, array.as_fixed_size_list_opt()) {
        (Some(element), Some(list)) => {
            let index = |row: usize| {
                list.is_valid(row).then(|| (row * list.value_length() as usize + element) as u64)
            };
            &arrow_select::take::take(
                list.values(),
                &(0..list.len()).map(index).collect::<UInt64Array>(),
                None,
            )?
        }
        _ => array,
    };
    let values = match values.data_type() {
        // Some writers store text as bytes; other bytes must not keep the rest of the table from being read.
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
            let bytes = arrow_cast::cast(values, &DataType::Binary)?;
            let texts =
                bytes.as_binary::<i32>().iter().map(|bytes| bytes.map(String::from_utf8_lossy));
            &(std::sync::Arc::new(texts.collect::<arrow_array::StringArray>()) as ArrayRef)
        }
        _ => values,
    };
    let strictly = arrow_cast::CastOptions { safe: false, ..Default::default() };
    let values = arrow_cast::cast_with_options(values, &kind.data_type(), &strictly)?;
    match values.as_string_opt::<i32>() {
        // Empty text is missing in every other format.
        Some(texts) => {
            arrow_select::nullif::nullif(&values, &BooleanArray::from_unary(texts, str::is_empty))
        }
        None => Ok(values),
    }
}

impl ParquetTable {
    pub(super) fn open(source: Source) -> Result<Self> {
        let metadata = guarded(&source, || ArrowReaderMetadata::load(&source, Default::default()))?;
        let yaml = metadata.schema().metadata().get("table_meta_yaml");
        let described = yaml
            .and_then(|yaml| Header::parse(yaml).ok())
            .map(|header| header.datatype)
            .unwrap_or_default();
        let units: HashMap<String, String> =
            described.into_iter().filter_map(|column| Some((column.name, column.unit?))).collect();

        let (mut columns, mut places) = (Columns::new(&source.path), Vec::new());
        for (i, field) in metadata.schema().fields().iter().enumerate() {
            let (values, length) = match field.data_type() {
                DataType::FixedSizeList(element, length) => {
                    (element.data_type(), Some(*length as usize))
                }
                scalar => (scalar, None),
            };
            let Some(kind) = kind(values) else {
                columns.skip(
                    field.name(),
                    "only numbers, text, and vectors declared to have one length are read",
                );
                continue;
            };
            let unit = unit_of(field).or(units.get(field.name()).map(String::as_str));
            let added = columns.add(field.name(), Some(kind), unit, length)?;
            places.extend((0..added).map(|element| (i, length.map(|_| element))));
        }
        let rows = metadata.metadata().file_metadata().num_rows();
        let in_groups: i128 =
            metadata.metadata().row_groups().iter().map(|group| i128::from(group.num_rows())).sum();
        let rows = u64::try_from(rows).ok().filter(|&rows| i128::from(rows) == in_groups);
        let rows =
            rows.ok_or_else(|| source.malformed("it is damaged: its counts of rows disagree"))?;
        Ok(Self { source, metadata, columns, places, rows })
    }

    fn field_reader(&self, field: usize, batch_rows: usize) -> Result<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.source.clone(),
            self.metadata.clone(),
        );
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), [field]);
        guarded(&self.source, || builder.with_projection(mask).with_batch_size(batch_rows).build())
    }

    /// Each field has a reader of its own, so that fields decode side by side however large the row groups are.
    fn next_chunk(
        &self,
        readers: &mut BTreeMap<usize, ParquetRecordBatchReader>,
        picks: &[Pick],
        first: u64,
        rows: usize,
    ) -> Result<Chunk> {
        let advance = |(&field, reader): (&usize, &mut ParquetRecordBatchReader)| {
            let batch = guarded(&self.source, || reader.next().transpose())?
                .filter(|batch| batch.num_rows() == rows);
            Ok((
                field,
                batch
                    .ok_or_else(|| {
                        self.source.malformed("it is damaged: its columns differ in length")
                    })?
                    .column(0)
                    .clone(),
            ))
        };
        let fields: BTreeMap<usize, ArrayRef> = readers
            .par_iter_mut()
            .map(advance)
            .collect::<Vec<Result<_>>>()
            .into_iter()
            .collect::<Result<_>>()?;
        let shape = |&pick: &Pick| {
            let ((field, element), column) =
                (self.places[pick.column()], &self.columns.list[pick.column()]);
            let array = guarded(&self.source, || {
                extract(&fields[&field], element, column.kind.unwrap_or(Kind::Text))
            })?;
            pick.shape(&array, column.kind)
                .map_err(|bad| bad.after(&self.source.path, first, &column.name))
        };
        Ok(Chunk {
            rows,
            arrays: picks
                .par_iter()
                .map(shape)
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Result<_>>()?,
        })
    }
}

impl Table for ParquetTable {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        Some(self.rows)
    }

    fn scans_quickly(&self) -> bool {
        true
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let fields: std::collections::BTreeSet<usize> =
            picks.iter().map(|pick| self.places[pick.column()].0).collect();
        let values_in_row = self.places.iter().filter(|place| fields.contains(&place.0)).count();
        // Few enough rows to stay in cache, but enough of each column to pay for visiting its dictionary.
        let holding = |values: usize| values / values_in_row.max(1);
        let rows = holding(1 << 18).max(holding(1 << 20).min(4096));
        let step: usize = 1 << rows.clamp(64, 1 << 16).ilog2();
        let mut readers = fields
            .into_iter()
            .map(|field| Ok((field, self.field_reader(field, step)?)))
            .collect::<Result<_>>()?;
        let chunk = move |first: u64| {
            self.next_chunk(
                &mut readers,
                &picks,
                first,
                (self.rows - first).min(step as u64) as usize,
            )
        };
        Ok(Box::new((0..self.rows).step_by(step).map(chunk)))
    }
}
