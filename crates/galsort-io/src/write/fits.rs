//! FITS binary tables.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, SchemaRef};

use super::{Sink, Values, encode_in_slices, unwritable};
use crate::{Error, Result, unit_of};

const BLOCK: usize = 2880;
const MAX_FIELDS: usize = 999;
/// The characters between the quotes of one header card.
const MAX_STRING: usize = 68;

/// The header's length is known from the start, and its numbers are filled in at the end.
pub(super) struct FitsSink {
    file: File,
    path: PathBuf,
    schema: SchemaRef,
    /// Bytes of each column. A text column is as wide as its longest text so far.
    widths: Vec<usize>,
    data_start: u64,
    rows: u64,
}

#[derive(Default)]
struct Header(Vec<u8>);

impl Header {
    fn value(&mut self, keyword: &str, value: impl std::fmt::Display) -> &mut Self {
        self.0.extend(format!("{:<80}", format!("{keyword:<8}= {value:>20}")).bytes());
        self
    }

    fn text(&mut self, keyword: &str, text: &str) -> &mut Self {
        self.0.extend(
            format!("{:<80}", format!("{keyword:<8}= '{:<8}'", text.replace('\'', "''"))).bytes(),
        );
        self
    }

    fn end(&mut self) -> &mut Self {
        self.0.extend(b"END");
        self.0.resize(self.0.len().next_multiple_of(BLOCK), b' ');
        self
    }
}

/// Text from the user must stay inside its card, and must come back unchanged.
fn check_header_text(field: &Field, text: &str) -> Result<()> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.replace('\'', "''").len() <= MAX_STRING
    {
        return Ok(());
    }
    let reason = format!(
        "a FITS header holds up to {MAX_STRING} printable ASCII characters, not {text:?}; write ECSV or Parquet"
    );
    Err(unwritable(field, reason))
}

impl FitsSink {
    pub(super) fn new(file: File, path: &Path, schema: SchemaRef) -> Result<Self> {
        if let Some(field) = schema.fields().get(MAX_FIELDS) {
            return Err(unwritable(
                field,
                format!("a FITS table holds {MAX_FIELDS} columns at most; write Parquet"),
            ));
        }
        for field in schema.fields() {
            std::iter::once(field.name().as_str())
                .chain(unit_of(field))
                .try_for_each(|text| check_header_text(field, text))?;
        }
        let widths = schema
            .fields()
            .iter()
            .map(|field| field.data_type().primitive_width().unwrap_or(1))
            .collect();
        let mut sink = Self { file, path: path.to_owned(), schema, widths, data_start: 0, rows: 0 };
        sink.data_start = sink.header().len() as u64;
        sink.file.seek(SeekFrom::Start(sink.data_start)).map_err(Error::writing(path))?;
        Ok(sink)
    }

    fn header(&self) -> Vec<u8> {
        let mut header = Header::default();
        header.value("SIMPLE", 'T').value("BITPIX", 8).value("NAXIS", 0).value("EXTEND", 'T').end();
        header.text("XTENSION", "BINTABLE").value("BITPIX", 8).value("NAXIS", 2);
        header.value("NAXIS1", self.widths.iter().sum::<usize>()).value("NAXIS2", self.rows);
        header.value("PCOUNT", 0).value("GCOUNT", 1).value("TFIELDS", self.widths.len());
        for (n, (field, width)) in (1..).zip(self.schema.fields().iter().zip(&self.widths)) {
            let (form, null) = match field.data_type() {
                DataType::Boolean => ("L", None),
                DataType::Int16 => ("I", Some(i16::MIN.into())),
                DataType::Int32 => ("J", Some(i32::MIN.into())),
                DataType::Int64 => ("K", Some(i64::MIN)),
                DataType::UInt64 => ("K", Some(i64::MAX)),
                DataType::Float32 => ("E", None),
                DataType::Float64 => ("D", None),
                _ => (&*format!("{width}A"), None),
            };
            header.text(&format!("TTYPE{n}"), field.name()).text(&format!("TFORM{n}"), form);
            if let Some(unit) = unit_of(field) {
                header.text(&format!("TUNIT{n}"), unit);
            }
            if let Some(null) = null.filter(|_| field.is_nullable()) {
                header.value(&format!("TNULL{n}"), null);
            }
            if field.data_type() == &DataType::UInt64 {
                header.value(&format!("TZERO{n}"), 1u64 << 63);
            }
        }
        std::mem::take(&mut header.end().0)
    }

