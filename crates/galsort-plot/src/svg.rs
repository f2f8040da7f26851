//! The few SVG elements that figures are made of. None has an id, so figures can share a web page.

use base64::Engine;

use crate::raster::Image;
use crate::{Colour, Dash, text};

/// A rectangle on the page, in pixels from its top left corner.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(crate) fn corners(self) -> [[f64; 2]; 4] {
        [
            [self.left, self.top],
            [self.right(), self.top],
            [self.right(), self.bottom()],
            [self.left, self.bottom()],
        ]
    }

    fn attributes(self) -> String {
        format!(
            r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#,
            self.left, self.top, self.width, self.height
        )
    }
}

/// How a label is set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Type {
    pub size: f64,
    /// `start`, `middle` or `end`.
    pub anchor: &'static str,
    pub colour: Colour,
    /// Degrees, clockwise.
    pub turn: f64,
    pub opacity: f64,
}

impl Type {
    pub(crate) fn new(size: f64, anchor: &'static str) -> Self {
        Self { size, anchor, colour: Colour::INK, turn: 0.0, opacity: 1.0 }
    }

    pub(crate) fn upright(self) -> Self {
        Self { turn: -90.0, ..self }
    }

    /// Shrunk, if need be, until `label` fits `room`.
    pub(crate) fn fitting(self, label: &str, room: f64) -> Self {
        Self { size: self.size.min(room / text::width(label, 1.0)), ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Svg(String);

impl Svg {
    pub(crate) fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"'DejaVu Sans',Verdana,sans-serif\" \
             stroke-linejoin=\"round\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            self.0
        )
    }

    /// Hides whatever `draw` puts outside `area`.
    pub(crate) fn clipped(&mut self, area: Area, draw: impl FnOnce(&mut Self)) {
        let Area { left, top, width, height } = area;
        self.0 += &format!(
            "<svg {} viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\">\n",
            area.attributes()
        );
        draw(self);
        self.0 += "</svg>\n";
    }

    /// A line through `points`, broken at any that is not finite.
    pub(crate) fn line(&mut self, points: &[[f64; 2]], colour: Colour, width: f64, dash: Dash) {
        let dash = match dash {
            Dash::Solid => "",
            Dash::Dashed => r#" stroke-dasharray="6 3""#,
            Dash::Dotted => r#" stroke-dasharray="1.5 2.5""#,
        };
        let path = path(points);
        self.0 += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"{dash}/>\n"
        );
    }

    pub(crate) fn polygon(
        &mut self,
        points: &[[f64; 2]],
        fill: Colour,
        opacity: f64,
        edge: Option<Colour>,
    ) {
        let (path, edge) = (path(points), stroke(edge));
        if !path.is_empty() {
            self.0 += &format!(
                "<path d=\"{path}z\" fill=\"{fill}\" fill-opacity=\"{opacity}\"{edge}/>\n"
            );
        }
    }

    pub(crate) fn ellipse(
        &mut self,
        at: [f64; 2],
        radii: [f64; 2],
        fill: Colour,
        opacity: f64,
        edge: Colour,
    ) {
        let ([x, y], [rx, ry], edge) = (at, radii.map(f64::abs), stroke(Some(edge)));
        if (x + y + rx + ry).is_finite() {
            self.0 += &format!(
                "<ellipse cx=\"{x:.1}\" cy=\"{y:.1}\" rx=\"{rx:.1}\" ry=\"{ry:.1}\" fill=\"{fill}\" \
                 fill-opacity=\"{opacity}\"{edge}/>\n"
            );
        }
    }

    pub(crate) fn image(&mut self, area: Area, image: &Image) {
        self.0 += &format!(
            "<image {} preserveAspectRatio=\"none\" href=\"data:image/png;base64,",
            area.attributes()
        );
        base64::engine::general_purpose::STANDARD.encode_string(image.png(), &mut self.0);
        self.0 += "\"/>\n";
    }

    /// A label whose baseline passes through the point.
    pub(crate) fn text(&mut self, [x, y]: [f64; 2], label: &str, style: Type) {
        let Type { size, anchor, colour, turn, opacity } = style;
        if label.is_empty() || !(x + y).is_finite() {
            return;
        }
        self.0 += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" text-anchor="{anchor}" fill="{colour}""#
        );
        if turn != 0.0 {
            self.0 += &format!(r#" transform="rotate({turn:.0} {x:.1} {y:.1})""#);
        }
        if opacity < 1.0 {
            self.0 += &format!(r#" fill-opacity="{opacity}""#);
        }
        self.0.push('>');
        let mut baseline = 0.0;
        for run in text::runs(label) {
            let (words, dy) = (escape(&run.text), (run.drop - baseline) * size);
            let size = if run.drop == 0.0 { size } else { size * text::SCRIPT_SIZE };
            self.0 += &if run.drop == 0.0 && baseline == 0.0 {
                words
            } else {
                format!(r#"<tspan dy="{dy:.1}" font-size="{size:.1}">{words}</tspan>"#)
            };
            baseline = run.drop;
        }
        self.0 += "</text>\n";
    }
}

fn stroke(edge: Option<Colour>) -> String {
    edge.map(|colour| format!(r#" stroke="{colour}" stroke-width="0.8""#)).unwrap_or_default()
}

fn path(points: &[[f64; 2]]) -> String {
    let mut path = String::new();
    for stretch in points.split(|[x, y]| !(x + y).is_finite()) {
        for (i, point) in stretch.iter().enumerate() {
            // Renderers work in single precision.
            let [x, y] = point.map(|value| value.clamp(-1e6, 1e6));
            path += &format!("{}{x:.1} {y:.1}", if i == 0 { 'M' } else { 'L' });
        }
    }
    path
}

fn escape(text: &str) -> String {
    let not_in_xml =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(not_in_xml, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
