//! Printing. Use these, not `println!`, which panics when a pipe is closed.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use galsort::RowCounts;

use crate::failure::{Failure, Result};

/// Prints a result, and a line end, on standard output. A reader that has stopped, such as `head`, is no failure.
pub(crate) fn print(text: impl Display) -> Result {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Stdout(error)),
        _ => Ok(()),
    }
}

/// Prints each notice on standard error.
pub(crate) fn notices(notices: impl IntoIterator<Item = impl Display>) {
    notices.into_iter().for_each(|notice| tell("note", notice));
}

/// Says how many rows went into a result, and where it is.
pub(crate) fn wrote(rows: &RowCounts, path: &Path) {
    tell("note", format!("used {} of {} rows; wrote {}", rows.used, rows.read, path.display()));
}

/// Prints one labelled line on standard error. If that fails there is nowhere left to say so.
pub(crate) fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {}", plain(&message.to_string()));
}

/// Text from a file, with the control characters that a terminal would obey spelled out.
pub(crate) fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
