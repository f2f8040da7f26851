use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::nulls::NullValue;

/// Something that the user should know about a table, though it stops nothing.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described by their variants")]
pub enum Notice {
    /// Columns that cannot be read.
    SkippedColumns { table: PathBuf, names: Vec<String>, reason: String },
    /// A choice made in reading a file whose layout left room for doubt.
    Layout { table: PathBuf, choice: String },
    /// How the rows of a joined table matched.
    Joined { table: PathBuf, key: String, counts: JoinCounts },
    /// Columns of a joined table whose names were taken, under their new names.
    Renamed { table: PathBuf, names: Vec<String> },
    /// A sentinel that was detected, and is read as missing.
    Sentinel { column: String, value: f64, rows: u64 },
    /// A value that the null policy lists, and is read as missing.
    DeclaredNull { column: String, value: f64, rows: u64 },
    /// A frequent value that may be a sentinel, but is kept as a measurement.
    KeptCandidate { column: String, value: f64, rows: u64 },
    /// Many exact zeros in a continuous column, kept as measurements.
    ZeroSpike { column: String, rows: u64 },
}

/// How two tables matched on a key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct JoinCounts {
    /// Catalogue rows that found a partner.
    pub matched: u64,
    /// Catalogue rows that found none. They stay, with the joined columns missing.
    pub unmatched: u64,
    /// Catalogue rows whose partner an earlier row had found too.
    pub shared: u64,
    /// Rows of the joined table that repeat an earlier key. The first row with each key is used.
    pub duplicates: u64,
    /// Other rows of the joined table that nothing matched.
    pub unused: u64,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SkippedColumns { table, names, reason } => {
                write!(f, "{}: skipped {}: {reason}", table.display(), abridged(names))
            }
            Self::Layout { table, choice } => write!(f, "{}: {choice}", table.display()),
            Self::Joined { table, key, counts } => {
                write!(f, "joined {} on {key}: {} rows matched", table.display(), counts.matched)?;
                let parts = [
                    (counts.unmatched, "did not (they stay, with its columns missing)"),
                    (counts.shared, "share their key with an earlier row"),
                    (counts.duplicates, "of its rows repeat a key (the first is used)"),
                    (counts.unused, "of its rows matched nothing"),
                ];
                parts
                    .iter()
                    .filter(|part| part.0 > 0)
                    .try_for_each(|(count, what)| write!(f, "; {count} {what}"))
            }
            Self::Renamed { table, names } => {
                write!(
                    f,
                    "{}: columns whose names were taken are called {}",
                    table.display(),
                    abridged(names)
                )
            }
            Self::Sentinel { column, value, rows } => {
                write!(
                    f,
                    "{column}: {} is a sentinel, read as missing in {}",
                    NullValue(*value),
                    Rows(*rows)
                )
            }
            Self::DeclaredNull { column, value, rows } => {
                write!(f, "{column}: {} is read as missing in {}", NullValue(*value), Rows(*rows))
            }
            Self::KeptCandidate { column, value, rows } => {
                let (value, rows) = (NullValue(*value), Rows(*rows));
                write!(
                    f,
                    "{column}: {value} fills {rows} and is kept; if it means missing, add the null {column}={value}"
                )
            }
            Self::ZeroSpike { column, rows } => {
                write!(
                    f,
                    "{column}: 0 fills {} and is kept; if it means missing, add the null {column}=0",
                    Rows(*rows)
                )
            }
        }
    }
}

struct Rows(u64);

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} row{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}

fn abridged(names: &[String]) -> String {
    const SHOWN: usize = 20;
    match names.len().checked_sub(SHOWN) {
        Some(rest @ 1..) => format!("{} and {rest} more", names[..SHOWN].join(", ")),
        _ => names.join(", "),
    }
}
