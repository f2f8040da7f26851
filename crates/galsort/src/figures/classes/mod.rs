//! Panels of classes among the quantities.

use galsort_io::Expression;
use galsort_plot::{Axis, Colour, Dash, Key, Layer, Panel, Spread, Ticks, verbatim};
use galsort_select::{Distribution, Partition};
use serde_json::json;

use super::source::keys;
use super::tables::described;
use super::{Medians, Members, Profile, Scatter, Sheet, Source, class_colours, problem};
use crate::{Labelling, Quantity, Result};

pub(super) fn scatter(spec: &Scatter, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let axis = |value: &Expression| -> Result<(Axis, Quantity)> {
        let mut quantity = source.quantity(value)?.clone();
        let feature = source.recipe.features.values.iter().position(|feature| feature == value);
        let Some(j) = feature.filter(|_| spec.scaled) else {
            return Ok((Axis::new(source.label(&quantity)), quantity));
        };
        let (offset, unit) = (source.scaling.offset[j], source.scaling.unit[j]);
        quantity.values.iter_mut().for_each(|value| *value = (*value - offset) / unit);
        Ok((Axis::new(source.scaled_label(&quantity)), quantity))
    };
    let labelling = source.classes(spec.classes.as_deref().unwrap_or("kmeans k=1"))?;
    let palette = class_colours(&labelling.classes);
    let colours: Vec<_> = labelling
        .partition
        .iter()
        .map(|class| class.map_or(Colour::GREY, |c| palette[c]))
        .collect();
    let (x_axis, x) = axis(&spec.x)?;
    let across = spreads(&labelling, &x, "", source, sheet)?;
    for y in &spec.y {
        let (y_axis, y) = axis(y)?;
        let up = spreads(&labelling, &y, "", source, sheet)?;
        let mut panel = Panel::new(x_axis.clone(), y_axis);
        let (x_values, y_values) = (x.values.clone(), y.values.clone());
        if spec.classes.is_some() {
            panel.layers.push(Layer::Cloud { x: x_values, y: y_values, colours: colours.clone() });
            let centres = |spreads: &[Spread]| {
                spreads.iter().map(|s| Spread::exactly(s.quartiles[1])).collect::<Vec<_>>()
            };
            let numbered = groups(&labelling, &centres(&across), &centres(&up));
            panel.layers.extend(
                numbered.filter(
                    |group| matches!(group, Layer::Group { label, .. } if !label.is_empty()),
                ),
            );
            keys(&labelling).into_iter().for_each(|key| sheet.key(key));
        } else {
            panel.layers.push(Layer::Density { x: x_values, y: y_values });
        }
        draw_cuts(&spec.cuts, [&x, &y], &labelling.partition, source, &mut panel)?;
        sheet.panels.push(panel);
    }
    Ok(())
}

pub(super) fn medians(spec: &Medians, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let (x, y) = (source.quantity(&spec.x)?, source.quantity(&spec.y)?);
    for name in spec.members.at(spec.k.as_ref()) {
        let all = source.members(&name, &spec.members)?;
        let heading = spec.k.as_ref().map(|_| source.classes_label(&name));
        for (bin, labelling) in binned(all, spec, source)? {
            let axis = |quantity, range| Axis { range, ..Axis::new(source.label(quantity)) };
            let title = heading.iter().chain(&bin).cloned().collect::<Vec<_>>().join(", ");
            let mut panel = Panel::new(axis(x, spec.x_range), axis(y, spec.y_range)).titled(title);
            let bin = bin.unwrap_or_default();
            let (across, up) = (
                spreads(&labelling, x, &bin, source, sheet)?,
                spreads(&labelling, y, &bin, source, sheet)?,
            );
            draw_cuts(&spec.cuts, [x, y], &labelling.partition, source, &mut panel)?;
            panel.layers.extend(groups(&labelling, &across, &up));

            let placed =
                keeping(&labelling.partition, |row| (x.values[row] + y.values[row]).is_finite())?;
            let sizes = placed.sizes().into_iter().zip(source.sample.shares(&placed));
            for (key, (rows, share)) in keys(&labelling).into_iter().zip(sizes) {
                if rows > 0 && spec.shares {
                    let label = format!("{}: {rows} ({:.0}%)", key.label, 100.0 * share);
                    panel.legend.push(Key { label, ..key });
                } else if rows > 0 && spec.k.is_none() {
                    sheet.key(key);
                }
            }
            sheet.panels.push(panel);
        }
    }
    Ok(())
}

