//! galsort's own chores. Run them with `cargo xtask`.

mod bench;
mod layers;
mod places;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Race galsort against its peers on this machine
    Bench(bench::Args),
    /// Check that each crate depends only on the layers above it
    Layers,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Layers => layers::check(),
    }
}
