//! FITS binary and ASCII tables (FITS 4.0, sections 7.2 and 7.3).

mod arrays;
mod cell;
mod header;

pub(crate) use self::arrays::FitsFile;
use self::cell::{Cell, Encoding};
pub(crate) use self::header::Hdu;
use super::{CHUNK_BYTES, CHUNKS_AT_ONCE, Source};
use crate::column::Columns;
use crate::table::{Chunk, Chunks, Pick, Table, map_in_parallel};
use crate::{Kind, Notice, Result, limits};

pub(super) struct FitsTable {
    source: Source,
    columns: Columns,
    cells: Vec<Cell>,
    data_start: u64,
    rows: u64,
    row_bytes: usize,
    choice: Option<String>,
}

/// What a TFORM says.
struct Form {
    /// Bytes of the row that the field takes.
    bytes: usize,
    /// The encoding of one value and the length of the vector, or why the field cannot be read.
    values: Result<(Encoding, Option<usize>), &'static str>,
}

fn binary_form(hdu: &Hdu, n: u64) -> Option<Form> {
    let form = hdu.text(&format!("TFORM{n}"))?;
    let letter = form.find(|c: char| !c.is_ascii_digit())?;
    let repeat = if letter == 0 { 1 } else { form[..letter].parse::<u32>().ok()? as usize };
    let length = (repeat != 1).then_some(repeat);
    let integer =
        |bytes| (bytes, Ok((Encoding::Integer(bytes, hdu.integer(&format!("TNULL{n}"))), length)));
    let (size, values) = match form.as_bytes()[letter].to_ascii_uppercase() {
        b'X' => {
            return Some(Form {
                bytes: repeat.div_ceil(8),
                values: Ok((Encoding::Bit(0), length)),
            });
        }
        b'L' => (1, Ok((Encoding::Logical, length))),
        b'B' => integer(1),
        b'I' => integer(2),
        b'J' => integer(4),
        b'K' => integer(8),
        b'E' => (4, Ok((Encoding::Float32, length))),
        b'D' => (8, Ok((Encoding::Float64, length))),
        b'A' => {
            // The first dimension of a vector of strings is their width.
            let dimensions = hdu
                .text(&format!("TDIM{n}"))
                .and_then(|text| text.trim_start_matches('(').split_once(','));
            match dimensions.and_then(|(width, _)| width.trim().parse::<usize>().ok()) {
                Some(width @ 1..) if width < repeat => {
                    (1, Ok((Encoding::Text(width), Some(repeat / width))))
                }
                _ => (1, Ok((Encoding::Text(repeat), None))),
            }
        }
        b'C' => (8, Err("complex numbers are not read")),
        b'M' => (16, Err("complex numbers are not read")),
        b'P' => (8, Err("vectors of varying length are not read")),
        b'Q' => (16, Err("vectors of varying length are not read")),
        _ => return None,
    };
    Some(Form { bytes: repeat.checked_mul(size)?, values })
}

fn ascii_form(hdu: &Hdu, n: u64) -> Option<Form> {
    let (letter, size) = hdu.text(&format!("TFORM{n}"))?.split_at_checked(1)?;
    let (width, decimals) = size.split_once('.').unwrap_or((size, "0"));
    let (width, decimals) =
        (width.parse::<u32>().ok()? as usize, decimals.parse::<u8>().ok()?.into());
    let kind = match letter {
        "A" => Kind::Text,
        "I" => Kind::Integer,
        "F" | "E" | "D" => Kind::Float64,
        _ => return None,
    };
    let keyword = format!("TNULL{n}");
    let null =
        hdu.text(&keyword).map(str::to_owned).or_else(|| Some(hdu.integer(&keyword)?.to_string()));
    Some(Form { bytes: width, values: Ok((Encoding::Ascii { width, kind, null, decimals }, None)) })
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
