//! The `galsort` program.

fn main() -> std::process::ExitCode {
    galsort_cli::run(std::env::args_os()).into()
}
