//! VOTable files, with their rows as TABLEDATA, BINARY or BINARY2.

mod field;
mod rows;
mod xml;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::ArrayRef;
use arrow_array::builder::StringBuilder;

use self::field::Field;
use self::rows::Rows;
use self::xml::{Document, Item, Tag, attribute};
use super::{CHUNK_BYTES, CHUNKS_AT_ONCE, Source};
use crate::column::Columns;
use crate::parallel::map_in_parallel;
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Notice, Result, limits};

pub(super) struct VoTable {
    source: Source,
    part: Option<String>,
    fields: Vec<Field>,
    columns: Columns,
    /// For each column, its field and, in a vector, its element.
    places: Vec<(usize, Option<usize>)>,
    /// What the document says around the table.
    remarks: Mutex<BTreeSet<&'static str>>,
}

/// Reads up to the first row of the table that `part` numbers, from 1, or names.
fn find_table<'a>(source: &'a Source, part: Option<&str>) -> Result<(Vec<Field>, Rows<'a>)> {
    let (mut document, mut tables) = (Document::open(source)?, 0);
    loop {
        match document.next()? {
            Item::Open(element) if Tag::of(element.name().0) == Tag::Table => {
                tables += 1;
                let named = |part: &str| {
                    ["name", "ID"]
                        .iter()
                        .filter_map(|key| attribute(&element, key))
                        .any(|name| name.eq_ignore_ascii_case(part))
                };
                if part.is_none_or(|part| part.parse() == Ok(tables) || named(part)) {
                    return read_fields(source, document);
                }
            }
            Item::Open(element) if Tag::of(element.name().0) == Tag::Stream => {
                std::io::copy(&mut document, &mut std::io::sink())
                    .map_err(crate::Error::reading(&source.path))?;
            }
            Item::End if tables == 0 => {
                return Err(source.malformed(
                    "it is XML or HTML with no VOTable in it; it may be an archive's error page",
                ));
            }
            Item::End => {
                return Err(source.malformed(format!(
                    "[{}] is not one of its {tables} tables",
                    part.unwrap_or_default()
                )));
            }
            _ => {}
        }
    }
}

fn read_fields<'a>(source: &Source, mut document: Document<'a>) -> Result<(Vec<Field>, Rows<'a>)> {
    let (mut fields, mut in_field, mut null_flags) = (Vec::<Field>::new(), false, false);
    loop {
        let element = match document.next()? {
            Item::Open(element) => element,
            Item::Close(Tag::Table) | Item::End => return Ok((fields, Rows::Absent(document))),
            Item::Close(tag) => {
                in_field &= tag != Tag::Field;
                continue;
            }
        };
        match Tag::of(element.name().0) {
            Tag::Field if fields.len() == limits::COLUMNS => {
                return Err(source.over_limit(limits::COLUMNS, "columns"));
            }
            Tag::Field => {
                let number = fields.len() + 1;
                let invalid = || {
                    source.malformed(format!("field {number} has no valid datatype and arraysize"))
                };
                fields.push(Field::parse(&element, number).ok_or_else(invalid)?);
                in_field = true;
            }
            Tag::Values if in_field => fields
                .last_mut()
                .into_iter()
                .for_each(|field| field.null = attribute(&element, "null")),
            Tag::TableData => return Ok((fields, Rows::TableData(document))),
            Tag::Binary2 => null_flags = true,
            Tag::Stream if attribute(&element, "href").is_none() => {
                return Ok((fields, Rows::binary(document, null_flags)));
            }
            Tag::Stream | Tag::Fits => {
                return Err(source.malformed(
                    "its rows are in another file or in FITS; save it with TABLEDATA or BINARY2",
                ));
            }
            _ => {}
        }
    }
}

impl VoTable {
    pub(super) fn open(source: Source, part: Option<&str>) -> Result<Self> {
        let (fields, _) = find_table(&source, part)?;
        let (mut columns, mut places) = (Columns::new(&source.path), Vec::new());
        for (i, field) in fields.iter().enumerate() {
            match field.shape() {
                Ok((kind, length)) => {
                    let added =
                        columns.add(&field.name, Some(kind), field.unit.as_deref(), length)?;
                    places.extend((0..added).map(|element| (i, length.map(|_| element))));
                }
                Err(reason) => columns.skip(&field.name, reason),
            }
        }
        Ok(Self {
            source,
            part: part.map(str::to_owned),
            fields,
            columns,
            places,
            remarks: Mutex::default(),
        })
    }

