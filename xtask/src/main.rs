//! galsort's own chores. Run them with `cargo xtask`.

mod bench;
mod data;
mod layers;
mod places;
mod reproduce;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Race galsort against its peers on this machine
    Bench(bench::Args),
    /// Fetch the survey files that the papers' recipes read, and check their hashes
    Data,
    /// Redraw the papers' figures and tables, and set their numbers beside ours
    Reproduce(reproduce::Args),
    /// Check that each crate depends only on the layers above it
    Layers,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Data => data::run(),
        Task::Reproduce(args) => reproduce::run(&args),
        Task::Layers => layers::check(),
    }
}