/// The classes within each bin, with its name.
fn binned(
    all: Labelling,
    spec: &Medians,
    source: &Source<'_>,
) -> Result<Vec<(Option<String>, Labelling)>> {
    let Some(bins) = &spec.bins else { return Ok(vec![(None, all)]) };
    let quantity = source.quantity(&bins.value)?;
    let within = |edges: &[f64]| {
        // In single precision, so that a file's 0.7 falls in the bin that starts at 0.7.
        let bin = edges[0] as f32..edges[1] as f32;
        let partition =
            keeping(&all.partition, |row| bin.contains(&(quantity.values[row] as f32)))?;
        let name = format!("{} ≤ {} < {}", edges[0], source.label(quantity), edges[1]);
        Ok((Some(name), Labelling { partition, ..all.clone() }))
    };
    bins.edges.windows(2).map(within).collect()
}

fn keeping(partition: &Partition, keep: impl Fn(usize) -> bool) -> Result<Partition> {
    let labels = partition
        .labels()
        .iter()
        .enumerate()
        .map(|(row, &label)| if keep(row) { label } else { Partition::NONE });
    Ok(Partition::new(labels.collect(), partition.classes())?)
}

pub(super) fn profile(spec: &Profile, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let labelling = source.members(&spec.members.of, &spec.members)?;
    let sizes = labelling.partition.sizes();
    let shown: Vec<usize> = (0..sizes.len()).filter(|&class| sizes[class] > 0).collect();
    let names =
        shown.iter().map(|&class| (class as f64 + 1.0, verbatim(&labelling.classes[class])));
    let is_numbered = labelling.name.ends_with("_class");
    let ticks =
        if is_numbered && sizes.len() > 15 { Ticks::Whole } else { Ticks::Named(names.collect()) };
    let ends = shown
        .first()
        .zip(shown.last())
        .map(|(&first, &last)| [first as f64 + 0.4, last as f64 + 1.6]);
    let x = Axis { ticks, range: ends, label: source.classes_label(&labelling.name) };
    let colours = class_colours(&labelling.classes);
    for y in &spec.y {
        let y = source.quantity(y)?;
        let mut panel = Panel::new(x.clone(), Axis::new(source.label(y)));
        if is_numbered {
            group_bands(&labelling, y, source, &mut panel, sheet)?;
        }
        for (label, &at) in &spec.lines {
            panel.layers.push(Layer::Rule {
                vertical: false,
                at,
                label: label.clone(),
                dash: Dash::Dashed,
            });
            // An empty label draws nothing, but keeps the level within the axis.
            panel.layers.push(Layer::Label {
                at: [f64::NAN, at],
                text: String::new(),
                colour: Colour::INK,
            });
        }
        let up = spreads(&labelling, y, "", source, sheet)?;
        panel.layers.extend(shown.iter().map(|&class| Layer::Group {
            x: Spread::exactly(class as f64 + 1.0),
            y: Spread { radius: 0.0, ..up[class] },
            colour: colours[class],
            label: String::new(),
        }));
        sheet.panels.push(panel);
    }
    Ok(())
}

