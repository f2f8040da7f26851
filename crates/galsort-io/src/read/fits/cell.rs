//! Decoding one column from a block of FITS rows.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, StringArray, UInt64Array,
};
use arrow_buffer::NullBuffer;

use crate::Kind;
use crate::cells::{self, BadCell};
use crate::table::Pick;

/// The TZERO that turns a signed 64-bit column into an unsigned one.
const UNSIGNED_ZERO: f64 = (1u64 << 63) as f64;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Encoding {
    Logical,
    /// One bit of a byte, counting from the most significant.
    Bit(usize),
    /// Of 1, 2, 4 or 8 bytes, with its TNULL.
    Integer(usize, Option<i64>),
    Float32,
    Float64,
    Text(usize),
    /// A field of an ASCII table, with its TNULL and the digits after an implied decimal point.
    Ascii {
        width: usize,
        kind: Kind,
        null: Option<String>,
        decimals: i32,
    },
}

/// Where in a row a column's value lies, and how it is stored.
#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub offset: usize,
    pub encoding: Encoding,
    pub scale: f64,
    pub zero: f64,
}

impl Cell {
    fn is_scaled(&self) -> bool {
        self.scale != 1.0 || self.zero != 0.0
    }

    pub(super) fn kind(&self) -> Kind {
        let shifted = self.scale == 1.0 && self.zero.fract() == 0.0 && self.zero.abs() < 1e18;
        match self.encoding {
            Encoding::Logical | Encoding::Bit(_) => Kind::Boolean,
            Encoding::Text(_) | Encoding::Ascii { kind: Kind::Text, .. } => Kind::Text,
            Encoding::Integer(8, _) if self.scale == 1.0 && self.zero == UNSIGNED_ZERO => {
                Kind::Unsigned
            }
            Encoding::Integer(..) if shifted => Kind::Integer,
            _ if self.is_scaled() => Kind::Float64,
            Encoding::Ascii { kind, .. } => kind,
            Encoding::Float32 => Kind::Float32,
            Encoding::Integer(..) | Encoding::Float64 => Kind::Float64,
        }
    }

    fn gather<const N: usize, T>(
        &self,
        block: &[u8],
        stride: usize,
        read: impl Fn([u8; N]) -> T,
    ) -> Vec<T> {
        let bytes = |row: &[u8]| {
            *row[self.offset..].first_chunk().expect("the columns were checked against NAXIS1")
        };
        block.chunks_exact(stride).map(|row| read(bytes(row))).collect()
    }

    fn texts<'a>(
        &self,
        block: &'a [u8],
        stride: usize,
        width: usize,
    ) -> impl Iterator<Item = std::borrow::Cow<'a, str>> {
        block.chunks_exact(stride).map(move |row| {
            let bytes = &row[self.offset..][..width];
            String::from_utf8_lossy(
                bytes[..memchr::memchr(0, bytes).unwrap_or(width)].trim_ascii_end(),
            )
        })
    }

    fn physical(&self, mut values: Vec<f64>) -> ArrayRef {
        if self.is_scaled() {
            values.iter_mut().for_each(|value| *value = *value * self.scale + self.zero);
        }
        Arc::new(Float64Array::from(values))
    }

    pub(super) fn decode(
        &self,
        block: &[u8],
        stride: usize,
        pick: Pick,
    ) -> Result<ArrayRef, BadCell> {
        let kind = self.kind();
        let array: ArrayRef = match self.encoding {
            Encoding::Logical => {
                Arc::new(BooleanArray::from(self.gather(block, stride, |[byte]| match byte {
                    b'T' => Some(true),
                    b'F' => Some(false),
                    _ => None,
                })))
            }
            Encoding::Bit(bit) => {
                Arc::new(BooleanArray::from(
                    self.gather(block, stride, |[byte]| byte & (0x80 >> bit) != 0),
                ))
            }
            Encoding::Integer(bytes, null) => self.integers(block, stride, bytes, null),
            Encoding::Float32 if kind == Kind::Float32 && matches!(pick, Pick::Stored(_)) => {
                Arc::new(Float32Array::from(self.gather(block, stride, f32::from_be_bytes)))
            }
            Encoding::Float32 => {
                return Ok(self.physical(
                    self.gather(block, stride, |bytes| f32::from_be_bytes(bytes).into()),
                ));
            }
            Encoding::Float64 => self.physical(self.gather(block, stride, f64::from_be_bytes)),
            Encoding::Text(width) => Arc::new(
                self.texts(block, stride, width)
                    .map(|text| (!text.is_empty()).then_some(text))
                    .collect::<StringArray>(),
            ),
            Encoding::Ascii { width, ref null, decimals, .. } => {
                let present = |text: &str| !text.is_empty() && Some(text) != null.as_deref();
                let texts: StringArray = self
                    .texts(block, stride, width)
                    .map(|text| present(text.trim()).then(|| text.trim().to_owned()))
                    .collect();
                if kind == Kind::Float64 {
                    self.ascii_reals(texts, decimals)?
                } else {
                    Arc::new(texts)
                }
            }
        };
        pick.shape(&array, Some(kind))
    }

    fn integers(&self, block: &[u8], stride: usize, bytes: usize, null: Option<i64>) -> ArrayRef {
        let mut raw: Vec<i64> = match bytes {
            1 => self.gather(block, stride, |[byte]| byte.into()),
            2 => self.gather(block, stride, |bytes| i16::from_be_bytes(bytes).into()),
            4 => self.gather(block, stride, |bytes| i32::from_be_bytes(bytes).into()),
            _ => self.gather(block, stride, i64::from_be_bytes),
        };
        let nulls = null
            .filter(|null| raw.contains(null))
            .map(|null| raw.iter().map(|&value| value != null).collect::<NullBuffer>());
        match self.kind() {
            Kind::Unsigned => Arc::new(UInt64Array::new(
                raw.iter().map(|&value| (value ^ i64::MIN) as u64).collect(),
                nulls,
            )),
            Kind::Integer => {
                raw.iter_mut().for_each(|value| *value = value.wrapping_add(self.zero as i64));
                Arc::new(Int64Array::new(raw.into(), nulls))
            }
            _ => self.physical(
                raw.iter()
                    .map(|&value| if Some(value) == null { f64::NAN } else { value as f64 })
                    .collect(),
            ),
        }
    }

    /// FITS 4.0, section 7.2.5: a real number written without a point has one `decimals` digits from its end.
    fn ascii_reals(&self, texts: StringArray, decimals: i32) -> Result<ArrayRef, BadCell> {
        let written = cells::to_numbers(&(Arc::new(texts.clone()) as ArrayRef))?;
        let placed = |(&value, text): (&f64, Option<&str>)| match text {
            Some(text) if !text.contains('.') => value / 10f64.powi(decimals),
            _ => value,
        };
        Ok(self.physical(cells::numbers(&written).iter().zip(&texts).map(placed).collect()))
    }
}
