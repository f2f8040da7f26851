//! The paper's claims about fits with fewer classes, or fewer features.

use std::ops::Range;

use anyhow::{Context, Result};
use galsort::Outcome;
use galsort::figures::record;
use galsort::select::{Contingency, Distribution};
use galsort::summary::Comparison;
use serde_json::json;

use super::classes::agn_class;
use super::{ANY, Claim, GROUPS, Tables};

/// The share of the rows of `classes` that fall in each class of the second partition.
fn shares(table: &Contingency, classes: Range<usize>) -> Vec<f64> {
    let total = table.first[classes.clone()].iter().sum::<u64>() as f64;
    (0..table.second.len())
        .map(|j| table.counts[classes.clone()].iter().map(|row| row[j]).sum::<u64>() as f64 / total)
        .collect()
}

pub(super) fn of_other_fits(run: &Outcome, tables: &mut Tables) -> Result<Vec<Claim>> {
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