/// Shades the quartiles of each of the fit's named groups, behind its classes.
fn group_bands(
    classes: &Labelling,
    y: &Quantity,
    source: &Source<'_>,
    panel: &mut Panel,
    sheet: &mut Sheet,
) -> Result<()> {
    let Some(named) = source.sample.labelling(&classes.name.replace("_class", "_group")) else {
        return Ok(());
    };
    let partition =
        keeping(&named.partition, |row| classes.partition.labels()[row] != Partition::NONE)?;
    let mut group_of = vec![None; classes.classes.len()];
    classes
        .partition
        .iter()
        .zip(partition.iter())
        .for_each(|(class, group)| class.into_iter().for_each(|c| group_of[c] = group));
    let named = Labelling { partition, ..named.clone() };
    let (spreads, keys) = (spreads(&named, y, "", source, sheet)?, keys(&named));
    for (class, group) in
        group_of.into_iter().enumerate().filter_map(|(class, group)| Some((class as f64, group?)))
    {
        let ([low, median, high], Key { label, colour, .. }) =
            (spreads[group].quartiles, &keys[group]);
        let pale = colour.towards(Colour::WHITE, 0.8);
        panel.layers.push(Layer::rectangle([class + 0.49, class + 1.51], [low, high], pale, 1.0));
        panel.layers.push(Layer::line(
            vec![[class + 0.5, median], [class + 1.5, median]],
            colour.towards(pale, 0.5),
        ));
        sheet.key(Key::patch(format!("{label}: median and quartiles"), pale));
    }
    Ok(())
}

pub(super) fn cube(
    axes: &[Expression; 3],
    members: &Members,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let labelling = source.members(&members.of, members)?;
    let project = |[x, y, z]: [f64; 3]| [x + 0.5 * y, z + 0.45 * y];
    let mut panel = Panel::new(Axis::bare().between(-0.3, 1.85), Axis::bare().between(-0.25, 1.5));
    let walls = [
        [0, 0, 0],
        [1, 0, 0],
        [1, 1, 0],
        [0, 1, 0],
        [0, 0, 0],
        [0, 0, 1],
        [0, 1, 1],
        [0, 1, 0],
        [1, 1, 0],
        [1, 1, 1],
        [0, 1, 1],
    ];
    let points = walls.map(|corner| project(corner.map(f64::from))).to_vec();
    panel.layers.push(Layer::Line { points, colour: Colour::GREY, width: 0.8, dash: Dash::Solid });

    // For each axis: the edge that it is marked on, and where its numbers and its name stand.
    let edges = [
        ([0.0; 3], [0.0, -0.07], [0.5, -0.18]),
        ([1.0, 0.0, 0.0], [0.12, -0.02], [1.58, 0.02]),
        ([0.0; 3], [-0.1, 0.0], [-0.02, 1.27]),
    ];
    let mut shares = Vec::new();
    for (axis, (value, (start, shift, name_at))) in axes.iter().zip(edges).enumerate() {
        let quantity = source.quantity(value)?;
        let medians: Vec<f64> = spreads(&labelling, quantity, "", source, sheet)?
            .iter()
            .map(|spread| spread.quartiles[1])
            .collect();
        let (low, high) =
            medians.iter().fold((f64::NAN, f64::NAN), |(low, high), &m| (low.min(m), high.max(m)));
        let margin = (0.12 * (high - low)).max(1e-6);
        let share = |value: f64| (value - low + margin) / (high - low + 2.0 * margin);
        for (value, text) in Ticks::Round.marks([low - margin, high + margin], 5.0) {
            let mut place = start;
            place[axis] = share(value);
            let [x, y] = project(place);
            panel.layers.push(Layer::line(
                vec![[x, y], [x + 0.25 * shift[0], y + 0.25 * shift[1]]],
                Colour::GREY,
            ));
            panel.layers.push(Layer::Label {
                at: [x + shift[0], y + shift[1]],
                text,
                colour: Colour::INK,
            });
        }
        panel.layers.push(Layer::Label {
            at: name_at,
            text: source.label(quantity),
            colour: Colour::INK,
        });
        shares.push(medians.into_iter().map(share).collect::<Vec<_>>());
    }
    let (mut across, mut up) = (Vec::new(), Vec::new());
    for (class, colour) in class_colours(&labelling.classes).into_iter().enumerate() {
        let [x, y, z] = [0, 1, 2].map(|axis| shares[axis][class]);
        let (top, foot) = (project([x, y, z]), project([x, y, 0.0]));
        panel.layers.push(Layer::Line {
            points: vec![foot, top],
            colour,
            width: 1.2,
            dash: Dash::Dotted,
        });
        panel.layers.push(Layer::Markers {
            points: vec![foot],
            colour,
            shape: galsort_plot::Shape::Dot,
        });
        across.push(Spread::exactly(top[0]));
        up.push(Spread::exactly(top[1]));
    }
    panel.layers.extend(groups(&labelling, &across, &up));
    sheet.panels.push(panel);
    Ok(())
}

