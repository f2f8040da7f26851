//! The paper's claims about its twelve classes.

use anyhow::{Context, Result};
use galsort::figures::{Record, record};
use galsort::select::{Distribution, Partition};
use galsort::{Outcome, Secure};
use serde_json::json;

use super::{ANY, Claim, GROUPS, Tables};

const IS_AGN: &str = "col6 > 10";
const COLOURS: [(&str, &str); 3] =
    [("NUV-r", "M_NUV - M_r"), ("r-K", "M_r - M_Ks"), ("U-V", "M_Ujohnson - M_V")];
/// The paper's Table 1: those colours in classes 1 to 3.
const RED_COLOURS: [[f64; 3]; 3] = [[5.43, 5.04, 4.46], [0.95, 0.99, 0.98], [1.99, 1.98, 1.91]];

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
pub(super) fn agn_class(run: &Outcome) -> Result<usize> {
    let shares = by_class(run, IS_AGN, Secure::default())?;
    (0..shares.len())
        .max_by(|&a, &b| shares[a].mean.max(0.0).total_cmp(&shares[b].mean.max(0.0)))
        .context("no classes")
}

pub(super) fn of_the_classes(run: &Outcome, tables: &mut Tables) -> Result<Vec<Claim>> {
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
