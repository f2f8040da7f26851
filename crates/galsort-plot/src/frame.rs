//! The frame of a panel: its ranges, ticks, labels and colour bar.

use crate::pen::Pen;
use crate::svg::{Area, Svg, Type};
use crate::{Colour, Dash, Layer, Panel, Ramp, Ticks, raster, text};

pub(crate) const TICK_SIZE: f64 = 10.5;
pub(crate) const LABEL_SIZE: f64 = 12.0;
pub(crate) const NOTE_SIZE: f64 = 9.0;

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

    pub(crate) fn shares(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| {
            (point[axis] - self.ranges[axis][0]) / (self.ranges[axis][1] - self.ranges[axis][0])
        })
    }

    pub(crate) fn place(&self, area: Area, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.shares(point);
        [area.left + x * area.width, area.bottom() - y * area.height]
    }

    pub(crate) fn draw(&self, svg: &mut Svg, area: Area, left_margin: f64) {
        let mut pen = Pen::new(self, area);
        svg.clipped(area, |svg| pen.draw(svg, &self.panel.layers));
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
