//! Figures, panels and legends.

use crate::axis::{extent, widened};
use crate::{Axis, Colour, ColourBar, Dash, Layer};

/// An entry of a legend.
#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    /// What it stands for.
    pub label: String,
    /// Its colour.
    pub colour: Colour,
    /// The pattern of its line; a square of colour if none.
    pub dash: Option<Dash>,
}

impl Key {
    /// A square of colour.
    pub fn patch(label: impl Into<String>, colour: Colour) -> Self {
        Self { label: label.into(), colour, dash: None }
    }

    /// A stretch of line.
    pub fn line(label: impl Into<String>, colour: Colour, dash: Dash) -> Self {
        Self { label: label.into(), colour, dash: Some(dash) }
    }
}

/// A pair of axes and what is drawn between them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Panel {
    /// A line above the frame.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Drawn in order.
    pub layers: Vec<Layer>,
    /// A scale to the right of the frame.
    pub colour_bar: Option<ColourBar>,
    /// A legend under this panel.
    pub legend: Vec<Key>,
}

impl Panel {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, ..Self::default() }
    }

    /// A panel without axes, for a map.
    pub fn bare() -> Self {
        Self::new(Axis::bare(), Axis::bare())
    }

    /// Sets the title.
    pub fn titled(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Adds a layer on top.
    pub fn with(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    /// The ends of axis 0 (x) or 1 (y).
    pub(crate) fn range(&self, axis: usize) -> [f64; 2] {
        if let Some(range) = [&self.x, &self.y][axis].range {
            return widened(range);
        }
        let reach = extent(self.layers.iter().filter_map(|layer| layer.reach(axis)).flatten());
        let [low, high] = widened(reach.unwrap_or([0.0, 1.0]));
        let margin = 0.05 * (high - low);
        [low - margin, high + margin]
    }
}

/// A grid of panels.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// The heading.
    pub title: String,
    /// Small print under the heading, such as the sample's name.
    pub stamp: String,
    /// A word written across the whole figure, such as SIMULATED.
    pub watermark: String,
    /// Row after row.
    pub panels: Vec<Panel>,
    /// Panels in a row.
    pub columns: usize,
    /// The width and height of each frame, in CSS pixels.
    pub panel_size: [f64; 2],
    /// A legend under the whole grid.
    pub legend: Vec<Key>,
}

impl Figure {
    /// Panels of ordinary size, `columns` to a row.
    pub fn grid(panels: Vec<Panel>, columns: usize) -> Self {
        let columns = columns.min(panels.len());
        let panel_size = match columns {
            0 | 1 => [440.0, 320.0],
            2 => [320.0, 260.0],
            _ => [240.0, 210.0],
        };
        let (title, stamp, watermark) = Default::default();
        Self { title, stamp, watermark, panels, columns, panel_size, legend: Vec::new() }
    }

    /// Sets the heading.
    pub fn titled(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Sets the size of each frame.
    pub fn sized(mut self, width: f64, height: f64) -> Self {
        self.panel_size = [width, height];
        self
    }

    /// Sets the legend.
    pub fn keyed(mut self, legend: Vec<Key>) -> Self {
        self.legend = legend;
        self
    }

    /// Gives one range to all horizontal axes with the same label, and likewise to the vertical ones.
    pub fn sharing_axes(mut self) -> Self {
        for axis in 0..2 {
            let of = |panel: &Panel| {
                let drawn = panel.layers.iter().any(|layer| layer.reach(axis).is_some());
                ([&panel.x, &panel.y][axis].label.clone(), drawn.then(|| panel.range(axis)))
            };
            let ranges: Vec<_> = self.panels.iter().map(of).collect();
            for panel in &mut self.panels {
                let own = if axis == 0 { &mut panel.x } else { &mut panel.y };
                let alike = ranges.iter().filter(|(label, _)| *label == own.label);
                own.range = own.range.or(extent(alike.filter_map(|(_, range)| *range).flatten()));
            }
        }
        self
    }
}
