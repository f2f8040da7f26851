//! A quantity against class.

use galsort_plot::{Axis, Colour, Dash, Key, Layer, Panel, Spread, Ticks, verbatim};
use galsort_select::Partition;

use super::{keeping, spreads};
use crate::figures::colours::{class_colours, keys};
use crate::figures::{Profile, Sheet, Source};
use crate::{Labelling, Quantity, Result};

pub(in crate::figures) fn profile(
    spec: &Profile,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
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
