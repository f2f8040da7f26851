//! Drawing the layers inside a frame.

use std::f64::consts::TAU;

use crate::frame::{Frame, NOTE_SIZE};
use crate::svg::{Area, Svg, Type};
use crate::{Colour, Dash, Layer, Shape, Spread, raster, text};

/// Draws the layers of a frame, and remembers what they leave for the frame to say.
pub(crate) struct Pen<'a> {
    frame: &'a Frame<'a>,
    area: Area,
    /// The places of the markers, and of the names so far.
    taken: Vec<Area>,
    /// Points that fell outside the axes.
    pub beyond: usize,
    /// The largest count of a density layer.
    pub densest: Option<f64>,
}

impl<'a> Pen<'a> {
    pub(crate) fn new(frame: &'a Frame<'a>, area: Area) -> Self {
        Self { frame, area, taken: Vec::new(), beyond: 0, densest: None }
    }

    pub(crate) fn draw(&mut self, svg: &mut Svg, layers: &[Layer]) {
        layers.iter().for_each(|layer| self.layer(svg, layer));
        layers.iter().for_each(|layer| self.lettering(svg, layer));
    }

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
                for [x, y] in self.path(points) {
                    marker(svg, [x, y], *colour, *shape);
                    self.taken.push(Area {
                        left: x - 5.0,
                        top: y - 5.0,
                        width: 10.0,
                        height: 10.0,
                    });
                }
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
