//! The galsort command line, as a library: it parses, calls `galsort`, and prints.
//!
//! ```
//! assert_eq!(galsort_cli::run(["galsort", "--version"]), 0);
//! assert_eq!(galsort_cli::run(["galsort", "inspect", "no-such-table.fits"]), 1);
//! assert_eq!(galsort_cli::run(["galsort", "no-such-command"]), 2);
//! ```

mod account;
mod astro;
mod class_args;
mod commands;
mod failure;
mod fit_args;
mod layout;
mod progress;
mod table_args;
mod terminal;

use std::ffi::OsString;
use std::panic;
use std::sync::Once;

use clap::Parser;

/// Unsupervised galaxy classification: a survey catalogue in, classes and evidence out
#[derive(Debug, Parser)]
#[command(name = "galsort", bin_name = "galsort", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// The number of threads, which has no effect on the results [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Run")]
    threads: Option<u16>,
}

impl Cli {
    fn run(self) -> failure::Result {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build()?;
        pool.install(|| self.command.run())
    }
}

/// Runs a command line, the program's name first. Returns 0 on success, 1 on a failed run, 2 on wrong usage
/// and 130 if it was interrupted.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !galsort::io::panic_is_handled() {
                usual(info);
            }
        }));
    });
    match Cli::try_parse_from(args) {
        Ok(cli) => cli.run().map_or_else(|failure| failure.report(), |()| 0),
        Err(usage) => {
            // If even this cannot be printed, the exit code is all that is left to give.
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}
