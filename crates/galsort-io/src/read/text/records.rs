//! Splitting text into records and cells.

use std::borrow::Cow;

/// As a separator, any run of spaces and tabs.
pub(super) const WHITESPACE: u8 = b' ';

/// One cell, without its padding and its quotes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell<'a> {
    pub raw: &'a [u8],
    pub quoted: bool,
    /// Its value, if [`Records::parsing`] met that on the way; otherwise NaN.
    pub number: f64,
}

impl<'a> Cell<'a> {
    pub(super) fn new(raw: &'a [u8], quoted: bool) -> Self {
        Self { raw, quoted, number: f64::NAN }
    }

    /// The contents, with doubled quotes made single.
    pub(super) fn bytes(self) -> Cow<'a, [u8]> {
        if !self.quoted || !self.raw.contains(&b'"') {
            return Cow::Borrowed(self.raw);
        }
        let mut second = true;
        let first_of_pair = |byte: &u8| {
            second ^= *byte == b'"';
            *byte != b'"' || !second
        };
        Cow::Owned(self.raw.iter().copied().filter(first_of_pair).collect())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.raw.is_empty() && !self.quoted
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Line,
    /// The text ran out.
    Cut,
    /// The text ran out inside quotes.
    OpenQuote,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Record {
    pub start: usize,
    /// Whether the line starts with `#`.
    pub comment: bool,
    pub ending: Ending,
}

/// Reads records, which end at LF, CR or both.
pub(super) struct Records<'a> {
    text: &'a [u8],
    separator: u8,
    numeric: &'a [bool],
    /// Where the next record starts.
    pub at: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a [u8], separator: u8) -> Self {
        Self { text, separator, numeric: &[], at: 0 }
    }

    /// Parses the cells that `numeric` marks as it meets them, which finds their ends for nothing.
    pub(super) fn parsing(self, numeric: &'a [bool]) -> Self {
        let in_numbers = self.separator.is_ascii_alphanumeric() || b".+-".contains(&self.separator);
        if in_numbers { self } else { Self { numeric, ..self } }
    }

    /// Puts the next record's cells in `cells`.
    #[inline]
    pub(super) fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Option<Record> {
        cells.clear();
        let start = self.at;
        if start >= self.text.len() {
            return None;
        }
        let comment = self.text.get(self.skip_padding(self.text, start)) == Some(&b'#');
        // A quote in a comment must not run on into the next line.
        let end = comment.then(|| memchr::memchr2(b'\n', b'\r', &self.text[start..])).flatten();
        let text = end.map_or(self.text, |end| &self.text[..=start + end]);
        let ending = self.split(text, cells);
        if ending == Ending::Line
            && self.text[self.at - 1] == b'\r'
            && self.text.get(self.at) == Some(&b'\n')
        {
            self.at += 1;
        }
        Some(Record {
            start,
            comment,
            ending: if end.is_some() {
                Ending::Line
            } else if comment {
                Ending::Cut
            } else {
                ending
            },
        })
    }

    #[inline]
    fn split(&mut self, text: &'a [u8], cells: &mut Vec<Cell<'a>>) -> Ending {
        let mut at = self.at;
        loop {
            let start = self.skip_padding(text, at);
            if self.numeric.get(cells.len()) == Some(&true)
                && let Ok((number, length)) = fast_float2::parse_partial(&text[start..])
                && self.ends_cell(text.get(start + length))
            {
                at = start + length;
                cells.push(Cell { raw: &text[start..at], quoted: false, number });
            } else if text.get(start) == Some(&b'"') {
                let Some(close) = closing_quote(text, start + 1) else {
                    self.at = text.len();
                    return Ending::OpenQuote;
                };
                at = self.cell_end(text, close + 1);
                let quoted = text[close + 1..at].trim_ascii().is_empty();
                let raw = if quoted { &text[start + 1..close] } else { &text[start..at] };
                cells.push(Cell::new(raw, quoted));
            } else {
                at = self.cell_end(text, start);
                if at > start || self.separator != WHITESPACE {
                    cells.push(Cell::new(text[start..at].trim_ascii_end(), false));
                }
            }
            let stop = text.get(at);
            at += 1;
            if let None | Some(b'\n' | b'\r') = stop {
                self.at = at.min(text.len());
                return if stop.is_some() { Ending::Line } else { Ending::Cut };
            }
        }
    }

    #[inline]
    fn skip_padding(&self, text: &[u8], mut at: usize) -> usize {
        while text
            .get(at)
            .is_some_and(|&byte| byte == b' ' || byte == b'\t' && self.separator != b'\t')
        {
            at += 1;
        }
        at
    }

    /// The next separator or line end. Cells are too short for `memchr`, so this tests eight bytes in one word.
    #[inline]
    fn cell_end(&self, text: &[u8], mut at: usize) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let below =
            |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
        loop {
            while let Some(word) = text[at..].first_chunk().map(|bytes| u64::from_le_bytes(*bytes))
            {
                let hits =
                    below(word, b'\r' + 1) | below(word ^ (ONES * u64::from(self.separator)), 1);
                at += hits.trailing_zeros() as usize / 8;
                if hits != 0 {
                    break;
                }
            }
            if self.ends_cell(text.get(at)) {
                return at;
            }
            at += 1;
        }
    }

    #[inline]
    fn ends_cell(&self, byte: Option<&u8>) -> bool {
        byte.is_none_or(|&byte| {
            byte == self.separator
                || matches!(byte, b'\n' | b'\r')
                || byte == b'\t' && self.separator == WHITESPACE
        })
    }
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// The length of the whole records at the start of `text`, which more text follows.
pub(super) fn whole_records(text: &[u8], separator: u8) -> usize {
    // A last CR may be half of a CRLF.
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    if memchr::memchr(b'"', text).is_none() {
        return memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
    }
    let (mut records, mut cells) = (Records::new(text, separator), Vec::new());
    while let Some(record) = records.next(&mut cells) {
        if record.ending != Ending::Line {
            return record.start;
        }
    }
    text.len()
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    match memchr::memchr_iter(b'\n', text).count() {
        0 => memchr::memchr_iter(b'\r', text).count() as u64,
        lines => lines as u64,
    }
}
