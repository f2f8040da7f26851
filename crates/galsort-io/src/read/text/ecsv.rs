//! The header of an ECSV file (astropy's APE 6).

use super::TextTable;
use super::layout::Layout;
use super::records::{Cell, Records, WHITESPACE, count_lines};
use crate::column::Columns;
use crate::read::Source;
use crate::read::astropy::{Description, Header};
use crate::{Kind, Result, limits};

fn kind(datatype: &str) -> Option<Kind> {
    Some(match datatype {
        "bool" => Kind::Boolean,
        "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" => Kind::Integer,
        "uint64" => Kind::Unsigned,
        "float16" | "float32" => Kind::Float32,
        "float64" | "float128" => Kind::Float64,
        "string" => Kind::Text,
        _ => return None,
    })
}

/// The kind and, for a subtype such as `float32[4,2]`, the number of elements.
fn shape(column: &Description) -> Option<(Kind, Option<usize>)> {
    let Some((element, sizes)) =
        column.subtype.as_ref().and_then(|subtype| subtype.strip_suffix(']')?.split_once('['))
    else {
        return Some((kind(&column.datatype)?, None));
    };
    let length = sizes
        .split(',')
        .try_fold(1usize, |length, size| length.checked_mul(size.trim().parse().ok()?))?;
    Some((kind(element).filter(|&kind| kind != Kind::Text)?, Some(length)))
}

impl TextTable {
    pub(in crate::read) fn open_ecsv(source: Source) -> Result<Self> {
        let text = source.text_start(limits::HEADER_BYTES)?;
        let lines = text
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .filter(|line| !line.trim_ascii().is_empty());
        let lines = lines
            .map_while(|line| line.strip_prefix(b"#"))
            .skip(1)
            .filter(|line| !line.starts_with(b"#"));
        let yaml = lines
            .map(|line| line.strip_prefix(b" ").unwrap_or(line))
            .collect::<Vec<_>>()
            .join(&b'\n');
        let header = Header::parse(&String::from_utf8_lossy(&yaml));
        let header = header.map_err(|problem| {
            source.malformed(format!("its ECSV header is damaged: {problem}"))
        })?;
        let separator = match header.delimiter.as_deref().map(str::as_bytes) {
            None => WHITESPACE,
            Some(&[separator @ (b' ' | b',' | b'\t')]) => separator,
            Some(_) => {
                return Err(source.malformed("its ECSV delimiter must be a space or a comma"));
            }
        };

        let (mut records, mut names) = (Records::new(&text, separator), Vec::new());
        while records
            .next(&mut names)
            .is_some_and(|record| record.comment || names.iter().all(Cell::is_blank))
        {}
        if records.at == limits::HEADER_BYTES {
            return Err(source.over_limit(limits::HEADER_BYTES, "bytes in a header"));
        }
        let declared = header.datatype.iter().map(|column| column.name.trim().as_bytes());
        if names.is_empty()
            || !names.iter().map(|name| name.bytes().trim_ascii().to_vec()).eq(declared)
        {
            return Err(source.malformed("its line of column names does not match its ECSV header"));
        }

        let (mut columns, mut places) = (Columns::new(&source.path), Vec::new());
        for (cell, column) in header.datatype.iter().enumerate() {
            match shape(column) {
                Some((kind, length)) => {
                    let added =
                        columns.add(&column.name, Some(kind), column.unit.as_deref(), length)?;
                    places.extend(
                        (0..added).map(|element| (cell, length.map(|length| (element, length)))),
                    );
                }
                None => columns.skip(
                    &column.name,
                    "only numbers, text, and vectors of numbers of one length are read",
                ),
            }
        }
        let layout = Layout {
            separator,
            offset: records.at,
            lines: count_lines(&text[..records.at]),
            ..Layout::default()
        };
        Ok(Self {
            source,
            layout,
            columns,
            width: names.len(),
            places,
            strict: true,
            first_short_line: u64::MAX.into(),
        })
    }
}