    /// The next rows as text, with fewer than `CHUNK_BYTES` of it only at the end of the table.
    fn read_texts(&self, rows: &mut Rows, picks: &[Pick]) -> Result<(Chunk, bool)> {
        let mut cells = vec![None; self.fields.len()];
        picks.iter().for_each(|pick| cells[self.places[pick.column()].0] = Some(String::new()));
        let mut builders: Vec<_> =
            picks.iter().map(|_| StringBuilder::with_capacity(0, 0)).collect();
        let (mut count, mut bytes) = (0, 0);
        while bytes < CHUNK_BYTES && rows.next(&self.source, &self.fields, &mut cells)? {
            for (builder, pick) in builders.iter_mut().zip(picks) {
                let (field, element) = self.places[pick.column()];
                let value =
                    self.fields[field].value(cells[field].as_deref().unwrap_or_default(), element);
                bytes += 4 + value.as_ref().map_or(0, |value| value.len());
                builder.append_option(value);
            }
            count += 1;
        }
        let arrays =
            builders.iter_mut().map(|builder| Arc::new(builder.finish()) as ArrayRef).collect();
        Ok((Chunk { rows: count, arrays }, bytes < CHUNK_BYTES))
    }

    /// Reads on from the last row, since that is where an archive says that it left rows out.
    fn read_remarks(&self, mut document: Document) -> Result<()> {
        let remark =
            |text| self.remarks.lock().unwrap_or_else(PoisonError::into_inner).insert(text);
        loop {
            match document.next()? {
                Item::Open(element) if Tag::of(element.name().0) == Tag::Table => {
                    if self.part.is_none() {
                        remark(
                            "the first of its tables is read; add [2] or [NAME] to the path for another",
                        );
                    }
                    return Ok(());
                }
                Item::Open(element) if Tag::of(element.name().0) == Tag::Info => {
                    let status =
                        attribute(&element, "name").is_some_and(|name| name == "QUERY_STATUS");
                    if status && attribute(&element, "value").is_some_and(|value| value != "OK") {
                        remark("the archive marks this result as incomplete");
                    }
                }
                Item::End => return Ok(()),
                _ => {}
            }
        }
    }
}

impl Table for VoTable {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        None
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let (mut rest, mut rows_before) =
            (Some(find_table(&self.source, self.part.as_deref())?.1), 0);
        let wanted = picks.clone();
        let mut next = move || {
            let Some(mut rows) = rest.take() else { return Ok(None) };
            let (texts, last) = self.read_texts(&mut rows, &wanted)?;
            match last {
                true => self.read_remarks(rows.into_document())?,
                false => rest = Some(rows),
            }
            rows_before += texts.rows as u64;
            Ok(Some((rows_before - texts.rows as u64, texts)))
        };
        let parse = move |(rows_before, texts): (u64, Chunk)| {
            let shape = |(array, pick): (&ArrayRef, &Pick)| {
                let column = &self.columns.list[pick.column()];
                pick.shape(array, column.kind)
                    .map_err(|bad| bad.after(&self.source.path, rows_before, &column.name))
            };
            Ok(Chunk {
                rows: texts.rows,
                arrays: texts.arrays.iter().zip(&picks).map(shape).collect::<Result<_>>()?,
            })
        };
        Ok(Box::new(map_in_parallel(
            std::iter::from_fn(move || next().transpose()),
            CHUNKS_AT_ONCE,
            parse,
        )))
    }

    fn notices(&self) -> Vec<Notice> {
        let remarks = self.remarks.lock().unwrap_or_else(PoisonError::into_inner);
        let remarks = remarks.iter().map(|&remark| Notice::Layout {
            table: self.source.path.clone(),
            choice: remark.to_owned(),
        });
        remarks.chain(self.columns.notices()).collect()
    }
}
