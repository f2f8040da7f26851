//! Drawing one panel.

use std::f64::consts::TAU;

use crate::svg::{Area, Svg, Type};
use crate::{Colour, Dash, Layer, Panel, Ramp, Shape, Spread, Ticks, raster, text};

pub(crate) const TICK_SIZE: f64 = 10.5;
pub(crate) const LABEL_SIZE: f64 = 12.0;
const NOTE_SIZE: f64 = 9.0;

/// A panel with its ranges and ticks settled.
pub(crate) struct Frame<'a> {
    panel: &'a Panel,
    ranges: [[f64; 2]; 2],
    marks: [Vec<(f64, String)>; 2],
}

impl<'a> Frame<'a> {
    pub(crate) fn new(panel: &'a Panel, [width, height]: [f64; 2]) -> Self {
        let ranges = [panel.range(0), panel.range(1)];
        let mut most = width / 18.0;
        let across = loop {
            let marks = panel.x.ticks.marks(ranges[0], most);
            let gap = if panel.x.ticks == Ticks::Whole { 9.0 } else { 16.0 };
            if most < 3.0 || (widest(&marks) + gap) * marks.len() as f64 <= width {
                break marks;
            }
            most *= 0.8;
        };
        Self { panel, ranges, marks: [across, panel.y.ticks.marks(ranges[1], height / 28.0)] }
    }

    /// The room needed to the left, above, to the right and below.
    pub(crate) fn margins(&self) -> [f64; 4] {
        let room = |label: &str, room: f64| if label.is_empty() { 0.0 } else { room };
        let binned = self.panel.layers.iter().any(|layer| matches!(layer, Layer::Density { .. }));
        let bar = match &self.panel.colour_bar {
            Some(bar) => 46.0 + widest(&Ticks::Round.marks(bar.range, 6.0)),
            None if binned => 78.0,
            None => 0.0,
        };
        [
            10.0 + widest(&self.marks[1]) + room(&self.panel.y.label, 20.0),
            8.0 + room(&self.panel.title, 16.0),
            f64::max(bar, 6.0 + widest(&self.marks[0]) / 2.0),
            6.0 + if self.marks[0].is_empty() { 0.0 } else { 14.0 }
                + room(&self.panel.x.label, 20.0),
        ]
    }

    fn shares(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| {
            (point[axis] - self.ranges[axis][0]) / (self.ranges[axis][1] - self.ranges[axis][0])
        })
    }

    fn place(&self, area: Area, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.shares(point);
        [area.left + x * area.width, area.bottom() - y * area.height]
    }

    pub(crate) fn draw(&self, svg: &mut Svg, area: Area, left_margin: f64) {
        let marked = self.panel.layers.iter().flat_map(|layer| {
            if let Layer::Markers { points, .. } = layer { &points[..] } else { &[] }
        });
        let around =
            |[x, y]: [f64; 2]| Area { left: x - 5.0, top: y - 5.0, width: 10.0, height: 10.0 };
        let taken = marked.map(|point| around(self.place(area, *point))).collect();
        let mut pen = Pen { frame: self, area, taken, beyond: 0, densest: None };
        svg.clipped(area, |svg| {
            self.panel.layers.iter().for_each(|layer| pen.layer(svg, layer));
            self.panel.layers.iter().for_each(|layer| pen.lettering(svg, layer));
        });
        if pen.beyond > 0 {
            let style = Type { colour: Colour::GREY, ..Type::new(NOTE_SIZE, "end") };
            svg.text(
                [area.right() - 7.0, area.bottom() - 7.0],
                &format!("{} beyond the axes", pen.beyond),
                style,
            );
        }
        if let Some(bar) = &self.panel.colour_bar {
            colour_bar(
                svg,
                area,
                &bar.label,
                bar.ramp,
                bar.range,
                &Ticks::Round.marks(bar.range, 6.0),
            );
        } else if let Some(most) = pen.densest {
            let counts = (0..7).flat_map(|power| [1, 3].map(|digit| digit * 10u32.pow(power)));
            let named = Ticks::Named(
                counts.map(|count| (f64::from(count).ln(), count.to_string())).collect(),
            );
            let range = [0.0, most.ln()];
            colour_bar(svg, area, "rows in a bin", Ramp::Counts, range, &named.marks(range, 0.0));
        }
        self.axes(svg, area, left_margin);
    }

    fn axes(&self, svg: &mut Svg, area: Area, left_margin: f64) {
        let mut ticks = Vec::new();
        for (value, label) in &self.marks[0] {
            let [x, _] = self.place(area, [*value, 0.0]);
            ticks.extend([[x, area.bottom()], [x, area.bottom() - 4.0], [f64::NAN; 2]]);
            let room = area.width / self.marks[0].len() as f64 - 2.0;
            svg.text(
                [x, area.bottom() + 14.0],
                label,
                Type::new(TICK_SIZE, "middle").fitting(label, room),
            );
        }
        for (value, label) in &self.marks[1] {
            let [_, y] = self.place(area, [0.0, *value]);
            ticks.extend([[area.left, y], [area.left + 4.0, y], [f64::NAN; 2]]);
            svg.text([area.left - 5.0, y + 3.7], label, Type::new(TICK_SIZE, "end"));
        }
        ticks.extend(area.corners().into_iter().cycle().take(5));
        svg.line(&ticks, Colour::INK, 0.8, Dash::Solid);

        let Panel { title, x, y, .. } = self.panel;
        let (centre, middle) = (area.left + area.width / 2.0, area.top + area.height / 2.0);
        let style = Type::new(LABEL_SIZE, "middle");
        svg.text([centre, area.top - 7.0], title, style.fitting(title, area.width));
        let below = if self.marks[0].is_empty() { 17.0 } else { 31.0 };
        svg.text([centre, area.bottom() + below], &x.label, style.fitting(&x.label, area.width));
        svg.text(
            [area.left - left_margin + 16.0, middle],
            &y.label,
            style.fitting(&y.label, area.height).upright(),
        );
    }
}

