//! Redrawing the two papers from their recipes in `datasets/`.

mod claims;
mod holwerda;
mod index;
mod runs;
mod simulated;
mod siudek;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use galsort::figures::{Record, RunFigure, write_table};
use galsort::plot::Format;
use rayon::prelude::*;

use self::claims::Claim;
use self::runs::{Runs, Survey};
use crate::{data, places};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only this paper
    #[arg(value_parser = PAPERS.map(|paper| paper.name))]
    paper: Option<String>,
    /// Only the figure of this number; the tables and the index stay as they are
    #[arg(conflicts_with = "check")]
    figure: Option<usize>,
    /// Compare the index's numbers with new ones, and change nothing in paper-figures
    #[arg(long)]
    check: bool,
}

/// A paper: the folder of its recipes, and what it states.
struct Paper {
    name: &'static str,
    title: &'static str,
    /// Figures of one name are set side by side, in this order.
    recipes: &'static [&'static str],
    findings: fn(&Runs) -> Result<Findings>,
}

/// A paper's tables, by name, and its statements beside ours.
struct Findings {
    tables: Vec<(&'static str, Vec<Record>)>,
    claims: Vec<Claim>,
}

const PAPERS: [Paper; 2] = [holwerda::PAPER, siudek::PAPER];

pub(crate) fn run(args: &Args) -> Result<()> {
    let (files, work) = (places::data(), places::root().join("datasets/runs"));
    let manifest = data::manifest()?;
    let missing = manifest.iter().filter(|entry| !files.join(&entry.path).exists()).count();
    // Data that was asked for, or is there in part, is never quietly replaced.
    let simulate =
        missing == manifest.len() && !args.check && std::env::var_os("GALSORT_DATA").is_none();
    ensure!(
        missing == 0 || simulate,
        "{missing} survey files are not in {}; run `cargo xtask data`",
        files.display()
    );
    let (survey, work, output) = if simulate {
        eprintln!(
            "no survey data, so the figures are SIMULATED; `cargo xtask data` fetches the real data"
        );
        let work = work.join("simulated");
        (
            Survey::Simulated(simulated::write(&work.join("survey"))?),
            work.clone(),
            work.join("paper-figures"),
        )
    } else {
        (Survey::Real(files), work, places::root().join("paper-figures"))
    };

    let mut changes = Vec::new();
    for paper in
        PAPERS.iter().filter(|paper| args.paper.as_deref().is_none_or(|name| name == paper.name))
    {
        let (runs, folder) =
            (Runs::of(paper, args.figure, &survey, &work)?, output.join(paper.name));
        if args.check {
            let found = (paper.findings)(&runs)?.claims;
            let committed: Vec<Claim> =
                serde_json::from_slice(&fs::read(folder.join(index::NUMBERS))?)?;
            changes.extend(claims::changes(&committed, &found));
            println!("{}: {} statements computed again", paper.name, found.len());
            continue;
        }
        let figures = runs.figures();
        fs::create_dir_all(&folder)?;
        figures.par_iter().try_for_each(|figure| write_figure(figure, &folder))?;
        if args.figure.is_none() {
            index::write(paper, &figures, &(paper.findings)(&runs)?, simulate, &folder)?;
        }
        println!("{}: {} figures in {}", paper.name, figures.len(), folder.display());
    }
    ensure!(
        changes.is_empty(),
        "{}\nIf these changes are right, run `cargo xtask reproduce`.",
        changes.join("\n")
    );
    Ok(())
}

fn write_figure(figure: &RunFigure, folder: &Path) -> Result<()> {
    let path = folder.join(&figure.name);
    fs::write(path.with_extension("png"), figure.figure.render(Format::Png)?)?;
    Ok(write_table(&figure.table, &path.with_extension("csv"))?)
}
