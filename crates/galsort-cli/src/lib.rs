//! The galsort command line, as a library: it parses, calls `galsort`, and prints.
//!
//! ```
//! assert_eq!(galsort_cli::run(["galsort", "--version"]), 0);
//! assert_eq!(galsort_cli::run(["galsort", "inspect", "no-such-table.fits"]), 1);
//! assert_eq!(galsort_cli::run(["galsort", "no-such-command"]), 2);
//! ```

mod commands;
mod failure;
mod table_args;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

/// Unsupervised galaxy classification: a survey catalogue in, classes and evidence out
#[derive(Debug, Parser)]
#[command(name = "galsort", bin_name = "galsort", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs a command line, the program's name first. Returns 0 on success, 1 on a failed run and 2 on wrong usage.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Cli::try_parse_from(args) {
        Ok(cli) => cli.command.run().map_or_else(|failure| failure.report(), |()| 0),
        Err(usage) => {
            // If even this cannot be printed, the exit code is all that is left to give.
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}
