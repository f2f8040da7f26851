//! Working out a plain text table's separator, header and decimal mark from its first lines.

use super::records::{Cell, Ending, Records, WHITESPACE, count_lines};
use super::unguard;
use crate::cells::{is_missing, number};
use crate::read::Source;
use crate::{Result, limits};

/// In order of preference, where two fit equally well.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', WHITESPACE];
const SAMPLE_ROWS: usize = 200;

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

struct Row<'a> {
    start: usize,
    end: usize,
    cells: Vec<Cell<'a>>,
}

impl Row<'_> {
    /// The number of cells, less empty ones at the end.
    fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.raw.is_empty()).map_or(0, |last| last + 1)
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }

    fn first_cell(&self) -> Self {
        Self { cells: self.cells[..1].to_vec(), ..*self }
    }

    fn is_rule(&self) -> bool {
        self.cells.iter().all(|cell| cell.raw.iter().all(|&byte| byte == b'-'))
            && self.cells.iter().any(|cell| cell.raw.len() > 2)
    }
}

fn is_number(cell: &Cell) -> bool {
    let pointed: Vec<u8> =
        cell.raw.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
    number(&pointed)
        .is_some_and(|value| value.is_infinite() || cell.raw.iter().any(u8::is_ascii_digit))
}

fn is_word(cell: &Cell) -> bool {
    !is_number(cell) && !is_missing(cell.raw)
}

