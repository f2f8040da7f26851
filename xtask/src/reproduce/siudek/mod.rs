//! What Siudek et al. 2018 state, and what we find.

use std::ops::Range;

use anyhow::{Context, Result};
use galsort::figures::{Record, record};
use galsort::select::{Contingency, Criterion, Distribution, Partition};
use galsort::summary::Comparison;
use galsort::{Outcome, Secure};
use serde_json::json;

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
const IS_AGN: &str = "col6 > 10";
const COLOURS: [(&str, &str); 3] =
    [("NUV-r", "M_NUV - M_r"), ("r-K", "M_r - M_Ks"), ("U-V", "M_Ujohnson - M_V")];
/// The paper's Table 1: those colours in classes 1 to 3.
const RED_COLOURS: [[f64; 3]; 3] = [[5.43, 5.04, 4.46], [0.95, 0.99, 0.98], [1.99, 1.98, 1.91]];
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

/// A quantity in each class, among the members that pass a cut.
fn by_class(run: &Outcome, name: &str, cut: Secure) -> Result<Vec<Distribution>> {
    let values = &run
        .sample
        .quantities()
        .find(|quantity| quantity.name == name)
        .context("no such quantity")?
        .values;
    let labels = run
        .sample
        .memberships
        .iter()
        .map(|member| if cut.holds(member) { member.class } else { Partition::NONE });
    let classes = run.summary.selected.fem.as_ref().context("Fisher-EM did not run")?.k;
    Ok(Distribution::by_class(&Partition::new(labels.collect(), classes)?, values)?)
}

/// The class with the largest share of broad-line AGN.
fn agn_class(run: &Outcome) -> Result<usize> {
    let shares = by_class(run, IS_AGN, Secure::default())?;
    (0..shares.len())
        .max_by(|&a, &b| shares[a].mean.max(0.0).total_cmp(&shares[b].mean.max(0.0)))
        .context("no classes")
}

fn of_the_classes(run: &Outcome, tables: &mut Tables) -> Result<Vec<Claim>> {
    let (secure, strict) = (Secure::default(), Secure { first: 0.8, ..Secure::default() });
    let (flags, agn) = (by_class(run, IS_AGN, secure)?, agn_class(run)?);
    let total = flags.iter().map(|class| class.rows).sum::<usize>() as f64;
    let start = |(class, flags): (usize, &Distribution)| {
        record(
            json!({"class": class + 1, "N": flags.rows, "share": flags.rows as f64 / total, "AGN share": flags.mean}),
        )
    };
    let mut properties: Vec<Record> = flags.iter().enumerate().map(start).collect();
    for (label, name) in [("z", "redshift")]
        .into_iter()
        .chain(COLOURS)
        .chain([("log M", "logmstar"), ("log sSFR", "logssfr")])
    {
        for (line, found) in properties.iter_mut().zip(by_class(run, name, secure)?) {
            line.insert(label.to_owned(), json!(found.median));
            line.insert(format!("{label} lower quartile"), json!(found.lower_quartile));
            line.insert(format!("{label} upper quartile"), json!(found.upper_quartile));
        }
    }
    tables.push(("table1-classes", properties));

    let redshift = by_class(run, "redshift", secure)?[agn].median;
    let mut claims = vec![
        Claim::number(
            "Share of broad-line AGN in the AGN class (Table 1)",
            0.954,
            flags[agn].mean,
            0.1,
        ),
        Claim::number("Median redshift of the AGN class (Table 1)", 2.24, redshift, 0.3),
        Claim::number("Rank of the AGN class in NUV-r (Table 1)", 12.0, agn as f64 + 1.0, 0.0),
    ];
    let mut largest_shift: f64 = 0.0;
    for ((label, name), stated) in COLOURS.into_iter().zip(RED_COLOURS) {
        let (usual, purest) = (by_class(run, name, secure)?, by_class(run, name, strict)?);
        for (class, stated) in stated.into_iter().enumerate() {
            claims.push(Claim::number(
                format!("{label} of class {} (Table 1)", class + 1),
                stated,
                usual[class].median,
                0.2,
            ));
        }
        let shifts = usual
            .iter()
            .zip(purest)
            .map(|(usual, purest)| (purest.median - usual.median).abs() / usual.nmad);
        largest_shift = shifts.fold(largest_shift, f64::max);
    }
    let red_share =
        flags[GROUPS[0].1.clone()].iter().map(|class| class.rows).sum::<usize>() as f64 / total;
    claims.push(Claim::number("Share of classes 1 to 3 (Table 1)", 0.212, red_share, 0.05));

    let kept = |cut: Secure| cut.share(&run.sample.memberships);
    let cuts = [Secure { second: 1.0, ..secure }, secure, strict];
    let line = |cut: Secure| {
        record(json!({"best over": cut.first, "runner-up under": cut.second, "kept": kept(cut)}))
    };
    tables.push(("text-membership-cuts", cuts.map(line).to_vec()));
    claims.extend([
        Claim::number("Share with a probability over 50% (Appendix B)", 0.94, kept(cuts[0]), 0.03),
        Claim::number("Share kept by the 50%/45% cut (Appendix B)", 0.92, kept(secure), 0.03),
        Claim::between(
            "Largest shift of a class's colour under an 80% cut, in NMAD (Appendix B)",
            "0.3 at most",
            largest_shift,
            [-ANY, 0.3],
            0.05,
        ),
        Claim::untestable(
            "D4000n, [OII] and Sérsic n of the classes (Table 1)",
            "see the paper",
            "W4's table has none; Figs. 5 and 10 use other galaxies.",
        ),
    ]);
    Ok(claims)
}

