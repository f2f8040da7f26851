//! A VOTable's FIELD, and its values as text (VOTable 1.4, sections 2 and 6).

use std::io::{self, Read};

use quick_xml::events::BytesStart;

use super::xml::attribute;
use crate::{Kind, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Datatype {
    Boolean,
    Bit,
    Integer,
    Real,
    Complex,
    Char,
    UnicodeChar,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: String,
    pub unit: Option<String>,
    /// The value that stands for a null.
    pub null: Option<String>,
    datatype: Datatype,
    /// Bytes in one value.
    size: usize,
    /// Values in a cell or, if `varying`, in each step of its last dimension.
    count: usize,
    varying: bool,
    dimensions: usize,
}

impl Field {
    /// `None` if the datatype or the arraysize is not one of the standard's.
    pub(super) fn parse(element: &BytesStart, number: usize) -> Option<Self> {
        let (datatype, size) = match attribute(element, "datatype")?.as_str() {
            "boolean" => (Datatype::Boolean, 1),
            "bit" => (Datatype::Bit, 1),
            "unsignedByte" => (Datatype::Integer, 1),
            "short" => (Datatype::Integer, 2),
            "int" => (Datatype::Integer, 4),
            "long" => (Datatype::Integer, 8),
            "float" => (Datatype::Real, 4),
            "double" => (Datatype::Real, 8),
            "floatComplex" => (Datatype::Complex, 8),
            "doubleComplex" => (Datatype::Complex, 16),
            "char" => (Datatype::Char, 1),
            "unicodeChar" => (Datatype::UnicodeChar, 2),
            _ => return None,
        };
        let arraysize = attribute(element, "arraysize")
            .filter(|size| !size.is_empty())
            .unwrap_or("1".to_owned());
        let mut fixed = arraysize.split('x').filter(|size| !size.ends_with('*'));
        Some(Self {
            name: attribute(element, "name")
                .or_else(|| attribute(element, "ID"))
                .unwrap_or(format!("col{number}")),
            unit: attribute(element, "unit"),
            null: None,
            datatype,
            size,
            count: fixed
                .try_fold(1usize, |count, size| count.checked_mul(size.trim().parse().ok()?))?,
            varying: arraysize.ends_with('*'),
            dimensions: arraysize.split('x').count(),
        })
    }

    /// The kind and the vector's length, or why the field cannot be read.
    pub(super) fn shape(&self) -> Result<(Kind, Option<usize>), &'static str> {
        let kind = match self.datatype {
            Datatype::Char | Datatype::UnicodeChar if self.dimensions == 1 => {
                return Ok((Kind::Text, None));
            }
            Datatype::Char | Datatype::UnicodeChar => return Err("vectors of text are not read"),
            Datatype::Complex => return Err("complex numbers are not read"),
            _ if self.varying => return Err("vectors of varying length are not read"),
            Datatype::Boolean | Datatype::Bit => Kind::Boolean,
            Datatype::Integer => Kind::Integer,
            Datatype::Real if self.size == 4 => Kind::Float32,
            Datatype::Real => Kind::Float64,
        };
        Ok((kind, (self.count != 1).then_some(self.count)))
    }

    /// Reads one cell of a binary stream into `bytes`; returns how many values it holds.
    pub(super) fn read(&self, stream: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<usize> {
        let mut steps = 1u32.to_be_bytes();
        if self.varying {
            stream.read_exact(&mut steps)?;
        }
        let count = self.count.saturating_mul(u32::from_be_bytes(steps) as usize);
        let length = if self.datatype == Datatype::Bit {
            count.div_ceil(8)
        } else {
            count.saturating_mul(self.size)
        };
        if length > limits::ROW_BYTES {
            return Err(io::Error::other(format!(
                "a cell exceeds the limit of {} bytes",
                limits::ROW_BYTES
            )));
        }
        bytes.resize(length, 0);
        stream.read_exact(bytes).map(|()| count)
    }

    /// Appends a binary cell as TABLEDATA would spell it, so that one parser serves both.
    pub(super) fn spell(&self, bytes: &[u8], count: usize, text: &mut String) {
        let (mut whole, mut real) = (itoa::Buffer::new(), zmij::Buffer::new());
        match self.datatype {
            Datatype::Char => {
                *text += &String::from_utf8_lossy(
                    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())],
                )
            }
            Datatype::UnicodeChar => {
                let units = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&unit| u16::from_be_bytes(unit))
                    .take_while(|&unit| unit != 0);
                text.extend(
                    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)),
                );
            }
            Datatype::Bit => text.extend(
                (0..count)
                    .map(|bit| if bytes[bit / 8] & (0x80 >> (bit % 8)) == 0 { '0' } else { '1' }),
            ),
            _ => {
                for value in bytes.chunks_exact(self.size) {
                    let bits = value.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    *text += match (self.datatype, self.size) {
                        (Datatype::Boolean, _) if b"Tt1".contains(&value[0]) => "T",
                        (Datatype::Boolean, _) if b"Ff0".contains(&value[0]) => "F",
                        (Datatype::Integer, 2) => whole.format(bits as i16),
                        (Datatype::Integer, 4) => whole.format(bits as i32),
                        (Datatype::Integer, _) => whole.format(bits as i64),
                        (Datatype::Real, 4) => real.format(f64::from(f32::from_bits(bits as u32))),
                        (Datatype::Real, _) => real.format(f64::from_bits(bits)),
                        _ => "?",
                    };
                    text.push(' ');
                }
            }
        }
    }

    /// A cell's value, or one element of it, in the form that the common parsers read; `None` for a null.
    pub(super) fn value<'a>(
        &self,
        cell: &'a str,
        element: Option<usize>,
    ) -> Option<std::borrow::Cow<'a, str>> {
        let value = match element {
            None => cell.trim(),
            Some(i) if self.datatype == Datatype::Bit => cell.matches(['0', '1']).nth(i)?,
            Some(i) => {
                cell.split([' ', '\t', '\n', '\r', ',']).filter(|value| !value.is_empty()).nth(i)?
            }
        };
        let null = self.null.as_deref().map(str::trim);
        let whole = |text: &str| {
            text.strip_prefix("0x")
                .map_or(text.parse(), |digits| i64::from_str_radix(digits, 16))
                .ok()
        };
        let is_null = match self.datatype {
            Datatype::Boolean => value == "?",
            Datatype::Integer => {
                null.and_then(whole).is_some_and(|null| Some(null) == whole(value))
            }
            Datatype::Real => {
                let real = |text: &str| {
                    text.parse().ok().map(|value: f64| {
                        if self.size == 4 { f64::from(value as f32) } else { value }
                    })
                };
                null.and_then(real).is_some_and(|null| Some(null) == real(value))
            }
            _ => null == Some(value),
        };
        let hexadecimal = (self.datatype == Datatype::Integer && value.starts_with("0x"))
            .then(|| whole(value))
            .flatten();
        (!is_null && !value.is_empty())
            .then(|| hexadecimal.map_or(value.into(), |whole| whole.to_string().into()))
    }
}
