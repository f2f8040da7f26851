//! Text cells as numbers, and arrays of one kind as another.

use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float32Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, Float64Array, PrimitiveArray, StringArray};
use arrow_buffer::{NullBuffer, NullBufferBuilder};

use crate::{Error, Kind, Place, Result};

/// How programs and people spell a missing number, in any letter case.
const MISSING: [&str; 12] =
    ["", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "...", "indef"];

pub(crate) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

fn boolean(cell: &[u8]) -> Option<bool> {
    [("true", true), ("false", false)]
        .iter()
        .find(|word| cell.eq_ignore_ascii_case(word.0.as_bytes()))
        .map(|word| word.1)
}

/// The cell as a number, NaN if it is missing, or `None` if it is other text.
#[inline]
pub(crate) fn number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| unusual_number(cell))
}

#[cold]
fn unusual_number(cell: &[u8]) -> Option<f64> {
    let cell = cell.trim_ascii();
    if is_missing(cell) {
        return Some(f64::NAN);
    }
    if let Some(truth) = boolean(cell) {
        return Some(f64::from(truth));
    }
    let mut text = str::from_utf8(cell).ok()?.replace('\u{2212}', "-");
    // Fortran's 1.5D+03. Without the point or the sign, 2D1 is more likely a name.
    if text.contains('.') || text.contains("D+") || text.contains("D-") {
        text = text.replace(['D', 'd'], "e");
    }
    fast_float2::parse(text).ok()
}

/// The narrowest kind that holds every text cell seen so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct KindGuess(u8);

impl KindGuess {
    const WHOLE: u8 = 1;
    const NEGATIVE: u8 = 2;
    const BEYOND_F64: u8 = 4;
    const BEYOND_I64: u8 = 8;
    const FLOAT: u8 = 16;
    const BOOLEAN: u8 = 32;
    const TEXT: u8 = 64;
    const MISSING_WORD: u8 = 128;

    pub(crate) fn of(cells: &StringArray) -> Self {
        let mut seen = 0;
        for cell in cells.iter().flatten() {
            seen |= Self::classify(cell);
            if seen & Self::TEXT != 0 {
                break;
            }
        }
        Self(seen)
    }

    fn classify(cell: &str) -> u8 {
        let digits = cell.strip_prefix('-').unwrap_or(cell);
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let sign = if digits.len() < cell.len() { Self::NEGATIVE } else { 0 };
            return match digits.as_bytes() {
                b"0" if sign != 0 => Self::FLOAT,
                // 007 is a name: as a number it would lose its zeros.
                [b'0', _, ..] => Self::TEXT,
                short if short.len() < 16 => Self::WHOLE | sign,
                _ => match digits.parse::<u64>() {
                    Ok(size) if size <= 1 << 53 => Self::WHOLE | sign,
                    Ok(_) if cell.parse::<i64>().is_ok() => Self::WHOLE | sign | Self::BEYOND_F64,
                    Ok(_) if sign == 0 => Self::WHOLE | Self::BEYOND_F64 | Self::BEYOND_I64,
                    _ => Self::TEXT,
                },
            };
        }
        match number(cell.as_bytes()) {
            None => Self::TEXT,
            Some(value) if value.is_nan() => Self::MISSING_WORD,
            Some(_) if boolean(cell.as_bytes()).is_some() => Self::BOOLEAN,
            Some(_) => Self::FLOAT,
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.0 |= other.0;
    }

    fn saw(self, flags: u8) -> bool {
        self.0 & flags != 0
    }

    pub(crate) fn kind(self) -> Kind {
        if self.saw(Self::TEXT)
            || self.saw(Self::BOOLEAN) && self.saw(Self::WHOLE | Self::FLOAT)
            || self.saw(Self::BEYOND_F64) && self.saw(Self::FLOAT)
            || self.saw(Self::BEYOND_I64) && self.saw(Self::NEGATIVE)
        {
            Kind::Text
        } else if self.saw(Self::BOOLEAN) {
            Kind::Boolean
        } else if self.saw(Self::FLOAT) || !self.saw(Self::WHOLE) {
            Kind::Float64
        } else if self.saw(Self::BEYOND_I64) {
            Kind::Unsigned
        } else {
            Kind::Integer
        }
    }