/// Where each class lies in a quantity. The numbers also go in the figure's table.
fn spreads(
    labelling: &Labelling,
    quantity: &Quantity,
    bin: &str,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<Vec<Spread>> {
    let found = source.sample.by_class(&labelling.partition, &quantity.values)?;
    let classes = if labelling.classes.len() > 1 { &labelling.name } else { "all" };
    for (class, found) in labelling.classes.iter().zip(&found).filter(|(_, found)| found.rows > 0) {
        let line = described(
            json!({"classes": classes, "class": class, "bin": bin, "quantity": quantity.name}),
            found,
        );
        if !sheet.table.contains(&line) {
            sheet.table.push(line);
        }
    }
    Ok(found
        .iter()
        .map(|d| Spread {
            quartiles: [d.lower_quartile, d.median, d.upper_quartile],
            radius: d.nmad,
        })
        .collect())
}

/// A marker for each class that has a place, with its name if that is short.
fn groups(
    labelling: &Labelling,
    across: &[Spread],
    up: &[Spread],
) -> impl Iterator<Item = Layer> + use<> {
    let placed = keys(labelling).into_iter().zip(across.to_vec()).zip(up.to_vec());
    placed.filter(|((_, x), y)| (x.quartiles[1] + y.quartiles[1]).is_finite()).map(
        |((key, x), y)| Layer::Group {
            x,
            y,
            colour: key.colour,
            label: if key.label.len() <= 2 { key.label } else { String::new() },
        },
    )
}

/// Draws each cut at the median redshift of the classified rows, and names it under the panel.
fn draw_cuts(
    names: &[String],
    axes: [&Quantity; 2],
    rows: &Partition,
    source: &Source<'_>,
    panel: &mut Panel,
) -> Result<()> {
    let of_rows = |quantity: &Quantity| {
        Distribution::of(quantity.values.iter().zip(rows.iter()).filter_map(|(v, c)| c.map(|_| *v)))
    };
    for (name, dash) in
        names.iter().zip([Dash::Solid, Dash::Dashed, Dash::Dotted].into_iter().cycle())
    {
        let cut = &source.recipe.figures.cuts[name];
        if cut.y.text() != axes[1].name || cut.x.as_ref().is_some_and(|x| x.text() != axes[0].name)
        {
            return Err(problem(format!(
                "the cut {name} has other axes than the panel; give both the same x and y"
            )));
        }
        let redshift = cut.redshift.as_ref().map(|value| source.quantity(value)).transpose()?;
        let label = source.classes_label(name);
        let Some(diagram) = cut.diagram(redshift.map(|redshift| of_rows(redshift).median))? else {
            panel.legend.push(Key::line(
                format!("{label}: not at this redshift"),
                Colour::WHITE,
                dash,
            ));
            continue;
        };
        let [across, up] =
            axes.map(of_rows).map(|d| [d.median - 15.0 * d.nmad, d.median + 15.0 * d.nmad]);
        // A sequence is drawn as its ridge, and not as the limits of the classes around it.
        let lines = match diagram.ridge {
            Some(ridge) => {
                vec![across.map(|x| [x, diagram.offset - ridge.height(x, 0.0)]).to_vec()]
            }
            None => diagram.outlines(across, up),
        };
        panel.layers.extend(lines.into_iter().map(|points| Layer::Guide { points, dash }));
        panel.legend.push(Key::line(label, Colour::INK, dash));
    }
    Ok(())
}