/// Draws the layers of a frame, and remembers what they leave for the frame to say.
struct Pen<'a> {
    frame: &'a Frame<'a>,
    area: Area,
    /// The places of the markers, and of the names so far.
    taken: Vec<Area>,
    beyond: usize,
    densest: Option<f64>,
}

impl Pen<'_> {
    fn place(&self, point: [f64; 2]) -> [f64; 2] {
        self.frame.place(self.area, point)
    }

    fn path(&self, points: &[[f64; 2]]) -> Vec<[f64; 2]> {
        points.iter().map(|point| self.place(*point)).collect()
    }

    fn layer(&mut self, svg: &mut Svg, layer: &Layer) {
        let (area, frame) = (self.area, self.frame);
        let size = [area.width, area.height];
        let mut share = |(x, y): (&f64, &f64)| {
            let shares = frame.shares([*x, *y]);
            let outside = shares.iter().any(|share| !(0.0..=1.0).contains(share));
            self.beyond += usize::from(outside && (x + y).is_finite());
            shares
        };
        match layer {
            Layer::Cloud { x, y, colours } => {
                let colour =
                    |i: usize| colours.get(i).or(colours.first()).copied().unwrap_or(Colour::GREY);
                let points = x
                    .iter()
                    .zip(y)
                    .map(&mut share)
                    .enumerate()
                    .map(|(i, point)| (point, colour(i)));
                svg.image(area, &raster::cloud(points, size));
            }
            Layer::Density { x, y } => {
                let (image, most) = raster::density(x.iter().zip(y).map(&mut share), size);
                svg.image(area, &image);
                self.densest = Some(most);
            }
            Layer::Cells { lattice, colours } => {
                svg.image(area, &raster::cells(*lattice, colours, area.width))
            }
            Layer::Pies { lattice, counts, colours } => {
                svg.image(area, &raster::pies(*lattice, counts, colours, area.width));
            }
            Layer::Line { points, colour, width, dash } => {
                svg.line(&self.path(points), *colour, *width, *dash)
            }
            Layer::Guide { points, dash } => svg.line(&self.path(points), Colour::INK, 1.1, *dash),
            Layer::Rule { vertical, at, dash, .. } => {
                let [x, y] = self.place([*at; 2]);
                let ends = if *vertical {
                    [[x, area.top], [x, area.bottom()]]
                } else {
                    [[area.left, y], [area.right(), y]]
                };
                svg.line(&ends, Colour::GREY, 0.8, *dash);
            }
            Layer::Markers { points, colour, shape } => {
                self.path(points).into_iter().for_each(|at| marker(svg, at, *colour, *shape));
            }
            Layer::Polygon { points, colour, opacity } => {
                svg.polygon(&self.path(points), *colour, *opacity, None)
            }
            Layer::Group { x, y, colour, .. } => self.group(svg, x, y, *colour),
            Layer::Label { .. } | Layer::Name { .. } => {}
        }
    }

    fn group(&self, svg: &mut Svg, x: &Spread, y: &Spread, colour: Colour) {
        let ([left, across, right], [low, up, high]) = (x.quartiles, y.quartiles);
        let (centre, edge) =
            (self.place([across, up]), self.place([across + x.radius, up + y.radius]));
        svg.ellipse(centre, [edge[0] - centre[0], edge[1] - centre[1]], colour, 0.22, colour);
        let bars = [[left, up], [right, up], [f64::NAN; 2], [across, low], [across, high]];
        svg.line(&self.path(&bars), colour.towards(Colour::INK, 0.25), 1.4, Dash::Solid);
    }

    /// Words go on after every layer, so that nothing covers them.
    fn lettering(&mut self, svg: &mut Svg, layer: &Layer) {
        let (area, note) = (self.area, Type::new(NOTE_SIZE, "middle"));
        match layer {
            Layer::Group { x, y, colour, label } => {
                let [x, y] = self.place([x.quartiles[1], y.quartiles[1]]);
                svg.ellipse(
                    [x, y],
                    [if label.is_empty() { 4.0 } else { 6.5 }; 2],
                    *colour,
                    1.0,
                    Colour::WHITE,
                );
                svg.text(
                    [x, y + 3.0],
                    label,
                    Type { colour: colour.lettering(), ..note }.fitting(label, 10.0),
                );
            }
            Layer::Label { at, text, colour } => {
                let [x, y] = self.place(*at);
                svg.text([x, y + 3.3], text, Type { colour: *colour, ..note });
            }
            Layer::Name { at, text } => {
                let ([x, y], width) = (self.place(*at), text::width(text, NOTE_SIZE));
                let spots = [0.0, -10.0, 10.0, -20.0, 20.0].into_iter().flat_map(|dy| {
                    [x + 8.0, x - 8.0 - width].map(|left| Area {
                        left,
                        top: y + dy - 5.0,
                        width,
                        height: 10.0,
                    })
                });
                if let Some(spot) = self.claim(spots) {
                    svg.text([spot.left + width / 2.0, spot.top + 8.3], text, note);
                }
            }
            Layer::Rule { vertical: true, at, label, .. } => {
                let ([x, _], height) = (self.place([*at; 2]), text::width(label, NOTE_SIZE));
                let spots = (0..8).flat_map(|step| {
                    let top = area.top + 4.0 + 12.0 * f64::from(step);
                    [x - 13.0, x + 3.0].map(|left| Area { left, top, width: 10.0, height })
                });
                if let Some(spot) = self.claim(spots) {
                    svg.text([spot.left + 8.0, spot.top + height / 2.0], label, note.upright());
                }
            }
            Layer::Rule { vertical: false, at, label, .. } => {
                let ([_, y], width) = (self.place([*at; 2]), text::width(label, NOTE_SIZE));
                let spots = [y - 12.0, y + 2.0].map(|top| Area {
                    left: area.right() - 5.0 - width,
                    top,
                    width,
                    height: 10.0,
                });
                if let Some(spot) = self.claim(spots.into_iter()) {
                    svg.text([spot.left + width / 2.0, spot.top + 8.3], label, note);
                }
            }
            _ => {}
        }
    }

    /// Takes the first spot inside the frame that is free, or failing that the first inside it.
    fn claim(&mut self, spots: impl Iterator<Item = Area>) -> Option<Area> {
        let frame = self.area;
        let inside = |a: &Area| {
            a.left >= frame.left
                && a.right() <= frame.right()
                && a.top >= frame.top
                && a.bottom() <= frame.bottom()
        };
        let meet = |a: &Area, b: &Area| {
            a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom()
        };
        let spot = spots
            .filter(inside)
            .min_by_key(|spot| self.taken.iter().any(|taken| meet(spot, taken)))?;
        self.taken.push(spot);
        Some(spot)
    }
}

