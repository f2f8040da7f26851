//! What a panel can hold. Positions are in the units of its axes, and NaN means "not drawn".

use crate::Colour;
use crate::axis::{bulk, extent};

/// The pattern of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Dash {
    Solid,
    Dashed,
    Dotted,
}

/// The shape of a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Shape {
    Dot,
    Ring,
    Star,
}

/// Where a group lies along one axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The first quartile, the median and the third quartile.
    pub quartiles: [f64; 3],
    /// The half axis of its ellipse, such as the NMAD; 0 for none.
    pub radius: f64,
}

impl Spread {
    /// No spread at all.
    pub fn exactly(value: f64) -> Self {
        Self { quartiles: [value; 3], radius: 0.0 }
    }
}

/// The cells of a map, numbered along each row from the bottom left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lattice {
    /// Cells in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Whether cells are hexagons, with the odd rows half a cell to the right.
    pub hexagonal: bool,
}

impl Lattice {
    /// The distance between rows, in cell widths.
    pub(crate) fn pitch(self) -> f64 {
        if self.hexagonal { 0.75f64.sqrt() } else { 1.0 }
    }

    /// The width and height of the whole, in cell widths.
    pub fn size(self) -> [f64; 2] {
        let shift = if self.hexagonal { 0.5 } else { 0.0 };
        [self.width as f64 + shift, self.height as f64 * self.pitch()]
    }
}

/// One thing drawn in a panel.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Layer {
    /// Any number of points, darker where they crowd. Where colours overlap they mix, so no class hides
    /// another. `colours` holds one for each point, or one for all. Points beyond the axes are counted on the panel.
    Cloud { x: Vec<f64>, y: Vec<f64>, colours: Vec<Colour> },
    /// Counts of points in bins, on a logarithmic scale with its own colour bar.
    Density { x: Vec<f64>, y: Vec<f64> },
    /// A line through data.
    Line { points: Vec<[f64; 2]>, colour: Colour, width: f64, dash: Dash },
    /// A line of reference, such as a published cut, which does not widen the axes.
    Guide { points: Vec<[f64; 2]>, dash: Dash },
    /// A line across the panel at `at` on the x axis (if `vertical`) or the y axis, with a label.
    Rule { vertical: bool, at: f64, label: String, dash: Dash },
    /// A few marked points.
    Markers { points: Vec<[f64; 2]>, colour: Colour, shape: Shape },
    /// A filled outline.
    Polygon { points: Vec<[f64; 2]>, colour: Colour, opacity: f64 },
    /// A group's median with bars to its quartiles, an ellipse, and a short label on the median.
    Group { x: Spread, y: Spread, colour: Colour, label: String },
    /// A label centred on a point.
    Label { at: [f64; 2], text: String, colour: Colour },
    /// A name beside a point, moved clear of other names.
    Name { at: [f64; 2], text: String },
    /// A colour for each cell of a map. It fills the panel.
    Cells { lattice: Lattice, colours: Vec<Colour> },
    /// A pie in each cell of a map. `counts` holds, cell after cell, a count for each of `colours`.
    Pies { lattice: Lattice, counts: Vec<f64>, colours: Vec<Colour> },
}

impl Layer {
    /// A solid line of ordinary weight.
    pub fn line(points: Vec<[f64; 2]>, colour: Colour) -> Self {
        Self::Line { points, colour, width: 1.5, dash: Dash::Solid }
    }

    /// A filled rectangle.
    pub fn rectangle(
        [left, right]: [f64; 2],
        [low, high]: [f64; 2],
        colour: Colour,
        opacity: f64,
    ) -> Self {
        Self::Polygon {
            points: vec![[left, low], [right, low], [right, high], [left, high]],
            colour,
            opacity,
        }
    }

    /// A histogram whose equal bins span `range`.
    pub fn histogram([low, high]: [f64; 2], heights: &[f64], colour: Colour) -> Self {
        let edge = |i: usize| low + (high - low) * i as f64 / heights.len() as f64;
        let steps = heights
            .iter()
            .enumerate()
            .flat_map(|(i, &height)| [[edge(i), height], [edge(i + 1), height]]);
        Self::Polygon {
            points: steps.chain([[high, 0.0], [low, 0.0]]).collect(),
            colour,
            opacity: 1.0,
        }
    }

    /// The range that this layer asks of axis 0 (x) or 1 (y).
    pub(crate) fn reach(&self, axis: usize) -> Option<[f64; 2]> {
        match self {
            Self::Cloud { x, y, .. } | Self::Density { x, y } => bulk([x, y][axis]),
            Self::Line { points, .. }
            | Self::Markers { points, .. }
            | Self::Polygon { points, .. } => extent(points.iter().map(|point| point[axis])),
            Self::Group { x, y, .. } => {
                let Spread { quartiles: [low, median, high], radius } = *[x, y][axis];
                extent([low, high, median - radius, median + radius])
            }
            Self::Label { at, .. } | Self::Name { at, .. } => extent([at[axis]]),
            Self::Guide { .. } | Self::Rule { .. } | Self::Cells { .. } | Self::Pies { .. } => None,
        }
    }
}
