//! The paper's claims about spectra, tested on stand-in galaxies.

use anyhow::Result;

use super::{ANY, Claim, Runs};

pub(super) fn of_the_spectra(runs: &Runs) -> Result<Vec<Claim>> {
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
