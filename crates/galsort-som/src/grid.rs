use serde::{Deserialize, Serialize};

use crate::Error;

/// How cells are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lattice {
    /// Squares, each with 8 neighbours: corners count.
    #[default]
    #[serde(rename = "rect")]
    Rectangular,
    /// Hexagons, each with 6 neighbours. Odd rows are shifted half a cell to the right.
    #[serde(rename = "hex")]
    Hexagonal,
}

/// The geometry of a map, for training, measures and figures alike. Cell `y * width + x` is in
/// column `x` and row `y`, and adjacent cells are 1 apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(usize, usize, Lattice, bool)", into = "(usize, usize, Lattice, bool)")]
pub struct Grid {
    width: usize,
    height: usize,
    lattice: Lattice,
    torus: bool,
}

impl Grid {
    /// A grid whose opposite edges meet if `torus` is set.
    pub fn new(width: usize, height: usize, lattice: Lattice, torus: bool) -> Result<Self, Error> {
        if ![width, height].iter().all(|side| (1..=2048).contains(side)) || width * height > 1 << 20
        {
            return Err(Error::GridSize { width, height });
        }
        if torus && lattice == Lattice::Hexagonal && height % 2 == 1 {
            return Err(Error::OddHexagonalTorus(height));
        }
        Ok(Self { width, height, lattice, torus })
    }

    /// A flat grid of squares.
    pub fn rectangular(width: usize, height: usize) -> Result<Self, Error> {
        Self::new(width, height, Lattice::Rectangular, false)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// How cells are packed.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// Whether opposite edges meet.
    pub fn is_torus(&self) -> bool {
        self.torus
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.width * self.height
    }

    /// A cell's column and row.
    #[inline]
    pub fn coordinates(&self, cell: usize) -> (usize, usize) {
        // Cells fit 32 bits, in which division is quicker.
        let y = (cell as u32 / self.width as u32) as usize;
        (cell - y * self.width, y)
    }

    /// A cell's centre in the plane.
    pub fn position(&self, cell: usize) -> (f64, f64) {
        let (x, y) = self.coordinates(cell);
        (x as f64 + self.shift(y), y as f64 * self.row_spacing())
    }

    /// The distance between two cells' centres; on a torus, the short way round.
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        self.squared_distance(a, b).sqrt()
    }

    /// Whether two cells touch, at an edge or at a corner.
    #[inline]
    pub fn are_neighbours(&self, a: usize, b: usize) -> bool {
        // Touching cells are 1 or sqrt 2 apart, and the next nearest sqrt 3 or 2.
        a != b && self.squared_distance(a, b) < 2.5
    }

    /// The cells that touch `cell`, each once and in order.
    pub fn neighbours(&self, cell: usize) -> Vec<usize> {
        let (x, y) = self.coordinates(cell);
        let around = |at: usize, size: usize| [at + size - 1, at, at + 1].map(|i| i % size);
        let rows = around(y, self.height).into_iter();
        let mut cells: Vec<usize> =
            rows.flat_map(|y| around(x, self.width).map(|x| y * self.width + x)).collect();
        cells.retain(|&other| self.are_neighbours(cell, other));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    #[inline]
    fn squared_distance(&self, a: usize, b: usize) -> f64 {
        let ((ax, ay), (bx, by)) = (self.coordinates(a), self.coordinates(b));
        let across = self.across(ax as f64 - bx as f64 + self.shift(ay) - self.shift(by));
        across.powi(2) + self.down(ay as f64 - by as f64).powi(2)
    }

    /// The kinds of row: 2 if every other one is shifted, and otherwise 1.
    pub(crate) fn parities(&self) -> usize {
        if self.lattice == Lattice::Hexagonal { 2 } else { 1 }
    }

    /// How far row `y` is shifted to the right.
    pub(crate) fn shift(&self, y: usize) -> f64 {
        if self.lattice == Lattice::Hexagonal && y % 2 == 1 { 0.5 } else { 0.0 }
    }

    /// The horizontal distance of an offset in columns.
    pub(crate) fn across(&self, columns: f64) -> f64 {
        self.wrapped(columns, self.width)
    }

    /// The vertical distance of an offset in rows.
    pub(crate) fn down(&self, rows: f64) -> f64 {
        self.wrapped(rows, self.height) * self.row_spacing()
    }

    fn wrapped(&self, offset: f64, size: usize) -> f64 {
        if self.torus { offset.abs().min(size as f64 - offset.abs()) } else { offset.abs() }
    }

    fn row_spacing(&self) -> f64 {
        if self.lattice == Lattice::Hexagonal { 0.75f64.sqrt() } else { 1.0 }
    }
}

impl TryFrom<(usize, usize, Lattice, bool)> for Grid {
    type Error = Error;

    fn try_from(
        (width, height, lattice, torus): (usize, usize, Lattice, bool),
    ) -> Result<Self, Error> {
        Self::new(width, height, lattice, torus)
    }
}

impl From<Grid> for (usize, usize, Lattice, bool) {
    fn from(grid: Grid) -> Self {
        (grid.width, grid.height, grid.lattice, grid.torus)
    }
}
