//! The flow of rows between successive classifications (Siudek et al. 2018, Fig. 12).

use crate::{Axis, Colour, Layer, Panel, Ticks};

/// Rows that pass from a class of one step to a class of the next. Everything counts from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stream {
    /// The earlier step.
    pub step: usize,
    /// The class in that step.
    pub from: usize,
    /// The class in the next.
    pub to: usize,
    /// How many rows.
    pub rows: f64,
}

/// A column of classes for each step, joined by ribbons. `sizes` holds the size of each class of each step, and
/// `colours` its colour, which the ribbons that leave it take too. A class without one is grey.
pub fn flow_panel(sizes: &[Vec<f64>], colours: &[Vec<Colour>], streams: &[Stream]) -> Panel {
    const HALF_WIDTH: f64 = 0.13;
    let colour_of = |step: usize, class: usize| {
        colours.get(step).and_then(|colours| colours.get(class)).copied().unwrap_or(Colour::GREY)
    };
    let total = sizes.iter().map(|step| step.iter().sum()).fold(f64::MIN_POSITIVE, f64::max);
    let gap = 0.3 / sizes.iter().map(Vec::len).fold(10, usize::max) as f64;
    let tops_of = |step: &Vec<f64>| {
        let mut top = (1.0 + gap * (step.len() as f64 - 1.0)) / 2.0;
        let mut next = |size: &f64| {
            top -= size / total + gap;
            top + size / total + gap
        };
        step.iter().map(&mut next).collect::<Vec<_>>()
    };
    let tops: Vec<_> = sizes.iter().map(tops_of).collect();

    let names =
        sizes.iter().enumerate().map(|(step, classes)| (step as f64, classes.len().to_string()));
    let steps = Axis { ticks: Ticks::Named(names.collect()), ..Axis::new("number of classes") };
    let mut panel = Panel::new(steps, Axis::bare());

    let mut streams = streams.to_vec();
    streams.sort_by_key(|stream| (stream.step, stream.from, stream.to));
    let (mut leaving, mut arriving) = (tops.clone(), tops.clone());
    for Stream { step, from, to, rows } in streams {
        let start = leaving.get_mut(step).and_then(|tops| tops.get_mut(from));
        let end = arriving.get_mut(step + 1).and_then(|tops| tops.get_mut(to));
        let (Some(start), Some(end)) = (start, end) else { continue };
        let depth = rows / total;
        let edge = |i: u8, drop: f64| {
            let t = f64::from(i) / 12.0;
            let x = step as f64 + HALF_WIDTH + t * (1.0 - 2.0 * HALF_WIDTH);
            [x, *start + (*end - *start) * t * t * (3.0 - 2.0 * t) - drop]
        };
        let points =
            (0..=12).map(|i| edge(i, 0.0)).chain((0..=12).rev().map(|i| edge(i, depth))).collect();
        panel.layers.push(Layer::Polygon { points, colour: colour_of(step, from), opacity: 0.4 });
        *start -= depth;
        *end -= depth;
    }
    for (step, classes) in sizes.iter().enumerate() {
        for (class, size) in classes.iter().enumerate() {
            let (x, top, depth) = (step as f64, tops[step][class], size / total);
            let colour = colour_of(step, class);
            panel.layers.push(Layer::rectangle(
                [x - HALF_WIDTH, x + HALF_WIDTH],
                [top - depth, top],
                colour,
                1.0,
            ));
            let text = (class + 1).to_string();
            panel.layers.push(if depth > 0.025 {
                Layer::Label { at: [x, top - depth / 2.0], text, colour: colour.lettering() }
            } else {
                Layer::Name { at: [x + HALF_WIDTH / 2.0, top - depth / 2.0], text }
            });
        }
    }
    panel
}
