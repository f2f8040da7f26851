//! The rows in two quantities.

use galsort_io::Expression;
use galsort_plot::{Axis, Colour, Layer, Panel, Spread};

use super::cuts::draw_cuts;
use super::{groups, spreads};
use crate::figures::colours::{class_colours, keys};
use crate::figures::{Scatter, Sheet, Source};
use crate::{Quantity, Result};

pub(in crate::figures) fn scatter(
    spec: &Scatter,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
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
