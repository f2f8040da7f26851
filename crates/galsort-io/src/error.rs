use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be read, queried or written. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    Malformed { path: PathBuf, problem: String },
    #[error("{}, line {line}: {problem}", path.display())]
    MalformedLine { path: PathBuf, line: u64, problem: String },
    #[error("{}, {place}: {value:?} in column {column:?} is not {expected}; correct it, or leave the cell empty if it is missing", path.display())]
    BadCell { path: PathBuf, place: Place, column: String, value: String, expected: &'static str },
    #[error("{} exceeds the limit of {limit} {what}; check that it is the table you meant", path.display())]
    Limit { path: PathBuf, what: &'static str, limit: u64 },
    #[error("no table was given")]
    NoTable,
    #[error("{} has no column {name:?}{}", table.display(), nearest.as_ref().map_or(String::new(), |name| format!("; the nearest is {name:?}")))]
    UnknownColumn { table: PathBuf, name: String, nearest: Option<String> },
    #[error(
        "the name {name:?} fits several columns, {matches:?}; spell it exactly, or rename one of them"
    )]
    AmbiguousColumn { name: String, matches: Vec<String> },
    #[error("column {name:?} cannot be used: {reason}")]
    UnusableColumn { name: String, reason: String },
    #[error("in the expression {text:?}, at character {position}: {problem}")]
    Expression { text: String, position: usize, problem: String },
    #[error("{text:?} is not a null value; write a number, such as -99, or COLUMN=NUMBER")]
    BadNull { text: String },
    #[error("no {key:?} of the catalogue is found in {}; check that the keys are the same quantity", table.display())]
    NothingJoined { table: PathBuf, key: String },
    #[error("{name:?} names no table format that can be written; use csv, ecsv, fits or parquet")]
    UnknownFormat { name: String },
    #[error("column {name:?} cannot be written: {reason}")]
    UnwritableColumn { name: String, reason: String },
    #[error("{} is an input, and is never overwritten; choose another output", path.display())]
    OutputIsInput { path: PathBuf },
    #[error("{} is not as galsort wrote it, and is never overwritten; move it, or choose another output", path.display())]
    ForeignFile { path: PathBuf },
    #[error("another run is writing to {}; wait for it, or choose another output", path.display())]
    Busy { path: PathBuf },
}

/// Where in a file a cell lies, counting from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A line of a text file.
    Line(u64),
    /// A row of a table.
    Row(u64),
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(crate) fn malformed(path: &Path, problem: impl ToString) -> Self {
        Self::Malformed {
            path: path.to_owned(),
            problem: problem.to_string().replace(['\n', '\r'], " "),
        }
    }
}
