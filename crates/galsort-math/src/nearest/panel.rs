//! Rows in single precision, sixteen to a vector, so that many meet each centre at once.

use std::ops::Range;

use crate::Rows;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};

/// A panel holds whole groups of this many tiles of rows.
pub(super) const GROUP: usize = 4;

/// Beyond this squared length, or under this share of a row's largest precision, products could
/// leave the range of single precision. Such a row is marked with NaN, which no ranking trusts.
pub(super) const LARGEST_SQUARE: f32 = 1e30;
const LEAST_SHARE: f64 = 1e-30;

/// The terms of some rows: their offsets x from an origin, or with precisions w, wx and then w.
/// Each row's precisions are scaled to at most 1, which leaves its nearest centre as it is.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub(super) origin: Vec<f64>,
    pub(super) weighted: bool,
    /// For each sixteen rows, a tile per term, and then one of their lengths, rounded up.
    pub(super) tiles: Vec<Tiled>,
}

impl Panel {
    /// A panel without rows, for rows that have precisions if `weighted`.
    pub(super) fn empty(origin: Vec<f64>, weighted: bool) -> Self {
        Self { origin, weighted, tiles: Vec::new() }
    }

    /// The same, with an origin among `rows`. A poor one only leaves more rankings in doubt.
    pub(super) fn among(rows: Rows<'_>) -> Self {
        let mut values = Vec::new();
        let middle = |j| {
            values.clear();
            values.extend(rows.iter().filter(|row| row.has(j)).take(9).map(|row| row.values[j]));
            if values.is_empty() { 0.0 } else { crate::median(&mut values) }
        };
        Self::empty((0..rows.features()).map(middle).collect(), rows.precision().is_some())
    }

    pub(super) fn terms(&self) -> usize {
        self.origin.len() * if self.weighted { 2 } else { 1 }
    }

    /// Holds all of `rows` from now on.
    pub(super) fn load(&mut self, rows: Rows<'_>) {
        Load { panel: self, rows, positions: None }.dispatch();
    }

    /// Holds the given ones of `rows` from now on.
    pub(super) fn gather(&mut self, rows: Rows<'_>, positions: &[u32]) {
        Load { panel: self, rows, positions: Some(positions) }.dispatch();
    }
}

struct Load<'a> {
    panel: &'a mut Panel,
    rows: Rows<'a>,
    positions: Option<&'a [u32]>,
}

impl Kernel for Load<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        let (terms, Panel { origin, weighted, tiles }) = (self.panel.terms(), self.panel);
        let count = self.positions.map_or(self.rows.len(), <[u32]>::len);
        let tile_count = count.div_ceil(TILE).next_multiple_of(GROUP);
        tiles.clear();
        tiles.reserve(tile_count * (terms + 1));
        for first in (0..tile_count * TILE).step_by(TILE) {
            let start = tiles.len();
            tiles.resize(start + terms + 1, Tiled::splat(0.0));
            let (offsets, rest) = tiles[start..].split_at_mut(origin.len());
            transpose(
                self.rows,
                self.positions,
                first..count.min(first + TILE),
                origin,
                offsets,
                rest,
            );

            let (zero, mut square) = (Tile::splat(simd, 0.0), Tile::splat(simd, 0.0));
            for (j, stored) in offsets.iter_mut().enumerate() {
                let (mut offset, mut term) = (Tile::load(simd, stored), Tile::load(simd, stored));
                if *weighted {
                    let weight = Tile::load(simd, &rest[j]);
                    offset = weight.equals(zero).select(zero, offset);
                    term = weight * offset;
                    *stored = term.store();
                }
                square = term.mul_add(offset, square);
            }
            let length = square.sqrt() * Tile::splat(simd, 1.0 + rounding(terms));
            let in_range = square.below(Tile::splat(simd, LARGEST_SQUARE));
            tiles[start + terms] = in_range.select(length, Tile::splat(simd, f32::NAN)).store();
        }
    }
}

/// Writes the offsets and weights of some rows, a lane each. Inlined into a kernel, this would become
/// scatter instructions, which are slower than plain stores.
#[inline(never)]
fn transpose(
    rows: Rows<'_>,
    positions: Option<&[u32]>,
    range: Range<usize>,
    origin: &[f64],
    offsets: &mut [Tiled],
    weights: &mut [Tiled],
) {
    for (lane, i) in (0..TILE).zip(range) {
        if let Some(&later) = positions.and_then(|at| at.get(i + TILE)) {
            rows.prefetch(later as usize);
        }
        let row = rows.row(positions.map_or(i, |at| at[i] as usize));
        for ((tile, value), origin) in offsets.iter_mut().zip(row.values).zip(origin) {
            tile.0[lane] = (value - origin) as f32;
        }
        let Some(precision) = row.precision else { continue };
        let scale = precision.iter().fold(0.0, |a, &b| if b > a { b } else { a }).recip();
        for (tile, &precision) in weights.iter_mut().zip(precision) {
            let lost = precision > 0.0 && precision * scale < LEAST_SHARE;
            tile.0[lane] = if lost { f32::NAN } else { (precision * scale) as f32 };
        }
    }
}

/// Twice the relative error of a sum of this many products, with the rounding of their factors.
pub(super) fn rounding(terms: usize) -> f32 {
    (terms + 8) as f32 * f32::EPSILON
}
