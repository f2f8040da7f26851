use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use galsort::io::{Catalogue, Expression, NullPolicy, Query};
use galsort::math::Matrix;
use serde_json::Value;

pub(crate) const GALSORT: &str = env!("CARGO_BIN_EXE_galsort-under-test");

/// An empty folder to run commands in.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with `t.csv`: 600 simulated rows in three blobs, with the columns id, a, b and c.
    pub(crate) fn with_blobs() -> Self {
        let folder = Self::new();
        folder.write("t.csv", csv(&galsort_testkit::blobs(600, 3, 3, 10.0, 1)));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    /// A numeric column of a table in any format; NaN where it is empty.
    #[track_caller]
    pub(crate) fn column(&self, table: &str, name: &str) -> Vec<f64> {
        let nulls = NullPolicy { detect: false, ..NullPolicy::default() };
        let query = Query { values: vec![Expression::column(name)], nulls, ..Query::default() };
        Catalogue::open(&[self.path(table)])
            .unwrap()
            .select(&query)
            .unwrap()
            .collect()
            .unwrap()
            .values
            .remove(0)
    }

    /// `galsort` with arguments that are split at spaces, except inside single quotes.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(GALSORT);
        for (i, part) in line.split('\'').enumerate() {
            if i % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(&self.0);
        command
    }

    /// Runs a command that must succeed, and returns what it printed: the results, then the notices.
    #[track_caller]
    pub(crate) fn run(&self, line: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert!(status.success(), "galsort {line}\n{stderr}");
        (stdout, stderr)
    }

    /// Runs a command that must end with this exit code and one message that holds `words`, and
    /// must leave the folder as it was.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, code: i32, words: &str) {
        let before = self.listing("");
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        let errors: Vec<&str> = stderr.lines().filter(|line| line.starts_with("error: ")).collect();
        assert!(
            status.code() == Some(code) && errors.len() == 1 && errors[0].contains(words),
            "galsort {line}\n{status}\n{stderr}"
        );
        assert!(
            !stderr.contains("panicked") && before == self.listing(""),
            "galsort {line}\n{stderr}"
        );
    }

    /// Everything under a folder, with the contents of the files.
    pub(crate) fn listing(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let mut found = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            found.push((name.clone(), fs::read(entry.path()).unwrap_or_default()));
            if entry.path().is_dir() {
                let inside = self.listing(entry.path().to_str().unwrap());
                found.extend(
                    inside.into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
                );
            }
        }
        found.sort();
        found
    }
}

/// A matrix as CSV, with an id from 1 and the columns a, b, c and so on. NaN becomes an empty cell.
pub(crate) fn csv(matrix: &Matrix) -> String {
    let mut text =
        ('a'..).take(matrix.columns()).fold("id".to_owned(), |text, name| format!("{text},{name}"));
    for (id, row) in (1..).zip(matrix.iter()) {
        write!(text, "\n{id}").unwrap();
        row.iter().for_each(|x| {
            if x.is_nan() { text.push(',') } else { write!(text, ",{x:.5}").unwrap() }
        });
    }
    text + "\n"
}

/// The share of rows on which two columns agree.
pub(crate) fn agreement(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a == b).count() as f64 / a.len() as f64
}
