//! Values that are written alike on the command line and in a recipe.

use std::fmt;
use std::str::FromStr;

use galsort_fem::Variant;
use galsort_kmeans::MOST_CLASSES;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The ways in which a recipe may spell such a value.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number, a string, or a list of either")]
enum Written {
    Number(u64),
    Text(String),
    List(Vec<Written>),
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(items) => {
                items.iter().map(Self::to_string).collect::<Vec<_>>().join(",").fmt(f)
            }
        }
    }
}

macro_rules! read_as_written {
    ($($type:ty),*) => {$(
        impl TryFrom<Written> for $type {
            type Error = Error;

            fn try_from(written: Written) -> Result<Self> {
                written.to_string().parse()
            }
        }
    )*};
}

read_as_written!(ClassCounts, Variants, MapSize, Bytes);

fn unreadable(text: &str, expected: &'static str) -> Error {
    Error::Unreadable { text: text.to_owned(), expected }
}

/// Numbers of classes, ascending and distinct: `12`, `2..6` (inclusive) or `2,3,5`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct ClassCounts(Vec<usize>);

impl ClassCounts {
    pub(crate) fn between(least: usize, most: usize) -> Self {
        Self((least..=most).collect())
    }

    /// The numbers; there is at least one.
    pub fn list(&self) -> &[usize] {
        &self.0
    }
}

impl fmt::Display for ClassCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().map(usize::to_string).collect::<Vec<_>>().join(",").fmt(f)
    }
}

impl FromStr for ClassCounts {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let count =
            |text: &str| text.trim().parse().ok().filter(|k| (1..=MOST_CLASSES).contains(k));
        let range = |part: &str| {
            let (least, most) = part.split_once("..").unwrap_or((part, part));
            Some(count(least)?..=count(most)?).filter(|range| !range.is_empty())
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        let ranges = ranges.ok_or_else(|| {
            unreadable(text, "class counts from 1 to 1000, such as 12, 2..6 or 2,3,5")
        })?;
        let mut counts: Vec<usize> = ranges.into_iter().flatten().collect();
        counts.sort_unstable();
        counts.dedup();
        Ok(Self(counts))
    }
}

/// Fisher-EM models, in the order of the literature: `DBk`, `DBk,AkjB` or `all`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct Variants(Vec<Variant>);

impl Variants {
    /// The models; there is at least one.
    pub fn list(&self) -> &[Variant] {
        &self.0
    }
}

impl Default for Variants {
    fn default() -> Self {
        Self(vec![Variant::DBK])
    }
}

impl FromStr for Variants {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut variants = Variant::all();
        if !text.trim().eq_ignore_ascii_case("all") {
            let named = text
                .split(',')
                .map(|name| name.trim().parse())
                .collect::<Result<Vec<Variant>, _>>()?;
            variants.retain(|variant| named.contains(variant));
        }
        Ok(Self(variants))
    }
}

/// A map's width and height: `100x100`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct MapSize(pub usize, pub usize);

impl FromStr for MapSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once(['x', 'X', '×', ',']);
        let size =
            sides.and_then(|(w, h)| Some(Self(w.trim().parse().ok()?, h.trim().parse().ok()?)));
        size.ok_or_else(|| unreadable(text, "a width and a height, such as 100x100"))
    }
}

/// An amount of memory: `500M` or `2G`, in powers of 1024, or a plain number of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "String")]
pub struct Bytes(pub u64);

const UNITS: [(&str, u32); 5] = [("T", 40), ("G", 30), ("M", 20), ("K", 10), ("", 0)];

impl FromStr for Bytes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let upper = text.to_uppercase();
        let bare = upper.trim().trim_end_matches("IB").trim_end_matches('B');
        let read = |&(unit, shift): &(&str, u32)| {
            let number: f64 = bare.strip_suffix(unit)?.trim().parse().ok()?;
            (number.is_finite() && number > 0.0)
                .then(|| Self((number * (1u64 << shift) as f64).ceil() as u64))
        };
        UNITS
            .iter()
            .find_map(read)
            .ok_or_else(|| unreadable(text, "an amount of memory, such as 500M or 2G"))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, shift) = UNITS
            .into_iter()
            .find(|(_, shift)| self.0.trailing_zeros() >= *shift)
            .unwrap_or_default();
        write!(f, "{}{unit}", self.0 >> shift)
    }
}

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        bytes.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_documented() {
        assert_eq!("5, 2..3,3".parse::<ClassCounts>().unwrap().list(), [2, 3, 5]);
        assert!(
            ["", "0", "6..2", "2..", "1001", "2.5"]
                .iter()
                .all(|bad| bad.parse::<ClassCounts>().is_err())
        );
        assert_eq!("all".parse::<Variants>().unwrap().list().len(), 12);
        assert_eq!("30x20".parse::<MapSize>().unwrap(), MapSize(30, 20));
        assert_eq!(
            ["1.5G", "64 MiB", "100"].map(|text| text.parse::<Bytes>().unwrap().to_string()),
            ["1536M", "64M", "100"]
        );
    }
}