    /// The narrowest kind that is written back with the same characters.
    pub(crate) fn exact_kind(self) -> Kind {
        if self.saw(Self::FLOAT | Self::BOOLEAN | Self::MISSING_WORD) || self.0 == 0 {
            Kind::Text
        } else {
            self.kind()
        }
    }
}

/// A cell that does not hold what its column must.
#[derive(Debug)]
pub(crate) struct BadCell {
    pub row: usize,
    pub value: String,
    pub expected: &'static str,
}

impl BadCell {
    pub(crate) fn at(self, path: &Path, place: Place, column: &str) -> Error {
        let value = self.value.chars().take(60).collect();
        Error::BadCell {
            path: path.to_owned(),
            place,
            column: column.to_owned(),
            value,
            expected: self.expected,
        }
    }

    /// The error, for a batch that `rows_before` rows precede.
    pub(crate) fn after(self, path: &Path, rows_before: u64, column: &str) -> Error {
        let place = Place::Row(rows_before + self.row as u64 + 1);
        self.at(path, place, column)
    }
}

/// The array as another kind: text is parsed, and anything else is cast.
pub(crate) fn convert(array: &ArrayRef, kind: Kind) -> Result<ArrayRef, BadCell> {
    const WHOLE: &str = "a whole number";
    const REAL: &str = "a number";
    let Some(cells) = array.as_string_opt::<i32>() else {
        let bad = |error: arrow_schema::ArrowError| BadCell {
            row: 0,
            value: error.to_string(),
            expected: kind.name(),
        };
        return arrow_cast::cast(array, &kind.data_type()).map_err(bad);
    };
    let truth = |cell: &str| match cell {
        "T" | "t" | "1" => Some(true),
        "F" | "f" | "0" => Some(false),
        _ => boolean(cell.as_bytes()),
    };
    let real = |cell: &str| number(cell.as_bytes());
    Ok(match kind {
        Kind::Text => array.clone(),
        Kind::Boolean => {
            let (values, nulls) = parse(cells, "true or false", truth)?;
            Arc::new(BooleanArray::new(values.into(), nulls))
        }
        Kind::Integer => primitives::<Int64Type>(cells, WHOLE, |cell| cell.parse().ok())?,
        Kind::Unsigned => primitives::<UInt64Type>(cells, WHOLE, |cell| cell.parse().ok())?,
        Kind::Float32 => primitives::<Float32Type>(cells, REAL, |cell| Some(real(cell)? as f32))?,
        Kind::Float64 => primitives::<Float64Type>(cells, REAL, real)?,
    })
}

fn primitives<T: ArrowPrimitiveType>(
    cells: &StringArray,
    expected: &'static str,
    read: impl Fn(&str) -> Option<T::Native>,
) -> Result<ArrayRef, BadCell> {
    let (values, nulls) = parse(cells, expected, read)?;
    Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)))
}

fn parse<T: Default>(
    cells: &StringArray,
    expected: &'static str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<(Vec<T>, Option<NullBuffer>), BadCell> {
    let mut values = Vec::with_capacity(cells.len());
    let mut nulls = NullBufferBuilder::new(cells.len());
    for (row, cell) in cells.iter().enumerate() {
        let value = cell.and_then(&read);
        if let Some(cell) = cell.filter(|cell| value.is_none() && !is_missing(cell.as_bytes())) {
            return Err(BadCell { row, value: cell.to_owned(), expected });
        }
        nulls.append(value.is_some());
        values.push(value.unwrap_or_default());
    }
    Ok((values, nulls.finish()))
}

/// The array as `f64`, with NaN in the place of nulls.
pub(crate) fn to_numbers(array: &ArrayRef) -> Result<ArrayRef, BadCell> {
    convert(array, Kind::Float64).map(nulls_to_nan)
}

/// `array` must be `Float64`.
pub(crate) fn nulls_to_nan(array: ArrayRef) -> ArrayRef {
    if array.null_count() == 0 {
        return array;
    }
    let values = array.as_primitive::<Float64Type>().iter().map(|value| value.unwrap_or(f64::NAN));
    Arc::new(Float64Array::from_iter_values(values))
}

/// The values of an array made by [`to_numbers`].
pub(crate) fn numbers(array: &ArrayRef) -> &[f64] {
    array.as_primitive::<Float64Type>().values()
}
