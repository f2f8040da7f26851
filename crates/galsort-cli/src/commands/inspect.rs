//! `galsort inspect`.

use galsort::io::{ColumnSummary, Kind, Notice, Summary};

use crate::failure::Result;
use crate::table_args::SourceArgs;
use crate::terminal;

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
    let summary = input.open()?.inspect(&input.nulls)?;
    if args.json {
        return terminal::print(format_args!("{:#}", serde_json::json!(summary)));
    }
    terminal::print(describe(&summary))?;
    // The listing already shows the sentinels.
    terminal::notices(
        summary.notices.iter().filter(|notice| !matches!(notice, Notice::Sentinel { .. })),
    );
    Ok(())
}

fn describe(summary: &Summary) -> String {
    let heading =
        ["column", "type", "unit", "missing", "min", "max", "sentinels"].map(str::to_owned);
    let lines: Vec<[String; 7]> =
        std::iter::once(heading).chain(summary.columns.iter().map(cells)).collect();
    let widths: [usize; 7] = std::array::from_fn(|i| {
        lines.iter().map(|line| line[i].chars().count()).max().unwrap_or(0).min(60)
    });
    let mut text = format!("{} rows, {} columns\n", summary.rows, summary.columns.len());
    for line in &lines {
        let padded = line.iter().zip(widths).enumerate().map(|(i, (cell, width))| match i {
            3..=5 => format!("{cell:>width$}  "),
            _ => format!("{cell:<width$}  "),
        });
        text += "\n";
        text += padded.collect::<String>().trim_end();
    }
    text
}

fn cells(column: &ColumnSummary) -> [String; 7] {
    let extreme =
        |value: Option<f64>| value.map_or(String::new(), |value| short(value, column.kind));
    [
        terminal::plain(&column.name),
        column.kind.name().to_owned(),
        terminal::plain(column.unit.as_deref().unwrap_or_default()),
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
