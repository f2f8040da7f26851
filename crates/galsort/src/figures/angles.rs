//! Panels of the spectral angles of each class.

use galsort_io::Expression;
use galsort_plot::{Axis, Colour, ColourBar, Layer, Panel, Ramp, Shape, verbatim};
use serde_json::json;

use super::tables::described;
use super::{Sheet, Source, problem};
use crate::Result;
use crate::astro::Angles;

pub(super) fn angles(
    classes: &str,
    colour: &Expression,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let pca = source.pca.ok_or_else(|| problem("the run has no angles"))?;
    let (labelling, shade) = (source.classes(classes)?, source.quantity(colour)?);
    let column = |of: fn(&Angles) -> f64| {
        pca.rows.iter().map(|row| row.as_ref().map_or(f64::NAN, of)).collect::<Vec<_>>()
    };
    let (phi, theta) = (column(|angles| angles.phi), column(|angles| angles.theta));
    let bar = ColourBar::spanning(source.label(shade), &shade.values, Ramp::Sequential);
    let stars: Vec<_> = pca
        .templates
        .iter()
        .filter_map(|(name, angles)| angles.as_ref().ok().map(|a| (name, [a.phi, a.theta])))
        .collect();
    let markers = Layer::Markers {
        points: stars.iter().map(|(_, at)| *at).collect(),
        colour: Colour::WHITE,
        shape: Shape::Star,
    };
    // A few odd spectra lie far off, and would leave the sequence no room.
    let axis = |label, values: &[f64], j: usize| {
        let mut finite: Vec<f64> =
            values.iter().copied().filter(|value| value.is_finite()).collect();
        let bulk = [0.01, 0.99].map(|share| galsort_math::quantile(&mut finite, share));
        let [low, high] =
            stars.iter().fold(bulk, |[low, high], (_, at)| [low.min(at[j]), high.max(at[j])]);
        Axis::new(label).between(low - 0.15 * (high - low), high + 0.15 * (high - low))
    };
    let empty = Panel::new(axis("φ [rad]", &phi, 0), axis("θ [rad]", &theta, 1));
    let by_class = |values| source.sample.by_class(&labelling.partition, values);
    let (across, up) = (by_class(&phi)?, by_class(&theta)?);
    for (class, name) in labelling.classes.iter().enumerate() {
        let pick = |values: &[f64], members: bool| -> Vec<f64> {
            values
                .iter()
                .zip(labelling.partition.iter())
                .filter(|(_, own)| (*own == Some(class)) == members)
                .map(|(v, _)| *v)
                .collect()
        };
        let (x, y) = (pick(&phi, true), pick(&theta, true));
        let colours = pick(&shade.values, true).iter().map(|&value| bar.colour(value)).collect();
        sheet.table.push(described(json!({"class": name, "quantity": "phi"}), &across[class]));
        sheet.table.push(described(json!({"class": name, "quantity": "theta"}), &up[class]));
        let pale = vec![Colour::GREY.towards(Colour::WHITE, 0.5)];
        let panel = empty
            .clone()
            .titled(format!("class {} ({} spectra)", verbatim(name), across[class].rows))
            .with(Layer::Cloud { x: pick(&phi, false), y: pick(&theta, false), colours: pale })
            .with(Layer::Cloud { x, y, colours })
            .with(markers.clone());
        sheet.panels.push(Panel { colour_bar: Some(bar.clone()), ..panel });
    }
    // Names among the points would hide them, so the templates have a panel of their own.
    if !stars.is_empty() {
        let names = stars.iter().map(|(name, at)| Layer::Name { at: *at, text: verbatim(name) });
        sheet.panels.push(names.fold(empty.titled("the templates").with(markers), Panel::with));
    }
    Ok(())
}
