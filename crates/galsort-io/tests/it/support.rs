use std::path::{Path, PathBuf};

use galsort_io::arrow_array::cast::AsArray;
use galsort_io::arrow_array::{ArrayRef, RecordBatch};
use galsort_io::arrow_schema::DataType;
use galsort_io::{Catalogue, Expression, Format, NullPolicy, Query, Result, write_table};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn open(bytes: impl AsRef<[u8]>) -> Result<Catalogue> {
    Catalogue::from_bytes("table", bytes.as_ref().to_vec())
}

pub(crate) fn table(bytes: impl AsRef<[u8]>) -> Catalogue {
    open(bytes).unwrap()
}

pub(crate) fn query(values: &[&str]) -> Query {
    Query {
        values: values.iter().map(|value| Expression::parse(value).unwrap()).collect(),
        ..Query::default()
    }
}

pub(crate) fn no_detection() -> NullPolicy {
    NullPolicy { detect: false, ..NullPolicy::default() }
}

pub(crate) fn try_values(catalogue: &Catalogue, expression: &str) -> Result<Vec<f64>> {
    Ok(catalogue.select(&query(&[expression]))?.collect()?.values.remove(0))
}

/// An expression's values as text, in which NaN equals NaN.
pub(crate) fn values(catalogue: &Catalogue, expression: &str) -> String {
    try_values(catalogue, expression)
        .unwrap()
        .iter()
        .map(f64::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

pub(crate) fn texts(array: &ArrayRef) -> Vec<Option<String>> {
    let texts = arrow_cast::cast(array, &DataType::Utf8).unwrap();
    texts.as_string::<i32>().iter().map(|text| text.map(str::to_owned)).collect()
}

/// A column as it is carried, joined by `|`, with `~` for a null.
pub(crate) fn carried(catalogue: &Catalogue, name: &str) -> String {
    let cells = texts(catalogue.read(&[name]).unwrap().column(0));
    cells.iter().map(|cell| cell.as_deref().unwrap_or("~")).collect::<Vec<_>>().join("|")
}

pub(crate) fn names(catalogue: &Catalogue) -> Vec<&str> {
    catalogue.columns().iter().map(|column| column.name.as_str()).collect()
}

pub(crate) fn lines(notices: &[galsort_io::Notice]) -> String {
    notices.iter().map(|notice| format!("{notice}\n")).collect()
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, words: &str) {
    let message = outcome.expect_err(words).to_string();
    assert!(message.contains(words) && !message.contains('\n'), "{message:?} should say {words:?}");
}

pub(crate) fn written(batch: &RecordBatch, format: Format) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_table(file.path(), format, batch).unwrap();
    std::fs::read(file.path()).unwrap()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(
        &mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()),
        &mut packed,
    )
    .unwrap();
    packed
}

/// All files under a folder, in order.
pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub(crate) fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
