//! `galsort inspect`.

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
    // The listing already shows the sentinels.
    terminal::notices(
        summary.notices.iter().filter(|notice| !matches!(notice, Notice::Sentinel { .. })),
    );
    Ok(())
}

fn describe(summary: &Summary) -> String {
    let heading =
        ["column", "type", "unit", "missing", "min", "max", "sentinels"].map(str::to_owned);
    let lines: Vec<Vec<String>> =
        std::iter::once(heading).chain(summary.columns.iter().map(cells)).map(Vec::from).collect();
    let listing = layout::columns(&lines, |column| (3..=5).contains(&column));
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
