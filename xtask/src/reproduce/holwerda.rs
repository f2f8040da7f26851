//! What Holwerda et al. 2022 state, and what we find.

use anyhow::{Context, Result};
use galsort::figures::record;
use galsort::math::median;
use serde_json::json;

use super::claims::Claim;
use super::runs::Runs;
use super::{Findings, Paper};

pub(super) const PAPER: Paper = Paper {
    name: "holwerda2022",
    title: "Holwerda et al. 2022: a self-organising map of nearby GAMA galaxies",
    recipes: &["gama", "split", "galaxy-zoo", "small-map"],
    findings,
};

/// The paper's Table 1: training and test silhouettes for k = 2 to 6.
const SILHOUETTES: [[f64; 2]; 5] =
    [[0.395, 0.407], [0.260, 0.266], [0.231, 0.239], [0.238, 0.245], [0.230, 0.228]];
const ANY: f64 = f64::INFINITY;

fn findings(runs: &Runs) -> Result<Findings> {
    let (whole, split) = (&runs.get("gama")?.summary, &runs.get("split")?.summary);
    let mut claims = vec![Claim::number(
        "Galaxies (the public table is the one after Turner's cuts)",
        7556.0,
        whole.rows.counts.used as f64,
        0.0,
    )];
    let mut silhouettes = Vec::new();
    for (fit, [train, test]) in split.kmeans.iter().zip(SILHOUETTES) {
        let (k, ours) = (
            fit.k,
            [fit.silhouette, fit.holdout_silhouette].map(|value| value.unwrap_or(f64::NAN)),
        );
        claims.push(Claim::number(
            format!("Silhouette at k = {k}, training split (Table 1)"),
            train,
            ours[0],
            0.01,
        ));
        claims.push(Claim::number(
            format!("Silhouette at k = {k}, test split (Table 1)"),
            test,
            ours[1],
            0.02,
        ));
        silhouettes.push(record(json!({"k": k, "train": ours[0], "test": ours[1], "paper_train": train, "paper_test": test})));
    }
    let selected = whole.selected.kmeans.as_ref().context("k-means did not run")?;
    let (elbow, dbscan) = (selected.choices.elbow.map_or(f64::NAN, |k| k as f64), &selected.dbscan);
    claims.push(Claim::between(
        "The elbow's k (Fig. 4)",
        "between 2 and 5",
        elbow,
        [2.0, 5.0],
        0.0,
    ));
    claims.push(Claim::number("The best k, by the elbow (Sect. 3)", 3.0, elbow, 0.0));
    let (what, paper) = (
        "DBSCAN's silhouette, against the lowest in Table 1 (Sect. 3)",
        "lower than k-means', or negative",
    );
    claims.push(match dbscan.silhouette {
        Some(silhouette) => Claim::between(what, paper, silhouette, [-ANY, 0.23], 0.01),
        None => Claim::untestable(
            what,
            paper,
            "It finds one cluster, which has no silhouette. The paper gives no settings.",
        ),
    });
    let dbscan = json!({
        "radius": dbscan.radius, "min_rows": dbscan.min_rows, "rows": dbscan.rows, "clusters": dbscan.sizes.len(),
        "largest": dbscan.sizes.first(), "noise": dbscan.noise, "silhouette": dbscan.silhouette,
    });
    claims.extend(of_the_map(runs)?);
    Ok(Findings {
        tables: vec![("table1-silhouettes", silhouettes), ("text-dbscan", vec![record(dbscan)])],
        claims,
    })
}

