//! Working out a plain text table's separator, header and decimal mark from its first lines.

use super::decimal::uses_decimal_comma;
use super::header::{commented_header, count_titles, is_header, words_over_numbers};
use super::records::{Cell, WHITESPACE, count_lines};
use super::sample::{Row, commonest, sample};
use super::unguard;
use crate::cells::is_missing;
use crate::read::Source;
use crate::{Result, limits};

/// In order of preference, where two fit equally well.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', WHITESPACE];

/// How the rows of a text table are written.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub separator: u8,
    pub decimal_comma: bool,
    /// Bytes and lines before the first row.
    pub offset: usize,
    pub lines: u64,
    /// Choices that the user should hear of.
    pub choices: Vec<String>,
}

/// A name and a unit for each column.
pub(super) type Headings = Vec<(String, Option<String>)>;

/// The separator that gives the most rows of one width; among equals, the most numbers.
fn choose_separator(text: &[u8], named_csv: bool) -> u8 {
    let fit = |separator| {
        let rows = sample(text, 0, separator);
        let (width, count) = commonest(rows.iter().map(|row| row.cells.len()));
        // One column of names with spaces in them is no table of several.
        let one_column = separator == WHITESPACE && named_csv && rows.first()?.cells.len() != width;
        (width > 1 && !one_column).then(|| (separator, 1000 * count / rows.len()))
    };
    let share_of_numbers = |&separator: &u8| {
        let rows = sample(text, 0, separator);
        let cells: usize = rows.iter().map(|row| row.cells.len()).sum();
        1000 * rows.iter().map(Row::numbers).sum::<usize>() / cells
    };
    let fits: Vec<_> = SEPARATORS.into_iter().rev().filter_map(fit).collect();
    let most = fits.iter().map(|fit| fit.1).max();
    let best: Vec<u8> = fits.iter().filter(|fit| Some(fit.1) == most).map(|fit| fit.0).collect();
    match best[..] {
        [only] => only,
        _ => best.into_iter().max_by_key(share_of_numbers).unwrap_or(b','),
    }
}

fn texts(source: &Source, cells: &[Cell]) -> Result<Vec<String>> {
    let text = |cell: &Cell| match str::from_utf8(&cell.bytes()) {
        Ok(text) => Ok(unguard(text).trim().to_owned()),
        Err(_) => Err(source.malformed("its header is not UTF-8 text; save the file as UTF-8")),
    };
    cells.iter().map(text).collect()
}

pub(super) fn detect(source: &Source) -> Result<(Layout, Headings)> {
    let text = &source.text_start(limits::HEADER_BYTES)?[..];
    if text.is_empty() {
        return Err(source.malformed("the file is empty"));
    }
    let (separator, from) = match text {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => (*separator, 5),
        _ => (
            choose_separator(
                text,
                source.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")),
            ),
            0,
        ),
    };
    let rows = sample(text, from, separator);
    if rows.is_empty() {
        return Err(match text.len() {
            limits::HEADER_BYTES => {
                source.over_limit(limits::HEADER_BYTES, "bytes up to the end of the first row")
            }
            _ => source.malformed(
                "it holds no table: it is all blank, comments, or inside a quote that never closes",
            ),
        });
    }
    let line_of = |row: &Row| count_lines(&text[..row.start]) + 1;
    let mut choices = Vec::new();

    let titles = count_titles(&rows, separator);
    let (first, mut body) = (&rows[titles], &rows[titles + 1..]);
    if titles > 0 {
        choices.push(format!("the text above line {} is taken for a title", line_of(first)));
    }

    let mut units = Vec::new();
    let (names, offset) = if is_header(first, body) {
        if first.numbers() > 0 {
            choices.push(format!(
                "line {} is taken for the header, though it holds numbers",
                line_of(first)
            ));
        }
        let mut offset = first.end;
        if let [second, rest @ ..] = body
            && second.numbers() == 0
            && !second.is_rule()
        {
            let (numeric, words) = words_over_numbers(second, rest);
            let no_units = second.filled() > 0
                && second.cells.iter().all(|cell| matches!(cell.raw, b"" | b"-") && !cell.quoted);
            if no_units
                || rest.first().is_some_and(Row::is_rule)
                || words > 0 && 2 * words >= numeric
            {
                choices.push(format!("line {} is taken for units", line_of(second)));
                (units, offset, body) = (texts(source, &second.cells)?, second.end, rest);
            }
        }
        if let Some(rule) = body.first().filter(|row| row.is_rule()) {
            offset = rule.end;
        }
        let width =
            body.iter().map(Row::filled).fold(first.filled(), usize::max).min(first.cells.len());
        (texts(source, &first.cells[..width])?, offset)
    } else {
        body = &rows[titles..];
        let (width, _) = commonest(body.iter().map(|row| row.cells.len()));
        let filled = body.iter().map(Row::filled).max().unwrap_or(0).clamp(1, width);
        let header = (filled..=width)
            .rev()
            .take(2)
            .find_map(|width| commented_header(&text[..first.start], separator, width));
        let names =
            header.map_or(Ok(vec![String::new(); filled]), |cells| texts(source, &cells))?;
        (names, first.start)
    };

    let heading = |(i, name): (usize, String)| {
        let unit = units.get(i).filter(|unit| !is_missing(unit.as_bytes())).cloned();
        (if name.is_empty() { format!("col{}", i + 1) } else { name }, unit)
    };
    let decimal_comma = uses_decimal_comma(body, separator);
    let layout =
        Layout { separator, decimal_comma, offset, lines: count_lines(&text[..offset]), choices };
    Ok((layout, names.into_iter().enumerate().map(heading).collect()))
}
