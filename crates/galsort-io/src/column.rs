//! What a table's columns are, and how a name finds one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use arrow_schema::{DataType, Field};
use serde::Serialize;

use crate::{Error, Notice, Result, limits};

const UNIT_KEY: &str = "unit";

/// The type of a column's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// True or false; 1 or 0 in an expression.
    Boolean,
    /// Any integer type that fits in `i64`.
    Integer,
    /// `u64`.
    Unsigned,
    /// `f32`.
    Float32,
    /// `f64`.
    Float64,
    /// Text.
    Text,
}

impl Kind {
    /// The Arrow type of columns of this kind.
    pub fn data_type(self) -> DataType {
        match self {
            Self::Boolean => DataType::Boolean,
            Self::Integer => DataType::Int64,
            Self::Unsigned => DataType::UInt64,
            Self::Float32 => DataType::Float32,
            Self::Float64 => DataType::Float64,
            Self::Text => DataType::Utf8,
        }
    }

    /// The kind's name, as it is serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Unsigned => "unsigned",
            Self::Float32 => "float32",
            Self::Float64 => "float64",
            Self::Text => "text",
        }
    }
}

/// One value per row. Each element of a vector is a column of its own, named like `ABSMAG[0]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// The name, as the file spells it.
    pub name: String,
    /// The type that the file declares. Plain text declares none: its cells decide when they are read.
    pub kind: Option<Kind>,
    /// The unit, if the file gives one.
    pub unit: Option<String>,
}

/// A nullable Arrow field, with a unit that the writers keep.
pub fn field(name: &str, data_type: DataType, unit: Option<&str>) -> Field {
    let metadata: HashMap<_, _> =
        unit.map(|unit| (UNIT_KEY.to_owned(), unit.to_owned())).into_iter().collect();
    Field::new(name, data_type, true).with_metadata(metadata)
}

/// The unit of an Arrow field made by [`field`] or read from a table.
pub fn unit_of(field: &Field) -> Option<&str> {
    field.metadata().get(UNIT_KEY).map(String::as_str)
}

/// The columns of one table, and the names of those that cannot be read.
#[derive(Debug, Clone)]
pub(crate) struct Columns {
    pub table: PathBuf,
    pub list: Vec<Column>,
    /// Names, each with the reason.
    pub skipped: Vec<(String, String)>,
}

impl Columns {
    pub(crate) fn new(table: &Path) -> Self {
        Self { table: table.to_owned(), list: Vec::new(), skipped: Vec::new() }
    }

    /// Adds a scalar, or each element of a vector of the given length; returns how many columns that made.
    pub(crate) fn add(
        &mut self,
        name: &str,
        kind: Option<Kind>,
        unit: Option<&str>,
        length: Option<usize>,
    ) -> Result<usize> {
        let names = match length {
            None => vec![name.to_owned()],
            Some(length @ 1..=limits::VECTOR_LENGTH) => {
                (0..length).map(|i| format!("{name}[{i}]")).collect()
            }
            Some(_) => {
                self.skip(
                    name,
                    format!("only vectors of 1 to {} elements are read", limits::VECTOR_LENGTH),
                );
                Vec::new()
            }
        };
        let count = names.len();
        if self.list.len() + count > limits::COLUMNS {
            return Err(Error::Limit {
                path: self.table.clone(),
                what: "columns",
                limit: limits::COLUMNS as u64,
            });
        }
        let unit = unit.map(str::trim).filter(|unit| !unit.is_empty());
        self.list.extend(names.into_iter().map(|name| Column {
            name,
            kind,
            unit: unit.map(str::to_owned),
        }));
        Ok(count)
    }

    pub(crate) fn skip(&mut self, name: &str, reason: impl Into<String>) {
        self.skipped.push((name.to_owned(), reason.into()));
    }

    /// One notice for each reason to skip.
    pub(crate) fn notices(&self) -> Vec<Notice> {
        let mut groups = std::collections::BTreeMap::<&str, Vec<String>>::new();
        for (name, reason) in &self.skipped {
            groups.entry(reason).or_default().push(name.clone());
        }
        let notice = |(reason, names): (&str, _)| Notice::SkippedColumns {
            table: self.table.clone(),
            names,
            reason: reason.to_owned(),
        };
        groups.into_iter().map(notice).collect()
    }

    /// The one column that `name` means.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        let found = self.find_all(name)?;
        let first = &self.list[found[0]].name;
        if same_letters(first, name) {
            return Ok(found[0]);
        }
        let reason = format!(
            "it is a vector; name one element, from {first} to {}",
            self.list[found[found.len() - 1]].name
        );
        Err(Error::UnusableColumn { name: name.to_owned(), reason })
    }

    /// The column that `name` means, or all the elements of the vector that it means.
    pub(crate) fn find_all(&self, name: &str) -> Result<Vec<usize>> {
        let exactly: fn(&str, &str) -> bool = |a, b| a == b;
        for same in [exactly, same_letters] {
            let hits: Vec<(usize, &str)> = (self.list.iter().enumerate())
                .filter_map(|(i, column)| {
                    [column.name.as_str(), vector_name(&column.name)]
                        .into_iter()
                        .find(|n| same(n, name))
                        .map(|n| (i, n))
                })
                .collect();
            let whole = |&(i, matched): &(usize, &str)| self.list[i].name == matched;
            match hits[..] {
                [] => {}
                [(i, _)] => return Ok(vec![i]),
                [(_, first), ..] if hits.iter().all(|hit| hit.1 == first && !whole(hit)) => {
                    return Ok(hits.iter().map(|hit| hit.0).collect());
                }
                _ => {
                    let matches =
                        hits.iter().take(8).map(|hit| self.list[hit.0].name.clone()).collect();
                    return Err(Error::AmbiguousColumn { name: name.to_owned(), matches });
                }
            }
            let skipped = self
                .skipped
                .iter()
                .find(|(skipped, _)| same(skipped, name) || same(skipped, vector_name(name)));
            if let Some((name, reason)) = skipped {
                return Err(Error::UnusableColumn { name: name.clone(), reason: reason.clone() });
            }
        }
        let wanted = name.to_lowercase();
        let likeness = |column: &&Column| {
            (1e6 * strsim::jaro_winkler(&column.name.to_lowercase(), &wanted)) as u32
        };
        let nearest = self.list.iter().rev().max_by_key(likeness).map(|column| column.name.clone());
        Err(Error::UnknownColumn { table: self.table.clone(), name: name.to_owned(), nearest })
    }
}

fn same_letters(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// `ABSMAG` for `ABSMAG[3]`; any other name is returned whole.
pub(crate) fn vector_name(name: &str) -> &str {
    let parts = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    parts.filter(|(_, index)| index.parse::<usize>().is_ok()).map_or(name, |(vector, _)| vector)
}
