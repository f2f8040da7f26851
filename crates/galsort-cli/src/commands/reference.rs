//! `galsort completions` and `galsort man`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::{Failure, Result};
use crate::{Cli, terminal};

pub(crate) fn completions(shell: Shell) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "galsort", &mut script);
    terminal::print(String::from_utf8_lossy(&script))
}

pub(crate) fn man() -> Result {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(Failure::Stdout)?;
    terminal::print(String::from_utf8_lossy(&page))
}
