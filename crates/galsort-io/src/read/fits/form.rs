//! The TFORM keywords, which say how the fields of a table are stored.

use super::Hdu;
use super::cell::Encoding;
use crate::Kind;

/// What a TFORM says.
pub(super) struct Form {
    /// Bytes of the row that the field takes.
    pub bytes: usize,
    /// The encoding of one value and the length of the vector, or why the field cannot be read.
    pub values: Result<(Encoding, Option<usize>), &'static str>,
}

pub(super) fn binary_form(hdu: &Hdu, n: u64) -> Option<Form> {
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

pub(super) fn ascii_form(hdu: &Hdu, n: u64) -> Option<Form> {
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
