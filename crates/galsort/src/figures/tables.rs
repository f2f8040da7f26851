//! The tables behind the figures.

use std::path::Path;

use galsort_io::{Format, OutputDir};
use galsort_select::Distribution;
use serde_json::{Value, json};

use super::{FigureSpec, PanelSpec, Source};
use crate::Result;
use crate::astro::Columns;

/// A line of a figure's table: its values, by column.
pub type Record = serde_json::Map<String, Value>;

/// The fields of a JSON object, as a line of a table.
pub fn record(object: Value) -> Record {
    if let Value::Object(fields) = object { fields } else { Record::new() }
}

/// The fields of `about`, then those of a distribution.
pub(super) fn described(about: Value, distribution: &Distribution) -> Record {
    record(about).into_iter().chain(record(json!(distribution))).collect()
}

/// Writes records as CSV, to the seven digits or so that a figure can use.
pub fn write_table(table: &[Record], path: &Path) -> Result<()> {
    let mut columns = Columns::default();
    for name in table.iter().flat_map(Record::keys) {
        if columns.has(name) {
            continue;
        }
        let values = table.iter().map(|line| line.get(name).unwrap_or(&Value::Null));
        if values.clone().all(|value| value.is_u64() || value.is_null()) {
            columns.counts(name, values.map(|value| value.as_u64().map(|count| count as usize)));
        } else if values.clone().any(Value::is_string) {
            columns.texts(name, values.map(Value::as_str));
        } else {
            columns.numbers(
                name,
                None,
                values.map(|value| value.as_f64().map_or(f64::NAN, shortened)),
            );
        }
    }
    columns.write(path, Format::Csv)
}

/// The number with seven significant digits, so that it prints short.
fn shortened(value: f64) -> f64 {
    let power = 6.0 - value.abs().log10().floor();
    let scale = 10f64.powi(power as i32);
    if (0.0..=22.0).contains(&power) { (value * scale).round() / scale } else { value }
}

/// Stages `rows.csv` and `cells.csv`: the points and the map that several figures share.
pub(super) fn write_details(
    specs: &[FigureSpec],
    source: &Source<'_>,
    output: &mut OutputDir,
) -> Result<()> {
    let panels = specs.iter().flat_map(|spec| &spec.panels);
    let mut rows = Columns::default();
    let mut any = false;
    for panel in panels
        .clone()
        .filter(|panel| matches!(panel, PanelSpec::Scatter(_) | PanelSpec::Angles { .. }))
    {
        any = true;
        for value in panel.quantities() {
            if !rows.has(value.text()) {
                rows.numbers(
                    value.text(),
                    None,
                    source.quantity(value)?.values.iter().copied().map(shortened),
                );
            }
        }
        for name in panel.classes() {
            if !rows.has(&name) {
                let labelling = source.classes(&name)?;
                rows.texts(
                    &name,
                    labelling.partition.iter().map(|class| Some(&labelling.classes[class?])),
                );
            }
        }
    }
    if any {
        rows.write(&output.stage("figures/rows.csv")?, Format::Csv)?;
    }
    if panels
        .clone()
        .any(|panel| matches!(panel, PanelSpec::Planes { .. } | PanelSpec::Distances {}))
    {
        let (map, mut cells) = (super::map::trained(source)?.0, Columns::default());
        let places = (0..map.grid().cells()).map(|cell| map.grid().coordinates(cell));
        cells.counts("som_x", places.clone().map(|(x, _)| Some(x)));
        cells.counts("som_y", places.map(|(_, y)| Some(y)));
        cells.numbers("neighbour_distance", None, map.u_matrix().into_iter().map(shortened));
        for (j, feature) in source.sample.features.iter().enumerate() {
            let name = format!("cell {}", feature.name);
            if !cells.has(&name) {
                cells.numbers(
                    &name,
                    None,
                    super::map::plane(map, j, Some(source.scaling)).into_iter().map(shortened),
                );
            }
        }
        cells.write(&output.stage("figures/cells.csv")?, Format::Csv)?;
    }
    Ok(())
}
