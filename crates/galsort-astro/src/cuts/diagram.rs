//! Regions of a plane, bounded by simple curves.

use serde::Serialize;

/// A boundary in the (x, y) plane.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each formula names its fields")]
pub enum Curve {
    /// y = slope x + intercept.
    Line { slope: f64, intercept: f64 },
    /// A constant x. "Above" it means to its right.
    Vertical { x: f64 },
    /// y = scale / (x - pole) + level, left of the pole. Everything from the pole on is above it.
    Hyperbola { scale: f64, pole: f64, level: f64 },
    /// y = a x² + b x + c.
    Parabola { a: f64, b: f64, c: f64 },
}

impl Curve {
    /// How far a point lies above the curve.
    pub fn height(&self, x: f64, y: f64) -> f64 {
        match *self {
            Self::Line { slope, intercept } => y - (slope * x + intercept),
            Self::Vertical { x: edge } => x - edge,
            Self::Hyperbola { pole, .. } if x >= pole => f64::INFINITY,
            Self::Hyperbola { scale, pole, level } => y - (scale / (x - pole) + level),
            Self::Parabola { a, b, c } => y - ((a * x + b) * x + c),
        }
    }
}

/// One side of a curve. A point on the curve counts as below it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Condition {
    Above(Curve),
    Below(Curve),
}

impl Condition {
    fn curve(&self) -> Curve {
        let (Self::Above(curve) | Self::Below(curve)) = *self;
        curve
    }
}

/// The points that meet every condition.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Region {
    pub label: &'static str,
    pub conditions: Vec<Condition>,
}

impl Region {
    fn contains(&self, x: f64, y: f64) -> bool {
        self.conditions
            .iter()
            .all(|side| (side.curve().height(x, y) > 0.0) == matches!(side, Condition::Above(_)))
    }
}

/// A cut at one redshift.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagram {
    /// A point belongs to the first region that contains it.
    pub regions: Vec<Region>,
    /// The class of every other point.
    pub otherwise: &'static str,
    /// A region that overlaps the classes, and so is reported beside them.
    pub flag: Option<Region>,
    /// The curve that distances are measured from.
    pub ridge: Option<Curve>,
    /// How far every curve is raised.
    pub offset: f64,
}

impl Diagram {
    pub(super) fn new<const N: usize>(
        regions: [(&'static str, Vec<Condition>); N],
        otherwise: &'static str,
    ) -> Self {
        let regions = regions.map(|(label, conditions)| Region { label, conditions }).into();
        Self { regions, otherwise, flag: None, ridge: None, offset: 0.0 }
    }

    /// Red, green and blue, divided by two lines given as `[slope, intercept]`.
    ///
    /// Where the lines have crossed there is no valley, and `upper` divides red from blue.
    pub fn green_valley(lower: [f64; 2], upper: [f64; 2]) -> Self {
        let above =
            |[slope, intercept]: [f64; 2]| vec![Condition::Above(Curve::Line { slope, intercept })];
        Self::new([("red", above(upper)), ("green", above(lower))], "blue")
    }

    /// The same diagram with its curves `offset` higher.
    pub fn raised(self, offset: f64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    /// The class of a point, unless a coordinate is not finite.
    pub fn classify(&self, x: f64, y: f64) -> Option<&'static str> {
        let region = self.regions.iter().find(|region| region.contains(x, y - self.offset));
        (x.is_finite() && y.is_finite())
            .then(|| region.map_or(self.otherwise, |region| region.label))
    }

    /// Whether a point lies in the [`flag`](Self::flag) region.
    pub fn is_flagged(&self, x: f64, y: f64) -> bool {
        self.flag.as_ref().is_some_and(|region| region.contains(x, y - self.offset))
    }

    /// The height of a point above the [`ridge`](Self::ridge).
    pub fn distance(&self, x: f64, y: f64) -> Option<f64> {
        self.ridge.map(|ridge| ridge.height(x, y - self.offset))
    }

    /// Polylines of `[x, y]` points to draw: those parts of the curves, inside a window, that divide two classes.
    pub fn outlines(&self, x_range: [f64; 2], y_range: [f64; 2]) -> Vec<Vec<[f64; 2]>> {
        const STEPS: u32 = 1000;
        const NUDGE: f64 = 1e-9;
        let mut curves = Vec::new();
        for condition in self.regions.iter().chain(&self.flag).flat_map(|region| &region.conditions)
        {
            if !curves.contains(&condition.curve()) {
                curves.push(condition.curve());
            }
        }
        let along =
            |[low, high]: [f64; 2], step| low + (high - low) * f64::from(step) / f64::from(STEPS);
        let inside = |[a, b]: [f64; 2], value| (a.min(b)..=a.max(b)).contains(&value);
        let state = |x, y| (self.classify(x, y), self.is_flagged(x, y));
        let point = |curve: Curve, step| {
            let (x, y, dx, dy) = match curve {
                Curve::Vertical { x } => (x, along(y_range, step), NUDGE, 0.0),
                _ => (
                    along(x_range, step),
                    self.offset - curve.height(along(x_range, step), 0.0),
                    0.0,
                    NUDGE,
                ),
            };
            let divides = state(x - dx, y - dy) != state(x + dx, y + dy);
            (divides && inside(x_range, x) && inside(y_range, y)).then_some([x, y])
        };
        let mut lines = Vec::new();
        for curve in curves {
            let points: Vec<_> = (0..=STEPS).map(|step| point(curve, step)).collect();
            let runs = points.split(Option::is_none).filter(|run| run.len() > 1);
            lines.extend(runs.map(|run| run.iter().flatten().copied().collect()));
        }
        lines
    }
}