fn of_the_map(runs: &Runs) -> Result<Vec<Claim>> {
    let fullest = runs.number("fig06", &[("map", "100 × 100")], "greatest")?;
    let mut claims = vec![Claim::number(
        "Galaxies in the fullest cell at 100 x 100 (Fig. 6)",
        9.0,
        fullest,
        2.0,
    )];
    let curve = &runs.get("gama")?.summary.som.as_ref().context("no map")?.curve;
    let [late, last] =
        [curve.len() * 9 / 10, curve.len() - 1].map(|epoch| curve[epoch].quantization_error);
    let what = "Relative fall of the quantisation error in the last tenth of training, by another rule (Fig. 7)";
    claims.push(Claim::between(what, "it stabilises", 1.0 - last / late, [-ANY, 0.05], 0.02));
    let of_k =
        |k: usize, column| runs.number("fig08", &[("classes", &format!("kmeans k={k}"))], column);
    for k in [2, 3, 5, 6] {
        let what = format!(
            "Cell purity at k = {k}: the chance that two galaxies of a cell share a cluster (Fig. 8)"
        );
        claims.push(Claim::between(
            what,
            "very few cells are split",
            of_k(k, "pair_purity")?,
            [0.9, ANY],
            0.01,
        ));
    }
    let excess = of_k(5, "mixed_cells")?.min(of_k(6, "mixed_cells")?)
        - of_k(2, "mixed_cells")?.max(of_k(3, "mixed_cells")?);
    let what = "Share of mixed cells at k = 5 or 6, less that at 2 or 3 (Fig. 8)";
    claims.push(Claim::between(what, "2 and 3 mix less", excess, [0.0, ANY], 0.01));
    let coherence = |line: &&galsort::figures::Record| {
        line["coherence"]
            .as_f64()
            .filter(|_| line["classes"] == "kmeans k=2" || line["classes"] == "kmeans k=3")
    };
    let least = runs.table("fig08").iter().filter_map(coherence).fold(f64::NAN, f64::min);
    let what = "Least share of a cluster in its largest patch, at k = 2 and 3 (Fig. 8)";
    claims.push(Claim::between(what, "mostly single areas", least, [0.8, ANY], 0.05));

    for (figure, cut, name) in [
        ("fig09", "schawinski", "by Schawinski's colours (Fig. 9)"),
        ("fig10", "narrow", "by our narrower colours (Fig. 10)"),
        ("fig11", "ssfr", "by sSFR (Fig. 11)"),
        ("fig12", "narrow", "by our narrower colours, at 30 x 30 (Fig. 12)"),
        ("fig12", "ssfr", "by sSFR, at 30 x 30 (Fig. 12)"),
    ] {
        let is_green = |line: &&galsort::figures::Record| {
            line["classes"] == cut
                && line["class"].as_str().is_some_and(|class| class.starts_with("green"))
        };
        let patches = runs
            .table(figure)
            .into_iter()
            .filter(is_green)
            .find_map(|line| line.get("patches_of_10_rows")?.as_f64());
        let what = format!("Separate green-valley patches of ten or more galaxies, {name}");
        claims.push(Claim::between(
            what,
            "several populations",
            patches.unwrap_or(f64::NAN),
            [2.0, ANY],
            3.0,
        ));
    }
    claims.push(Claim::untestable(
        "The valley of Bremer et al. 2018 (Figs. 9, 10)",
        "opens above 10^9 solar masses",
        "We could not find its lines.",
    ));

    let zoo = &runs.get("galaxy-zoo")?.sample;
    let votes =
        &zoo.quantities().find(|quantity| quantity.name == "p_el").context("no votes")?.values;
    let cells = zoo.map.as_ref().context("no map")?.canvas.paint(votes)?;
    let mut within: Vec<f64> =
        cells.iter().filter(|cell| cell.rows >= 5).map(|cell| cell.nmad).collect();
    let ratio = median(&mut within) / galsort::select::Distribution::of(votes.iter().copied()).nmad;
    let what = "Scatter of the elliptical vote within a cell, over that of all galaxies (Fig. 13, stand-in)";
    claims.push(Claim::between(what, "a reasonable separation", ratio, [-ANY, 0.7], 0.05));
    claims.push(Claim::untestable(
        "Bars and spiral arms (Sect. 5.3)",
        "hardly separate on the map",
        "Galaxy Zoo 1 has no such votes.",
    ));
    Ok(claims)
}
