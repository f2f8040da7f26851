//! The rows of a VOTable, in any of its three encodings.

use std::io::{self, BufRead, BufReader, Read};

use base64::engine::GeneralPurpose;
use base64::read::DecoderReader;

use super::field::Field;
use super::xml::{Document, Item, Tag};
use crate::Result;
use crate::read::Source;

pub(super) enum Rows<'a> {
    TableData(Document<'a>),
    Binary {
        stream: Box<BufReader<DecoderReader<'static, GeneralPurpose, Document<'a>>>>,
        null_flags: bool,
    },
    Absent(Document<'a>),
}

impl<'a> Rows<'a> {
    pub(super) fn binary(document: Document<'a>, null_flags: bool) -> Self {
        let stream = BufReader::new(DecoderReader::new(
            document,
            &base64::engine::general_purpose::STANDARD,
        ));
        Self::Binary { stream: Box::new(stream), null_flags }
    }

    /// Puts the next row's text in the cells that are `Some`, one for each field. False at the end of the table.
    pub(super) fn next(
        &mut self,
        source: &Source,
        fields: &[Field],
        cells: &mut [Option<String>],
    ) -> Result<bool> {
        cells.iter_mut().flatten().for_each(String::clear);
        match self {
            Self::Absent(_) => Ok(false),
            Self::Binary { stream, null_flags } => binary_row(stream, *null_flags, fields, cells)
                .map_err(|error| {
                    source.malformed(format!("its binary data is damaged or cut short: {error}"))
                }),
            Self::TableData(document) => {
                let mut count = 0;
                loop {
                    match document.next()? {
                        Item::Close(Tag::Cell) => {
                            if let Some(Some(cell)) = cells.get_mut(count) {
                                std::mem::swap(cell, &mut document.text);
                            }
                            count += 1;
                        }
                        Item::Close(Tag::Row) if count == fields.len() => return Ok(true),
                        Item::Close(Tag::Row) => {
                            return Err(source.malformed(format!(
                                "a row has {count} cells but the table has {} fields",
                                fields.len()
                            )));
                        }
                        Item::Close(Tag::TableData) => return Ok(false),
                        Item::End => return Err(document.cut_short()),
                        Item::Open(_) | Item::Close(_) => {}
                    }
                }
            }
        }
    }

    /// What follows the rows.
    pub(super) fn into_document(self) -> Document<'a> {
        match self {
            Self::TableData(document) | Self::Absent(document) => document,
            Self::Binary { stream, .. } => stream.into_inner().into_inner(),
        }
    }
}

fn binary_row(
    stream: &mut impl BufRead,
    null_flags: bool,
    fields: &[Field],
    cells: &mut [Option<String>],
) -> io::Result<bool> {
    if stream.fill_buf()?.is_empty() {
        return Ok(false);
    }
    let mut row = stream.take(crate::limits::ROW_BYTES as u64);
    let (mut flags, mut bytes) = (vec![0; fields.len().div_ceil(8)], Vec::new());
    if null_flags {
        row.read_exact(&mut flags)?;
    }
    for (i, (field, cell)) in fields.iter().zip(cells).enumerate() {
        let count = field.read(&mut row, &mut bytes)?;
        if let Some(cell) = cell.as_mut().filter(|_| flags[i / 8] & (0x80 >> (i % 8)) == 0) {
            field.spell(&bytes, count, cell);
        }
    }
    if row.limit() == crate::limits::ROW_BYTES as u64 {
        Err(io::Error::other("its rows have no bytes"))
    } else {
        Ok(true)
    }
}
