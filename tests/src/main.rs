//! The `galsort` program, built for the tests beside it.

fn main() -> std::process::ExitCode {
    galsort_cli::run(std::env::args_os()).into()
}
