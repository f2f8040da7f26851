//! Setting a figure on the page. Every margin is measured from the text that goes in it.

use crate::frame::{Frame, TICK_SIZE};
use crate::svg::{Area, Svg, Type};
use crate::{Colour, Figure, Key, text};

const EDGE: f64 = 10.0;
const LINE: f64 = 15.0;

impl Figure {
    /// The figure as an SVG document, which can also stand inline in a web page.
    pub fn svg(&self) -> String {
        let columns = self.columns.max(1);
        let [width, height] = self.panel_size;
        let frames: Vec<_> =
            self.panels.iter().map(|panel| Frame::new(panel, self.panel_size)).collect();
        let margins: Vec<_> = frames.iter().map(Frame::margins).collect();
        let beside = |column: usize, side: usize| {
            margins
                .iter()
                .skip(column)
                .step_by(columns)
                .map(|margin| margin[side])
                .fold(0.0, f64::max)
        };
        let page = 2.0 * EDGE
            + (0..columns).map(|column| beside(column, 0) + width + beside(column, 2)).sum::<f64>();

        let mut svg = Svg::default();
        let mut top = self.heading(&mut svg, page - 2.0 * EDGE);
        for (row, margins) in margins.chunks(columns).enumerate() {
            let around =
                |side: usize| margins.iter().map(|margin| margin[side]).fold(0.0, f64::max);
            top += around(1);
            let below = top + height + around(3);
            let (mut left, mut bottom) = (EDGE, below);
            for column in 0..margins.len() {
                let index = row * columns + column;
                left += beside(column, 0);
                frames[index].draw(&mut svg, Area { left, top, width, height }, beside(column, 0));
                bottom =
                    bottom.max(legend(&mut svg, &self.panels[index].legend, [left, below], width));
                left += width + beside(column, 2);
            }
            top = bottom;
        }
        let bottom = legend(&mut svg, &self.legend, [EDGE, top], page - 2.0 * EDGE) + EDGE;

        let style = Type {
            colour: Colour::RED,
            opacity: 0.25,
            turn: -20.0,
            ..Type::new(bottom / 4.0, "middle")
        };
        svg.text(
            [page / 2.0, bottom * 0.58],
            &self.watermark,
            style.fitting(&self.watermark, 0.8 * page),
        );
        svg.finish(page, bottom)
    }

    /// Writes the title and the stamp, and returns where they end.
    fn heading(&self, svg: &mut Svg, room: f64) -> f64 {
        let small = Type {
            colour: Colour::GREY.towards(Colour::INK, 0.4),
            ..Type::new(TICK_SIZE, "start")
        };
        let mut top = EDGE / 2.0;
        for (words, style) in [(&self.title, Type::new(14.0, "start")), (&self.stamp, small)] {
            for line in text::wrap(words, style.size, room) {
                top += 1.35 * style.size;
                svg.text([EDGE, top], &line, style.fitting(&line, room));
            }
        }
        top + 6.0
    }
}

/// Writes keys in centred lines no wider than `room`, and returns where they end.
fn legend(svg: &mut Svg, keys: &[Key], [left, mut top]: [f64; 2], room: f64) -> f64 {
    let swatch = |key: &Key| if key.dash.is_some() { 24.0 } else { 13.0 };
    let span = |key: &Key| (swatch(key) + text::width(&key.label, TICK_SIZE) + 11.0).min(room);
    let mut rest = keys;
    while !rest.is_empty() {
        let mut used = 0.0;
        let fitting = rest.iter().take_while(|key| {
            used += span(key);
            used <= room
        });
        let line;
        (line, rest) = rest.split_at(fitting.count().max(1));
        let mut x = left + (room - line.iter().map(span).sum::<f64>()) / 2.0;
        top += LINE;
        for key in line {
            match key.dash {
                Some(dash) => {
                    svg.line(&[[x, top - 7.0], [x + 20.0, top - 7.0]], key.colour, 1.6, dash)
                }
                None => {
                    let patch = Area { left: x, top: top - 12.0, width: 10.0, height: 10.0 };
                    svg.polygon(&patch.corners(), key.colour, 1.0, None);
                }
            }
            let style = Type::new(TICK_SIZE, "start").fitting(&key.label, room - swatch(key));
            svg.text([x + swatch(key), top - 3.0], &key.label, style);
            x += span(key);
        }
    }
    if keys.is_empty() { top } else { top + 6.0 }
}
