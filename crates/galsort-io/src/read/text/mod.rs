//! Text tables: CSV and its relatives, which have to be worked out, and ECSV, which describes itself.

mod decimal;
mod decode;
mod ecsv;
mod header;
mod layout;
mod records;
mod sample;

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use self::layout::Layout;
use super::{CHUNK_BYTES, CHUNKS_AT_ONCE, Source};
use crate::column::Columns;
use crate::parallel::map_in_parallel;
use crate::table::{Chunks, Pick, Table};
use crate::{Error, Notice, Result, limits};

pub(super) struct TextTable {
    source: Source,
    layout: Layout,
    columns: Columns,
    /// Cells in a row.
    width: usize,
    /// For each column, its cell and, if that holds a vector, its element and the vector's length.
    places: Vec<(usize, Option<(usize, usize)>)>,
    /// Whether the file follows ECSV's rules, rather than people's habits.
    strict: bool,
    first_short_line: AtomicU64,
}

/// Whole records, and the number of lines before them.
struct Piece {
    text: Vec<u8>,
    lines: u64,
}

impl TextTable {
    pub(super) fn open(source: Source) -> Result<Self> {
        let (layout, headings) = layout::detect(&source)?;
        let mut columns = Columns::new(&source.path);
        for (name, unit) in &headings {
            columns.add(name, None, unit.as_deref(), None)?;
        }
        let (width, places) =
            (headings.len(), (0..headings.len()).map(|cell| (cell, None)).collect());
        Ok(Self {
            source,
            layout,
            columns,
            width,
            places,
            strict: false,
            first_short_line: u64::MAX.into(),
        })
    }

    fn pieces(&self) -> Result<impl Iterator<Item = Result<Piece>> + Send> {
        let path = &self.source.path;
        let mut reader = self.source.text()?;
        io::copy(&mut reader.by_ref().take(self.layout.offset as u64), &mut io::sink())
            .map_err(Error::reading(path))?;
        let (mut rest, mut lines) = (Vec::new(), self.layout.lines);
        let mut next = move || {
            let mut text = std::mem::take(&mut rest);
            loop {
                text.reserve(CHUNK_BYTES);
                let read = reader
                    .by_ref()
                    .take(CHUNK_BYTES as u64)
                    .read_to_end(&mut text)
                    .map_err(Error::reading(path))?;
                let whole = if read < CHUNK_BYTES {
                    text.len()
                } else {
                    records::whole_records(&text, self.layout.separator)
                };
                if whole > 0 || text.is_empty() {
                    rest = text.split_off(whole);
                    let before = lines;
                    lines += records::count_lines(&text);
                    return Ok((whole > 0).then_some(Piece { text, lines: before }));
                }
                if text.len() > limits::ROW_BYTES {
                    let problem = format!(
                        "the row exceeds the limit of {} bytes; look for a quote that never closes",
                        limits::ROW_BYTES
                    );
                    return Err(Error::MalformedLine {
                        path: path.clone(),
                        line: lines + 1,
                        problem,
                    });
                }
            }
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }
}

impl Table for TextTable {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        None
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        Ok(Box::new(map_in_parallel(self.pieces()?, CHUNKS_AT_ONCE, move |piece| {
            self.decode(&piece, &picks)
        })))
    }

    fn notices(&self) -> Vec<Notice> {
        let line = self.first_short_line.load(Ordering::Relaxed);
        let short = (line < u64::MAX)
            .then(|| format!("some rows are short, the first at line {line}; their last columns are read as missing"));
        let choices = self.layout.choices.iter().cloned().chain(short);
        let choices =
            choices.map(|choice| Notice::Layout { table: self.source.path.clone(), choice });
        choices.chain(self.columns.notices()).collect()
    }
}

/// Whether a spreadsheet would run this text as a formula, once any leading apostrophes were gone.
/// The CSV writer puts one more apostrophe before such text, and the reader takes one off.
pub(crate) fn is_guarded(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_guarded(rest)).unwrap_or(text)
}
