//! How a command ends badly.

use std::io;

use crate::{progress, terminal};

/// The exit code that shells expect after Ctrl-C.
pub(crate) const INTERRUPTED: u8 = 130;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// Options that do not go together.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Run(#[from] galsort::Error),
    #[error("cannot write to standard output: {0}")]
    Stdout(io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<galsort::io::Error> for Failure {
    fn from(error: galsort::io::Error) -> Self {
        Self::Run(error.into())
    }
}

impl Failure {
    /// Prints the one line that says what went wrong, and returns the exit code.
    pub(crate) fn report(&self) -> u8 {
        if progress::was_interrupted() {
            terminal::tell("error", "interrupted; nothing was written");
            return INTERRUPTED;
        }
        terminal::tell("error", self);
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}
