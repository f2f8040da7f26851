//! What Siudek et al. 2018 state, and what we find.

mod classes;
mod other_fits;
mod spectra;

use std::ops::Range;

use anyhow::{Context, Result};
use galsort::figures::Record;
use galsort::select::Criterion;

use self::classes::of_the_classes;
use self::other_fits::of_other_fits;
use self::spectra::of_the_spectra;
use super::claims::Claim;
use super::runs::Runs;
use super::{Findings, Paper};

pub(super) const PAPER: Paper = Paper {
    name: "siudek2018",
    title: "Siudek et al. 2018: Fisher-EM classes of VIPERS galaxies",
    recipes: &["vipers", "models", "nsa", "spectra"],
    findings,
};

const ANY: f64 = f64::INFINITY;
/// The paper's groups, from 0. Ours are taken by the same ranks in NUV-r.
const GROUPS: [(&str, Range<usize>); 3] = [("red", 0..3), ("green", 3..6), ("blue", 6..11)];

type Tables = Vec<(&'static str, Vec<Record>)>;

fn findings(runs: &Runs) -> Result<Findings> {
    let vipers = runs.get("vipers")?;
    let rows = format!(
        "{} in field W4, whose magnitudes we derive again",
        vipers.summary.rows.counts.used
    );
    let (mut claims, mut tables) =
        (vec![Claim::untestable("Galaxies", "52114", rows)], Tables::new());
    claims.extend(of_the_choice(runs)?);
    claims.extend(of_the_classes(vipers, &mut tables)?);
    claims.extend(of_other_fits(vipers, &mut tables)?);
    claims.extend(of_the_spectra(runs)?);
    Ok(Findings { tables, claims })
}

fn of_the_choice(runs: &Runs) -> Result<Vec<Claim>> {
    let choice = |recipe, criterion| {
        let choices = &runs
            .get(recipe)?
            .summary
            .selected
            .fem
            .as_ref()
            .context("Fisher-EM did not run")?
            .choices;
        choices
            .iter()
            .find(|choice| choice.criterion == criterion)
            .copied()
            .context("no such criterion")
    };
    let mut claims = Vec::new();
    for (name, criterion, k) in [("BIC", Criterion::Bic, 12.0), ("ICL", Criterion::Icl, 9.0)] {
        let (best, within) = (choice("models", criterion)?, choice("vipers", criterion)?);
        claims.push(Claim::named(
            format!("The best model by {name} (Fig. 11)"),
            "DBk",
            &best.model.to_string(),
        ));
        claims.push(Claim::number(
            format!("DBk's best K by {name}, among 2 to 13 (Fig. 11)"),
            k,
            within.k as f64,
            0.0,
        ));
    }
    Ok(claims)
}
