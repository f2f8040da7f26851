//! `galsort inspect`.

use std::collections::HashMap;

use galsort::io::{ColumnSummary, Kind, Notice, Summary};
use galsort::{Input, Model};

use crate::failure::{Failure, Result};
use crate::table_args::SourceArgs;
use crate::{account, layout, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result {
    let input = args.source.into_input()?;
    if let Some(path) = input.tables.iter().find(|path| Model::is_file(path)) {
        if input != (Input { tables: vec![path.clone()], ..Input::default() }) {
            return Err(Failure::Usage(
                "a model is inspected alone, without the options for tables".to_owned(),
            ));
        }
        let model = Model::open(path)?;
        return terminal::print(if args.json {
            format!("{:#}", model.to_json())
        } else {
            account::of_model(&model)
        });
    }
    let summary = input.open()?.inspect(&input.nulls)?;
    if args.json {
        return terminal::print(format_args!("{:#}", serde_json::json!(summary)));
    }
    terminal::print(describe(&summary))?;
    // The listing already shows the sentinels and the zeros.
    let is_listed =
        |notice: &&Notice| matches!(notice, Notice::Sentinel { .. } | Notice::ZeroSpike { .. });
    terminal::notices(summary.notices.iter().filter(|notice| !is_listed(notice)));
    terminal::notices((!zeros(&summary).is_empty()).then_some(
        "the zeros above are many for measurements, and are kept; if they mean missing, add --null COLUMN=0",
    ));
    Ok(())
}

/// The columns of measurements that have suspiciously many exact zeros, and how many.
fn zeros(summary: &Summary) -> HashMap<&str, u64> {
    let spikes = summary.notices.iter().filter_map(|notice| match notice {
        Notice::ZeroSpike { column, rows } => Some((column.as_str(), *rows)),
        _ => None,
    });
    spikes.collect()
}

fn describe(summary: &Summary) -> String {
    let heading = ["column", "type", "unit", "missing", "min", "max", "sentinels"];
    let zeros = zeros(summary);
    let heading = heading.into_iter().chain((!zeros.is_empty()).then_some("zeros"));
    let mut lines = vec![heading.map(str::to_owned).collect::<Vec<_>>()];
    for column in &summary.columns {
        let count = zeros.get(column.name.as_str()).map_or(String::new(), u64::to_string);
        lines.push(cells(column).into_iter().chain((!zeros.is_empty()).then_some(count)).collect());
    }
    let listing = layout::columns(&lines, |column| matches!(column, 3..=5 | 7));
    format!("{} rows, {} columns\n\n{listing}", summary.rows, summary.columns.len())
}

fn cells(column: &ColumnSummary) -> [String; 7] {
    let extreme =
        |value: Option<f64>| value.map_or(String::new(), |value| short(value, column.kind));
    [
        column.name.clone(),
        column.kind.name().to_owned(),
        column.unit.clone().unwrap_or_default(),
        column.nulls.to_string(),
        extreme(column.min),
        extreme(column.max),
        column
            .sentinels
            .iter()
            .map(|&value| short(value, column.kind))
            .collect::<Vec<_>>()
            .join(", "),
    ]
}

/// An integer in full while `f64` holds it exactly; anything else to six significant figures.
fn short(value: f64, kind: Kind) -> String {
    if matches!(kind, Kind::Integer | Kind::Unsigned) && value.abs() < 9e15 {
        return value.to_string();
    }
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