fn marker(svg: &mut Svg, [x, y]: [f64; 2], colour: Colour, shape: Shape) {
    match shape {
        Shape::Dot => svg.ellipse([x, y], [3.0; 2], colour, 1.0, colour),
        Shape::Ring => svg.ellipse([x, y], [7.0; 2], colour, 0.0, colour),
        Shape::Star => {
            let corner = |i: usize| {
                let (radius, angle) = ([6.5, 2.7][i % 2], TAU * i as f64 / 10.0);
                [x + radius * angle.sin(), y - radius * angle.cos()]
            };
            svg.polygon(&std::array::from_fn::<_, 10, _>(corner), colour, 1.0, Some(Colour::INK));
        }
    }
}

fn colour_bar(
    svg: &mut Svg,
    frame: Area,
    label: &str,
    ramp: Ramp,
    [low, high]: [f64; 2],
    marks: &[(f64, String)],
) {
    let bar = Area { left: frame.right() + 7.0, width: 10.0, ..frame };
    svg.image(bar, &raster::ramp(ramp));
    svg.polygon(&bar.corners(), Colour::WHITE, 0.0, Some(Colour::INK));
    for (value, label) in marks {
        let y = bar.bottom() - bar.height * (value - low) / (high - low);
        svg.line(&[[bar.right(), y], [bar.right() + 3.0, y]], Colour::INK, 0.8, Dash::Solid);
        svg.text([bar.right() + 5.0, y + 3.7], label, Type::new(TICK_SIZE, "start"));
    }
    let style = Type::new(TICK_SIZE, "middle").fitting(label, bar.height).upright();
    svg.text([bar.right() + 19.0 + widest(marks), bar.top + bar.height / 2.0], label, style);
}

fn widest(marks: &[(f64, String)]) -> f64 {
    marks.iter().map(|(_, label)| text::width(label, TICK_SIZE)).fold(0.0, f64::max)
}