/// The share of the rows of `classes` that fall in each class of the second partition.
fn shares(table: &Contingency, classes: Range<usize>) -> Vec<f64> {
    let total = table.first[classes.clone()].iter().sum::<u64>() as f64;
    (0..table.second.len())
        .map(|j| table.counts[classes.clone()].iter().map(|row| row[j]).sum::<u64>() as f64 / total)
        .collect()
}

fn of_other_fits(run: &Outcome, tables: &mut Tables) -> Result<Vec<Claim>> {
    let against = |second: &str| {
        let is_it = |pair: &&Comparison| pair.first == "fem_class" && pair.second == second;
        run.summary
            .comparisons
            .iter()
            .find(is_it)
            .map(|pair| &pair.agreement)
            .with_context(|| format!("no {second}"))
    };
    let (two, three) = (&against("fem k=2")?.table, &against("fem k=3")?.table);
    let (in_two, in_three) = (
        GROUPS.map(|(_, group)| shares(two, group)),
        GROUPS.map(|(_, group)| shares(three, group)),
    );
    let line = |i: usize| {
        let (two, three) = (&in_two[i], &in_three[i]);
        record(json!({
            "group": GROUPS[i].0, "redder of 2": two[0], "bluer of 2": two[1],
            "reddest of 3": three[0], "middle of 3": three[1], "bluest of 3": three[2],
        }))
    };
    tables.push(("text-fewer-classes", (0..3).map(line).collect()));
    let stated = [
        ("Classes 1-3 in the redder of two", 1.0, in_two[0][0]),
        ("Classes 4-6 in the redder of two", 0.97, in_two[1][0]),
        ("Classes 7-11 in the bluer of two", 0.97, in_two[2][1]),
        ("Classes 1-3 in the reddest of three", 0.99, in_three[0][0]),
        ("Classes 4-6 in the reddest of three", 0.43, in_three[1][0]),
        ("Classes 7-11 in the bluest of three", 0.67, in_three[2][2]),
    ];
    let mut claims = stated
        .map(|(what, paper, ours)| Claim::number(format!("{what} (Sect. 4)"), paper, ours, 0.1))
        .to_vec();

    let (no_redshift, no_uv) =
        (against("fem without redshift")?, against("fem without M_FUV, M_NUV")?);
    let best_jaccard = |table: &Contingency, class| {
        (0..table.second.len()).map(|j| table.jaccard(class, j)).fold(0.0, f64::max)
    };
    let line = |class: usize| {
        let [a, b] = [no_redshift, no_uv].map(|refit| best_jaccard(&refit.table, class));
        record(
            json!({"class": class + 1, "Jaccard without redshift": a, "Jaccard without FUV and NUV": b}),
        )
    };
    tables.push(("text-refits", (0..no_uv.table.first.len()).map(line).collect()));
    let merged = shares(&no_uv.table, GROUPS[0].1.clone()).into_iter().fold(0.0, f64::max);
    let others = (3..no_uv.table.first.len()).map(|class| best_jaccard(&no_uv.table, class));
    claims.extend([
        Claim::between(
            "Share that keeps its class without redshift (Sect. 2.2)",
            "practically the same",
            no_redshift.matched,
            [0.8, ANY],
            0.05,
        ),
        Claim::number(
            "Jaccard index of the AGN class without redshift (Sect. 4)",
            0.8,
            best_jaccard(&no_redshift.table, agn_class(run)?),
            0.15,
        ),
        Claim::between(
            "Share of classes 1-3 in one class without FUV and NUV, at K = 12 (Sect. 2.2)",
            "one large red class",
            merged,
            [0.8, ANY],
            0.05,
        ),
        Claim::between(
            "Median Jaccard index of the other classes without FUV and NUV (Sect. 2.2)",
            "unchanged",
            Distribution::of(others).median,
            [0.75, ANY],
            0.05,
        ),
    ]);
    Ok(claims)
}

fn of_the_spectra(runs: &Runs) -> Result<Vec<Claim>> {
    let best = |figure| {
        runs.table(figure)
            .into_iter()
            .filter(|line| line["rank"] == 1)
            .filter_map(|line| line["template"].as_str())
    };
    let red = |(class, name)| {
        Claim::named(
            format!("Best Kennicutt template of class {class} (Fig. 16, stand-in)"),
            "NGC 3368",
            name,
        )
    };
    let mut claims: Vec<Claim> = (1..).zip(best("fig16")).map(red).collect();
    let ours = format!(
        "The stand-in's classes are not the paper's. Its bluer three match {}.",
        best("fig17").collect::<Vec<_>>().join(", ")
    );
    claims.push(Claim::untestable(
        "Best templates of classes 4 to 11 (Figs. 16, 17)",
        "NGC 3227, NGC 3077, NGC 4775, UGC 6697, Mrk 35",
        ours,
    ));
    let d4000 = |class| runs.number("fig05", &[("class", class), ("quantity", "D4000")], "median");
    claims.push(Claim::between(
        "D4000n of the reddest class (Fig. 5, stand-in)",
        "passive, over 1.5",
        d4000("1")?,
        [1.5, ANY],
        0.05,
    ));
    claims.push(Claim::between(
        "D4000n of the bluest class (Fig. 5, stand-in)",
        "active, under 1.5",
        d4000("11")?,
        [-ANY, 1.5],
        0.05,
    ));
    let phi = |class| runs.number("fig15", &[("class", class), ("quantity", "phi")], "median");
    claims.push(Claim::between(
        "Median φ of the reddest class (Fig. 15, stand-in)",
        "negative",
        phi("1")?,
        [-ANY, 0.0],
        0.02,
    ));
    Ok(claims)
}
