//! A paper's page: its statements beside ours, its tables and its figures.

use std::fs;
use std::path::Path;

use anyhow::Result;
use galsort::figures::{Record, RunFigure, write_table};
use serde_json::Value;

use super::claims::{Claim, Verdict, short};
use super::{Findings, Paper};

/// The statements again, for `--check`.
pub(super) const NUMBERS: &str = "index.json";

pub(super) fn write(
    paper: &Paper,
    figures: &[RunFigure],
    findings: &Findings,
    simulated: bool,
    folder: &Path,
) -> Result<()> {
    let Findings { tables, claims } = findings;
    let mut page = format!("# {}\n\n", paper.title);
    page += if simulated {
        "**SIMULATED.** These galaxies are invented, so nothing here tests the paper.\n\n"
    } else {
        "`cargo xtask reproduce` writes this page. [How to read it](../README.md).\n\n"
    };
    let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    page += &format!(
        "## Statements\n\n{} agree, {} differ, and {} cannot be tested on this data.\n\n",
        count(Verdict::Agrees),
        count(Verdict::Differs),
        count(Verdict::Untestable)
    );
    page += "| Statement | Paper | Ours | Agreement means | Verdict |\n|---|---|---|---|---|\n";
    for Claim { what, paper, ours, test, verdict, .. } in claims {
        let verdict = match verdict {
            Verdict::Agrees => "agrees",
            Verdict::Differs => "**differs**",
            Verdict::Untestable => "cannot be tested",
        };
        page += &format!("| {what} | {paper} | {ours} | {test} | {verdict} |\n");
    }
    page += "\n## Tables\n";
    for (name, table) in tables {
        write_table(table, &folder.join(format!("{name}.csv")))?;
        page += &format!("\n[{name}.csv]({name}.csv)\n\n{}", markdown(table));
    }
    page += "\n## Figures\n";
    for RunFigure { name, title, caption, figure, .. } in figures {
        let number = name[3..5].trim_start_matches('0');
        page += &format!(
            "\n### Fig. {number}. {title}\n\n![{title}]({name}.png)\n\n{}. {caption} [Table]({name}.csv).\n",
            figure.stamp
        );
    }
    fs::write(folder.join("README.md"), page)?;
    Ok(fs::write(folder.join(NUMBERS), serde_json::to_string_pretty(claims)? + "\n")?)
}

/// The table without its quartiles, which would not fit the page.
fn markdown(table: &[Record]) -> String {
    let names: Vec<_> = table
        .iter()
        .take(1)
        .flat_map(Record::keys)
        .filter(|name| !name.ends_with("quartile"))
        .collect();
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |value: &Value| match value {
        Value::String(text) => text.clone(),
        other => other.as_f64().map(|number| short(number).to_string()).unwrap_or_default(),
    };
    let body =
        table.iter().map(|record| line(names.iter().map(|name| cell(&record[*name])).collect()));
    let head =
        [names.iter().map(|name| name.to_string()).collect(), vec!["---".to_owned(); names.len()]];
    head.into_iter().map(line).chain(body).collect()
}
