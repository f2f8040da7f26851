//! CSV and ECSV.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Schema};

use super::{Sink, Values, encode_in_slices};
use crate::read::is_guarded;
use crate::{Error, Result, unit_of};

pub(super) struct TextSink {
    file: File,
    path: PathBuf,
    /// Whether to keep a spreadsheet from running text as a formula. ECSV is for programs, and keeps text as it is.
    guard: bool,
}

/// The lines of the YAML header that describes a table to astropy.
pub(super) fn astropy_header(schema: &Schema) -> Vec<String> {
    // A JSON string is a YAML string.
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    let columns = schema.fields().iter().map(|field| {
        let datatype = match field.data_type() {
            DataType::Boolean => "bool".to_owned(),
            DataType::Utf8 => "string".to_owned(),
            number => number.to_string().to_lowercase(),
        };
        let unit = unit_of(field).map_or(String::new(), |unit| format!(", unit: {}", quote(unit)));
        format!("- {{name: {}{unit}, datatype: {datatype}}}", quote(field.name()))
    });
    std::iter::once("datatype:".to_owned()).chain(columns).collect()
}

impl TextSink {
    pub(super) fn new(mut file: File, path: &Path, schema: &Schema, ecsv: bool) -> Result<Self> {
        let mut header = Vec::new();
        if ecsv {
            let lines = ["%ECSV 1.0", "---", "delimiter: ','"]
                .map(str::to_owned)
                .into_iter()
                .chain(astropy_header(schema));
            lines.for_each(|line| header.extend(format!("# {line}\n").bytes()));
        }
        for field in schema.fields() {
            push_text(&mut header, field.name(), !ecsv);
            header.push(b',');
        }
        header.pop();
        header.push(b'\n');
        file.write_all(&header).map_err(Error::writing(path))?;
        Ok(Self { file, path: path.to_owned(), guard: !ecsv })
    }
}

fn push_text(line: &mut Vec<u8>, text: &str, guard: bool) {
    let formula = guard && is_guarded(text) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    // Spaces and other separators are quoted too, so that no reader takes them for this file's;
    // and the word that our reader would take for a row of sums.
    let special = |byte: u8| matches!(byte, 0..=b' ' | b'"' | b'#' | b',' | b';' | b'|');
    if !formula && !text.bytes().any(special) && !matches!(text, "Total" | "TOTAL") {
        return line.extend_from_slice(text.as_bytes());
    }
    line.extend_from_slice(if formula { b"\"'" } else { b"\"" });
    line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
    line.push(b'"');
}

fn encode(columns: &[ArrayRef], guard: bool) -> Vec<u8> {
    let rows = columns[0].len();
    let mut out = Vec::with_capacity(12 * rows * columns.len());
    let columns: Vec<_> =
        columns.iter().map(|column| (Values::of(column), column.nulls())).collect();
    let (mut whole, mut real) = (itoa::Buffer::new(), zmij::Buffer::new());
    for row in 0..rows {
        let start = out.len();
        for &(values, nulls) in &columns {
            let text = match values {
                _ if nulls.is_some_and(|nulls| nulls.is_null(row)) => "",
                Values::Boolean(values) => ["False", "True"][usize::from(values.value(row))],
                Values::Int16(values) => whole.format(values[row]),
                Values::Int32(values) => whole.format(values[row]),
                Values::Int64(values) => whole.format(values[row]),
                Values::UInt64(values) => whole.format(values[row]),
                Values::Float32(values) if !values[row].is_nan() => real.format(values[row]),
                Values::Float64(values) if !values[row].is_nan() => real.format(values[row]),
                Values::Float32(_) | Values::Float64(_) => "",
                Values::Text(values) => {
                    push_text(&mut out, values.value(row), guard);
                    ""
                }
            };
            out.extend_from_slice(text.as_bytes());
            out.push(b',');
        }
        // Readers skip a row of bare separators.
        if out.len() - start == columns.len() {
            out.splice(start..start, *b"\"\"");
        }
        out.pop();
        out.push(b'\n');
    }
    out
}

impl Sink for TextSink {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let guard = self.guard;
        encode_in_slices(
            columns,
            |slice| Ok(encode(slice, guard)),
            |bytes| self.file.write_all(bytes).map_err(Error::writing(&self.path)),
        )
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
