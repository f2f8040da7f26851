//! One file for each command.

mod inspect;

use crate::failure::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Describe a table: its rows, columns, units, missing values and ranges
    Inspect(inspect::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Inspect(args) => inspect::run(args),
        }
    }
}
