//! Decimal commas, and the thousands marks that can be taken for them.

use std::borrow::Cow;

use super::sample::{Row, is_number};

pub(super) fn with_point(cell: &[u8]) -> Cow<'_, [u8]> {
    if !cell.contains(&b',') {
        return cell.into();
    }
    cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect()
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

/// Semicolons go with decimal commas, unless some number shows otherwise.
pub(super) fn uses_decimal_comma(body: &[Row], separator: u8) -> bool {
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
