//! Finding the HDUs of a FITS file.

use std::collections::HashMap;

use fitsio_pure::header::parse_header_blocks;
use fitsio_pure::value::Value;

use crate::read::Source;
use crate::{Result, limits};

const BLOCK: usize = 2880;

/// A header, and where its data starts.
pub(crate) struct Hdu {
    cards: HashMap<String, Value>,
    pub data_start: u64,
}

impl Hdu {
    /// Reads the HDU at `offset`, if one starts there.
    fn read(source: &Source, offset: u64) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        loop {
            let block = source.bytes(offset + bytes.len() as u64, BLOCK)?;
            if bytes.is_empty() && offset > 0 && !block.starts_with(b"XTENSION") {
                return Ok(None);
            }
            if block.len() < BLOCK {
                return Err(source.malformed("it is cut short, inside a header; fetch it again"));
            }
            if bytes.len() > limits::HEADER_BYTES {
                return Err(source.over_limit(limits::HEADER_BYTES, "bytes in a header"));
            }
            // Real headers break the rule that they be ASCII, mostly in comments.
            bytes.extend(
                block.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'?' }),
            );
            if block.chunks(80).any(|card| card.starts_with(b"END     ")) {
                break;
            }
        }
        let cards = parse_header_blocks(&bytes)
            .map_err(|error| source.malformed(format!("a header is damaged: {error}")))?;
        let cards = cards
            .into_iter()
            .rev()
            .filter_map(|card| Some((card.keyword_str().to_owned(), card.value?)))
            .collect();
        Ok(Some(Self { cards, data_start: offset + bytes.len() as u64 }))
    }

    pub(crate) fn text(&self, keyword: &str) -> Option<&str> {
        match self.cards.get(keyword)? {
            Value::String(text) => Some(text.trim()),
            _ => None,
        }
    }

    pub(crate) fn integer(&self, keyword: &str) -> Option<i64> {
        match self.cards.get(keyword)? {
            Value::Integer(value) => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn count(&self, keyword: &str) -> Option<u64> {
        self.integer(keyword)?.try_into().ok()
    }

    pub(crate) fn real(&self, keyword: &str) -> Option<f64> {
        match self.cards.get(keyword)? {
            Value::Float(value) => Some(*value),
            _ => self.integer(keyword).map(|value| value as f64),
        }
    }

    pub(crate) fn logical(&self, keyword: &str) -> Option<bool> {
        match self.cards.get(keyword)? {
            Value::Logical(value) => Some(*value),
            _ => None,
        }
    }

    /// Every keyword that has a value, in alphabetical order.
    pub(crate) fn cards(&self) -> Vec<(&str, &Value)> {
        let mut cards: Vec<_> =
            self.cards.iter().map(|(name, value)| (name.as_str(), value)).collect();
        cards.sort_by_key(|card| card.0);
        cards
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.text("XTENSION"), Some("BINTABLE" | "A3DTABLE" | "TABLE"))
    }

    /// Where the data ends (FITS 4.0, equation 2).
    fn data_end(&self) -> Option<u64> {
        let axes = self.count("NAXIS")?;
        let values = (1..=axes).try_fold(u64::from(axes > 0), |n, axis| {
            n.checked_mul(self.count(&format!("NAXIS{axis}"))?)
        })?;
        let values = values
            .checked_add(self.count("PCOUNT").unwrap_or(0))?
            .checked_mul(self.count("GCOUNT").unwrap_or(1))?;
        values.checked_mul(self.integer("BITPIX")?.unsigned_abs() / 8)?.checked_add(self.data_start)
    }
}

/// Each HDU in turn, once its data is known to be all there. It ends at the first error.
pub(super) fn all(source: &Source) -> impl Iterator<Item = Result<Hdu>> {
    let mut next = Some(0);
    let mut read = move |index: usize| {
        let Some(offset) = next.take() else { return Ok(None) };
        let Some(hdu) = Hdu::read(source, offset)? else { return Ok(None) };
        let end = hdu
            .data_end()
            .ok_or_else(|| source.malformed(format!("HDU {index} does not state a valid size")))?;
        if end > source.len {
            return Err(source.malformed(format!(
                "it is cut short: HDU {index} ends at byte {end} of {}; fetch it again",
                source.len
            )));
        }
        next = Some(end.next_multiple_of(BLOCK as u64));
        Ok(Some(hdu))
    };
    (0..).map_while(move |index| read(index).transpose())
}

/// The table that `part` numbers or names. With no `part`, the first, and a word on any others.
pub(super) fn find_table(source: &Source, part: Option<&str>) -> Result<(Hdu, Option<String>)> {
    let (mut found, mut tables) = (None, Vec::new());
    for (index, hdu) in all(source).enumerate() {
        let hdu = hdu?;
        if !hdu.is_table() {
            continue;
        }
        let name = hdu.text("EXTNAME").unwrap_or_default();
        tables.push(format!("[{index}] {name}").trim_end().to_owned());
        match part {
            Some(part) if part.parse() == Ok(index) || part.eq_ignore_ascii_case(name) => {
                return Ok((hdu, None));
            }
            None if found.is_none() => found = Some(hdu),
            _ => {}
        }
    }
    let listed = tables.join(", ");
    match (found, part) {
        (Some(hdu), _) => Ok((
            hdu,
            (tables.len() > 1).then(|| format!("the first of its tables is read: {listed}")),
        )),
        (None, Some(part)) if !tables.is_empty() => {
            Err(source.malformed(format!("[{part}] is not one of its tables: {listed}")))
        }
        (None, _) => Err(source.malformed("it is a FITS file with no table in it")),
    }
}
