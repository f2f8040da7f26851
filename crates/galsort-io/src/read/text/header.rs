//! Telling titles and column names from the rows of a plain text table.

use super::records::{Cell, WHITESPACE};
use super::sample::{Row, commonest, is_number, is_word, sample};

/// How many columns hold numbers in `body`, and above how many of those `row` has a word.
pub(super) fn words_over_numbers(row: &Row, body: &[Row]) -> (usize, usize) {
    let numeric = |&(i, _): &(usize, &Cell)| {
        let below = || body.iter().filter_map(move |row| row.cells.get(i));
        below().any(is_number) && !below().any(is_word)
    };
    let above: Vec<_> = row.cells.iter().enumerate().filter(numeric).collect();
    (above.len(), above.iter().filter(|(_, cell)| is_word(cell)).count())
}

pub(super) fn is_header(row: &Row, body: &[Row]) -> bool {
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
pub(super) fn count_titles(rows: &[Row], separator: u8) -> usize {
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

/// Names from the first or else the last comment above the table, if it has one word for each column.
pub(super) fn commented_header(above: &[u8], separator: u8, width: usize) -> Option<Vec<Cell<'_>>> {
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