    /// Rewrites the rows so far with wider columns. It goes from the last to the first, so in place.
    fn widen(&mut self, widths: Vec<usize>) -> io::Result<()> {
        let (old_row, new_row): (usize, usize) = (self.widths.iter().sum(), widths.iter().sum());
        let step = ((1 << 20) / new_row).max(1) as u64;
        for first in (0..self.rows.div_ceil(step)).rev().map(|block| block * step) {
            let rows = step.min(self.rows - first) as usize;
            let (mut old, mut new) = (vec![0; rows * old_row], vec![0; rows * new_row]);
            self.file.seek(SeekFrom::Start(self.data_start + first * old_row as u64))?;
            self.file.read_exact(&mut old)?;
            let (mut from, mut to) = (0, 0);
            for (old_width, new_width) in (0..rows).flat_map(|_| self.widths.iter().zip(&widths)) {
                new[to..to + old_width].copy_from_slice(&old[from..from + old_width]);
                (from, to) = (from + old_width, to + new_width);
            }
            self.file.seek(SeekFrom::Start(self.data_start + first * new_row as u64))?;
            self.file.write_all(&new)?;
        }
        self.widths = widths;
        self.file
            .seek(SeekFrom::End(0))
            .and_then(|end| self.file.seek(SeekFrom::Start(end.max(self.data_start))))
            .map(drop)
    }
}

/// One column's place in a block of rows.
struct Slots<'a> {
    block: &'a mut [u8],
    stride: usize,
    offset: usize,
}

impl Slots<'_> {
    /// Stores the values, and `null` for the array's nulls. Returns whether a real value equals `null`.
    fn fill<T: Copy, const N: usize>(
        self,
        array: &ArrayRef,
        values: &[T],
        null: [u8; N],
        bytes: impl Fn(T) -> [u8; N],
    ) -> bool {
        let mut seen = false;
        for (row, &value) in self.block.chunks_exact_mut(self.stride).zip(values) {
            row[self.offset..self.offset + N].copy_from_slice(&bytes(value));
            seen |= bytes(value) == null;
        }
        for row in array
            .nulls()
            .iter()
            .flat_map(|nulls| (0..nulls.len()).filter(|&row| nulls.is_null(row)))
        {
            self.block[row * self.stride + self.offset..][..N].copy_from_slice(&null);
        }
        seen && values
            .iter()
            .enumerate()
            .any(|(row, &value)| bytes(value) == null && array.is_valid(row))
    }
}

fn encode(columns: &[ArrayRef], schema: &SchemaRef, widths: &[usize]) -> Result<Vec<u8>> {
    let stride: usize = widths.iter().sum();
    let (mut block, mut offset) = (vec![0; stride * columns[0].len()], 0);
    for ((array, field), width) in columns.iter().zip(schema.fields()).zip(widths) {
        let slots = Slots { block: &mut block, stride, offset };
        let clash = match Values::of(array) {
            Values::Boolean(values) => {
                slots.fill(array, &Vec::from_iter(values.values()), [0], |truth| {
                    [if truth { b'T' } else { b'F' }]
                })
            }
            Values::Int16(values) => {
                slots.fill(array, values, i16::MIN.to_be_bytes(), i16::to_be_bytes)
            }
            Values::Int32(values) => {
                slots.fill(array, values, i32::MIN.to_be_bytes(), i32::to_be_bytes)
            }
            Values::Int64(values) => {
                slots.fill(array, values, i64::MIN.to_be_bytes(), i64::to_be_bytes)
            }
            Values::UInt64(values) => slots.fill(array, values, i64::MAX.to_be_bytes(), |value| {
                (value ^ (1 << 63)).to_be_bytes()
            }),
            Values::Float32(values) => {
                slots.fill(array, values, f32::NAN.to_be_bytes(), f32::to_be_bytes)
            }
            Values::Float64(values) => {
                slots.fill(array, values, f64::NAN.to_be_bytes(), f64::to_be_bytes)
            }
            Values::Text(values) => {
                for (row, text) in block.chunks_exact_mut(stride).zip(values) {
                    let text = text.unwrap_or_default().as_bytes();
                    row[offset..offset + text.len()].copy_from_slice(text);
                }
                false
            }
        };
        if clash && field.is_nullable() && field.data_type().is_integer() {
            return Err(unwritable(
                field,
                "it holds the extreme integer that marks a null in FITS; write ECSV or Parquet",
            ));
        }
        offset += width;
    }
    Ok(block)
}

impl Sink for FitsSink {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let needed = |(array, &width): (&ArrayRef, &usize)| match Values::of(array) {
            Values::Text(texts) => super::longest_text(texts).max(width),
            _ => width,
        };
        let widths: Vec<usize> = columns.iter().zip(&self.widths).map(needed).collect();
        if widths != self.widths {
            self.widen(widths).map_err(Error::writing(&self.path))?;
        }
        self.rows += columns[0].len() as u64;
        let write = |bytes: &[u8]| self.file.write_all(bytes).map_err(Error::writing(&self.path));
        encode_in_slices(columns, |slice| encode(slice, &self.schema, &self.widths), write)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let data = self.rows * self.widths.iter().sum::<usize>() as u64;
        let (padding, header) =
            (vec![0; (data.next_multiple_of(BLOCK as u64) - data) as usize], self.header());
        let written = self
            .file
            .write_all(&padding)
            .and_then(|()| self.file.rewind())
            .and_then(|()| self.file.write_all(&header));
        written.map_err(Error::writing(&self.path))
    }
}
