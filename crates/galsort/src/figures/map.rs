//! Panels of the self-organising map.

use galsort_io::Expression;
use galsort_math::Scaling;
use galsort_plot::{Axis, Colour, ColourBar, Lattice, Layer, Panel, Ramp};
use galsort_select::Distribution;
use galsort_som::{Quality, SomModel};
use serde_json::json;

use super::colours::keys;
use super::tables::{described, record};
use super::{Sheet, Source, class_colours, problem};
use crate::{MapSample, Method, Result};

/// The map, its training rows in each cell, and the sample on it.
pub(super) fn trained<'a>(source: &Source<'a>) -> Result<(&'a SomModel, &'a [u64], &'a MapSample)> {
    let found = source.models.iter().find_map(|model| match (&model.method, &source.sample.map) {
        (Method::Som { map, hits }, Some(placed)) => Some((map, &hits[..], placed)),
        _ => None,
    });
    found.ok_or_else(|| problem("the run has no map"))
}

/// One feature of every cell, in its own units if the scaling is given.
pub(super) fn plane(map: &SomModel, feature: usize, scaling: Option<&Scaling>) -> Vec<f64> {
    let (offset, unit) =
        scaling.map_or((0.0, 1.0), |scaling| (scaling.offset[feature], scaling.unit[feature]));
    (0..map.grid().cells()).map(|cell| map.codebook().row(cell)[feature] * unit + offset).collect()
}

/// An empty panel for the map, whose shape the sheet takes on.
fn frame(map: &SomModel, side: f64, sheet: &mut Sheet) -> (Panel, Lattice) {
    let grid = map.grid();
    let hexagonal = grid.lattice() == galsort_som::Lattice::Hexagonal;
    let lattice = Lattice { width: grid.width(), height: grid.height(), hexagonal };
    let [width, height] = lattice.size();
    sheet.size = Some([width, height].map(|length| (side * length / width.max(height)).max(120.0)));
    let axis = |label, end: f64| Axis::whole(label).between(-0.5, end - 0.5);
    (Panel::new(axis("map x", width), axis("map y", grid.height() as f64)), lattice)
}

fn coloured(map: &SomModel, name: &str, values: &[f64], bar: ColourBar, sheet: &mut Sheet) {
    let (panel, lattice) = frame(map, 260.0, sheet);
    let colours = values.iter().map(|&value| bar.colour(value)).collect();
    let title = format!("{} × {}", lattice.width, lattice.height);
    let mut line = described(
        json!({"map": title, "quantity": name}),
        &Distribution::of(values.iter().copied()),
    );
    line.shift_remove("rows")
        .into_iter()
        .for_each(|cells| drop(line.insert("cells".to_owned(), cells)));
    line.insert("greatest".to_owned(), json!(values.iter().copied().fold(f64::NAN, f64::max)));
    sheet.table.push(line);
    sheet
        .panels
        .push(Panel { colour_bar: Some(bar), ..panel.with(Layer::Cells { lattice, colours }) });
}

pub(super) fn planes(
    features: &[Expression],
    scaled: bool,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let (map, all) = (trained(source)?.0, &source.recipe.features.values);
    let wanted = if features.is_empty() { &all[..] } else { features };
    for j in wanted.iter().filter_map(|value| all.iter().position(|feature| feature == value)) {
        let (feature, values) =
            (&source.sample.features[j], plane(map, j, (!scaled).then_some(source.scaling)));
        let label = if scaled { source.scaled_label(feature) } else { source.label(feature) };
        coloured(
            map,
            &feature.name,
            &values,
            ColourBar::spanning(label, &values, Ramp::Sequential),
            sheet,
        );
    }
    Ok(())
}

pub(super) fn paint(value: &Expression, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let ((map, _, placed), quantity) = (trained(source)?, source.quantity(value)?);
    let medians: Vec<f64> =
        source.sample.by_cell(placed, &quantity.values)?.iter().map(|cell| cell.median).collect();
    coloured(
        map,
        &quantity.name,
        &medians,
        ColourBar::spanning(source.label(quantity), &medians, Ramp::Sequential),
        sheet,
    );
    Ok(())
}

pub(super) fn hits(source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let (map, hits, _) = trained(source)?;
    let counts: Vec<f64> =
        hits.iter().map(|&hits| if hits > 0 { hits as f64 } else { f64::NAN }).collect();
    let range = [0.0, counts.iter().copied().fold(5.0, f64::max)];
    coloured(
        map,
        "rows in a cell",
        &counts,
        ColourBar { label: "rows in a cell".to_owned(), range, ramp: Ramp::Counts },
        sheet,
    );
    Ok(())
}

pub(super) fn distances(source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let (map, name) = (trained(source)?.0, "distance to neighbouring cells");
    let distances = map.u_matrix();
    coloured(map, name, &distances, ColourBar::spanning(name, &distances, Ramp::Sequential), sheet);
    Ok(())
}

pub(super) fn learning(source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let curve = &source.summary.som.as_ref().ok_or_else(|| problem("the run has no map"))?.curve;
    let mut panel = |name: &str, of: fn(&Quality) -> f64, colour| {
        let points =
            curve.iter().enumerate().map(|(epoch, quality)| [epoch as f64, of(quality)]).collect();
        sheet.panels.push(
            Panel::new(Axis::whole("epoch"), Axis::new(name)).with(Layer::line(points, colour)),
        );
    };
    panel("quantisation error", |quality| quality.quantization_error, Colour::BLUE);
    panel("topographic error", |quality| quality.topographic_error, Colour::RED);
    let line = |(epoch, quality)| {
        record(json!({"epoch": epoch})).into_iter().chain(record(json!(quality))).collect()
    };
    sheet.table.extend(curve.iter().enumerate().map(line));
    Ok(())
}

pub(super) fn pies(name: &str, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let ((map, _, placed), labelling) = (trained(source)?, source.classes(name)?);
    let (laid, classes) = (placed.canvas.label(&labelling.partition)?, labelling.classes.len());
    let mut counts = vec![0.0; laid.cells.len() * classes];
    for (cell, members) in laid.cells.iter().enumerate() {
        members.iter().for_each(|&(class, rows)| counts[cell * classes + class] = rows as f64);
    }
    let occupied = laid.cells.iter().filter(|members| !members.is_empty()).count();
    let mixed = laid.cells.iter().filter(|members| members.len() > 1).count();
    for (class, rows) in labelling.partition.sizes().into_iter().enumerate() {
        let patches = &laid.patches[class];
        sheet.table.push(record(json!({
            "classes": name, "class": labelling.classes[class], "rows": rows, "patches": patches.len(),
            "patches_of_10_rows": patches.iter().filter(|patch| patch.rows >= 10).count(),
            "coherence": laid.coherence[class], "purity": laid.purity, "pair_purity": laid.pair_purity,
            "mixed_cells": mixed as f64 / occupied as f64,
        })));
    }
    let (panel, lattice) = frame(map, 400.0, sheet);
    let panel = panel.titled(source.classes_label(name)).with(Layer::Pies {
        lattice,
        counts,
        colours: class_colours(&labelling.classes),
    });
    sheet.panels.push(Panel { legend: keys(&labelling), ..panel });
    Ok(())
}
