//! FITS binary and ASCII tables (FITS 4.0, sections 7.2 and 7.3).

mod arrays;
mod cell;
mod form;
mod header;

pub(crate) use self::arrays::FitsFile;
use self::cell::{Cell, Encoding};
use self::form::{ascii_form, binary_form};
pub(crate) use self::header::Hdu;
use super::{CHUNK_BYTES, CHUNKS_AT_ONCE, Source};
use crate::column::Columns;
use crate::parallel::map_in_parallel;
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Notice, Result, limits};

pub(super) struct FitsTable {
    source: Source,
    columns: Columns,
    cells: Vec<Cell>,
    data_start: u64,
    rows: u64,
    row_bytes: usize,
    choice: Option<String>,
}

impl FitsTable {
    pub(super) fn open(source: Source, part: Option<&str>) -> Result<Self> {
        let (hdu, choice) = header::find_table(&source, part)?;
        let invalid = |keyword: &str| source.malformed(format!("its table has no valid {keyword}"));
        let count = |keyword: &str| hdu.count(keyword).ok_or_else(|| invalid(keyword));
        let (row_bytes, rows) = (count("NAXIS1")?, count("NAXIS2")?);
        if row_bytes > limits::ROW_BYTES as u64 {
            return Err(source.over_limit(limits::ROW_BYTES, "bytes in a row"));
        }
        if row_bytes == 0 || rows > (source.len - hdu.data_start) / row_bytes {
            return Err(invalid("size"));
        }
        let ascii = hdu.text("XTENSION") == Some("TABLE");
        let (mut columns, mut cells, mut end) = (Columns::new(&source.path), Vec::new(), 0);
        for n in 1..=count("TFIELDS")? {
            let form = if ascii { ascii_form(&hdu, n) } else { binary_form(&hdu, n) };
            let form = form.ok_or_else(|| invalid(&format!("TFORM{n}")))?;
            let start = if ascii { count(&format!("TBCOL{n}"))?.wrapping_sub(1) } else { end };
            end = start.saturating_add(form.bytes as u64);
            if end > row_bytes {
                return Err(source.malformed(format!(
                    "column {n} ends beyond the row's {row_bytes} bytes; its header is damaged"
                )));
            }
            let name = hdu
                .text(&format!("TTYPE{n}"))
                .filter(|name| !name.is_empty())
                .map_or(format!("col{n}"), str::to_owned);
            let (encoding, length) = match form.values {
                Ok(values) => values,
                Err(reason) => {
                    columns.skip(&name, reason);
                    continue;
                }
            };
            let (scale, zero) = (
                hdu.real(&format!("TSCAL{n}")).unwrap_or(1.0),
                hdu.real(&format!("TZERO{n}")).unwrap_or(0.0),
            );
            let first = Cell { offset: start as usize, encoding, scale, zero };
            let added =
                columns.add(&name, Some(first.kind()), hdu.text(&format!("TUNIT{n}")), length)?;
            cells.extend((0..added).map(|i| match first.encoding {
                Encoding::Bit(_) => {
                    Cell { offset: first.offset + i / 8, encoding: Encoding::Bit(i % 8), ..first }
                }
                Encoding::Text(width) => Cell { offset: first.offset + i * width, ..first.clone() },
                _ => Cell { offset: first.offset + i * (form.bytes / added), ..first.clone() },
            }));
        }
        if !ascii && end != row_bytes {
            return Err(source.malformed(format!(
                "its columns fill {end} of the row's {row_bytes} bytes; its header is damaged"
            )));
        }
        Ok(Self {
            source,
            columns,
            cells,
            data_start: hdu.data_start,
            rows,
            row_bytes: row_bytes as usize,
            choice,
        })
    }

    fn decode(&self, first_row: u64, rows: usize, picks: &[Pick]) -> Result<Chunk> {
        let block = self
            .source
            .bytes(self.data_start + first_row * self.row_bytes as u64, rows * self.row_bytes)?;
        let decode = |&pick: &Pick| {
            let array = self.cells[pick.column()].decode(&block, self.row_bytes, pick);
            array.map_err(|bad| {
                bad.after(&self.source.path, first_row, &self.columns.list[pick.column()].name)
            })
        };
        Ok(Chunk { rows, arrays: picks.iter().map(decode).collect::<Result<_>>()? })
    }
}

impl Table for FitsTable {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        Some(self.rows)
    }

    fn scans_quickly(&self) -> bool {
        !self.cells.iter().any(|cell| matches!(cell.encoding, Encoding::Ascii { .. }))
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        // A power of two, so that chunks make up whole batches.
        let step = 1 << (CHUNK_BYTES / self.row_bytes.max(4 * picks.len())).max(1).ilog2();
        let decode =
            move |first: u64| self.decode(first, (self.rows - first).min(step) as usize, &picks);
        Ok(Box::new(map_in_parallel(
            (0..self.rows).step_by(step as usize).map(Ok),
            CHUNKS_AT_ONCE,
            decode,
        )))
    }

    fn notices(&self) -> Vec<Notice> {
        let choice = self
            .choice
            .clone()
            .map(|choice| Notice::Layout { table: self.source.path.clone(), choice });
        choice.into_iter().chain(self.columns.notices()).collect()
    }
}
