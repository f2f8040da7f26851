//! The medians of the classes in three quantities.

use galsort_io::Expression;
use galsort_plot::{Axis, Colour, Dash, Layer, Panel, Spread, Ticks};

use super::{groups, spreads};
use crate::Result;
use crate::figures::{Members, Sheet, Source, class_colours};

pub(in crate::figures) fn cube(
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