/// Whether the cell could be a whole number with `mark` between its thousands, like 1,234.
pub(super) fn could_be_thousands(cell: &[u8], mark: u8) -> bool {
    match cell.strip_prefix(b"-").unwrap_or(cell) {
        [lead @ .., found, a, b, c] if *found == mark => {
            matches!(lead, [b'1'..=b'9', ..])
                && lead.len() <= 3
                && lead.iter().chain([a, b, c]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// The first rows that are neither empty nor comments.
fn sample(text: &[u8], from: usize, separator: u8) -> Vec<Row<'_>> {
    let (mut records, mut cells, mut rows) =
        (Records::new(text, separator), Vec::new(), Vec::new());
    records.at = from;
    let mut held = 0;
    while let Some(record) =
        records.next(&mut cells).filter(|_| rows.len() < SAMPLE_ROWS && held < 4 * limits::COLUMNS)
    {
        let cut_by_sampling = record.ending != Ending::Line && text.len() == limits::HEADER_BYTES;
        if !record.comment && !cut_by_sampling && !cells.iter().all(Cell::is_blank) {
            held += cells.len();
            rows.push(Row { start: record.start, end: records.at, cells: cells.clone() });
        }
    }
    rows
}

/// The commonest value, the larger of equals, and how often it occurs.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values
        .chunk_by(usize::eq)
        .map(|run| (run[0], run.len()))
        .max_by_key(|run| run.1)
        .unwrap_or((0, 0))
}

/// The separator that gives the most rows of one width; among equals, the most numbers.
fn choose_separator(text: &[u8], named_csv: bool) -> u8 {
    let fit = |separator| {
        let rows = sample(text, 0, separator);
        let (width, count) = commonest(rows.iter().map(|row| row.cells.len()));
        // One column of names with spaces in them is no table of several.
        let one_column = separator == WHITESPACE && named_csv && rows.first()?.cells.len() != width;
        let numbers: usize = rows.iter().map(Row::numbers).sum();
        let cells: usize = rows.iter().map(|row| row.cells.len()).sum();
        (width > 1 && !one_column).then(|| (1000 * count / rows.len(), 1000 * numbers / cells))
    };
    let fits = SEPARATORS.iter().rev().filter_map(|&separator| Some((separator, fit(separator)?)));
    fits.max_by_key(|fit| fit.1).map_or(b',', |fit| fit.0)
}

/// How many columns hold numbers in `body`, and above how many of those `row` has a word.
fn words_over_numbers(row: &Row, body: &[Row]) -> (usize, usize) {
    let numeric = |&(i, _): &(usize, &Cell)| {
        let below = || body.iter().filter_map(move |row| row.cells.get(i));
        below().any(is_number) && !below().any(is_word)
    };
    let above: Vec<_> = row.cells.iter().enumerate().filter(numeric).collect();
    (above.len(), above.iter().filter(|(_, cell)| is_word(cell)).count())
}

fn is_header(row: &Row, body: &[Row]) -> bool {
    let (numeric, words) = words_over_numbers(row, body);
    if words > 0 {
        // `id,3727,5007` is a header, but `12,0.5,#DIV/0!` is a row with a bad cell.
        return words > row.numbers()
            || is_word(&row.cells[0]) && words_over_numbers(&row.first_cell(), body).1 > 0;
    }
    // `NGC1,,` is a row with gaps, but `,name` is a header with an unnamed index.
    (numeric == 0 || row.cells[0].raw.is_empty())
        && row.numbers() == 0
        && row.cells.iter().any(is_word)
}

/// How many of the rows are text above the table. The last never is.
fn count_titles(rows: &[Row], separator: u8) -> usize {
    let (usual, _) = commonest(rows.iter().map(Row::filled));
    let misfits = |row: &Row| {
        2 * row.numbers() < row.filled()
            && (row.cells.len() < usual || separator == WHITESPACE && row.cells.len() > usual)
    };
    let is_padded = |row: &Row| usual > 1 && row.filled() == 1 && row.numbers() == 0;
    let count = |is_title: &dyn Fn(&Row) -> bool| {
        rows[..rows.len() - 1].iter().take_while(|row| is_title(row)).count()
    };
    let mut titles = count(&|row| misfits(row) || is_padded(row));
    // A title padded with separators looks like a row with gaps, unless a header or numbers stand below it.
    if !is_header(&rows[titles], &rows[titles + 1..]) {
        let body = &rows[titles..];
        titles =
            count(&|row| misfits(row) || is_padded(row) && words_over_numbers(row, body).1 > 0);
    }
    // Names of groups of columns, with gaps, above the names of the columns.
    if let [groups, names, body @ ..] = &rows[titles..]
        && groups.numbers() == 0
        && groups.cells.iter().take(usual).skip(1).any(|cell| cell.raw.is_empty())
        && names.cells.iter().take(usual).all(is_word)
        && words_over_numbers(names, body).1 > 0
    {
        titles += 1;
    }
    titles
}

fn texts(source: &Source, cells: &[Cell]) -> Result<Vec<String>> {
    let text = |cell: &Cell| match str::from_utf8(&cell.bytes()) {
        Ok(text) => Ok(unguard(text).trim().to_owned()),
        Err(_) => Err(source.malformed("its header is not UTF-8 text; save the file as UTF-8")),
    };
    cells.iter().map(text).collect()
}

/// Names from the first or else the last comment above the table, if it has one word for each column.
fn commented_header(above: &[u8], separator: u8, width: usize) -> Option<Vec<Cell<'_>>> {
    let lines = above
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .filter_map(|line| line.trim_ascii().strip_prefix(b"#"));
    let lines: Vec<_> = lines.filter(|line| line.iter().any(u8::is_ascii_alphabetic)).collect();
    let tries = [*lines.first()?, *lines.last()?]
        .into_iter()
        .flat_map(|line| [(line, separator), (line, WHITESPACE)]);
    tries
        .filter_map(|(line, separator)| sample(line, 0, separator).pop())
        .find(|row| row.filled() == width && row.numbers() == 0)
        .map(|row| row.cells)
}

/// Semicolons go with decimal commas, unless some number shows otherwise.
fn uses_decimal_comma(body: &[Row], separator: u8) -> bool {
    let is_decimal_mark = |mark: u8| {
        let mut cells = body.iter().flat_map(|row| &row.cells);
        cells.any(|cell| {
            cell.raw.contains(&mark) && is_number(cell) && !could_be_thousands(cell.raw, mark)
        })
    };
    match separator {
        b';' => is_decimal_mark(b',') || !is_decimal_mark(b'.'),
        b',' => is_decimal_mark(b',') && !is_decimal_mark(b'.'),
        _ => is_decimal_mark(b','),
    }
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
