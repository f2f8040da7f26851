use std::sync::Arc;

use super::order::Order;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Error, Moments, Pca, Rows};

/// The single-precision coordinates in which an index is searched: centred on the centres, in
/// units of their spread, and if possible along their principal axes, where boxes fit best.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    origin: Vec<f64>,
    inverse_unit: f64,
    /// For each tile of axes, each feature's loadings.
    loadings: Vec<Tiled>,
    pub(super) dimension: usize,
}

impl Frame {
    pub(super) fn new(centres: Rows<'_>) -> Result<Self, Error> {
        // Along an axis with a smaller share of the variance all centres are alike in single
        // precision, so it adds the same to every distance.
        const NULL_SHARE: f64 = 1e-14;
        let pca =
            Pca::from_moments(Moments::about(&centres, centres.row(centres.len() / 2).values)?)?;
        let variance: f64 = pca.variances.iter().sum();
        let rank = pca.variances.iter().filter(|&&along| along > NULL_SHARE * variance).count();
        let inverse_unit = if variance > 0.0 { variance.sqrt().recip() } else { 1.0 };
        Ok(Self::along(pca.mean, inverse_unit, rank.max(1), |axis, j| pca.axes[(axis, j)]))
    }

    /// The frame along the original features, which are what precisions weigh.
    pub(super) fn unrotated(&self) -> Self {
        Self::along(self.origin.clone(), self.inverse_unit, self.origin.len(), |i, j| {
            f64::from(i == j)
        })
    }

    fn along(
        origin: Vec<f64>,
        inverse_unit: f64,
        dimension: usize,
        loading: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let p = origin.len();
        let mut loadings = vec![Tiled::splat(0.0); dimension.div_ceil(TILE) * p];
        for i in 0..dimension {
            (0..p).for_each(|j| loadings[i / TILE * p + j].0[i % TILE] = loading(i, j) as f32);
        }
        Self { origin, inverse_unit, loadings, dimension }
    }

    /// Groups the rows into compact leaves and branches.
    pub(super) fn group(&self, rows: Rows<'_>) -> Arc<Order> {
        Arc::new(Order::new(rows.len(), &self.place(rows)))
    }

    /// The coordinates of 16 centres, a tile per axis. `scratch` has a tile per feature.
    #[inline(always)]
    pub(super) fn place_tile<S: Isa>(
        &self,
        simd: S,
        centres: [&[f64]; TILE],
        scratch: &mut [Tiled],
        tiles: &mut [Tiled],
    ) {
        for (lane, centre) in centres.iter().enumerate() {
            for ((offsets, value), origin) in scratch.iter_mut().zip(*centre).zip(&self.origin) {
                offsets.0[lane] = ((value - origin) * self.inverse_unit) as f32;
            }
        }
        for (axis, tile) in tiles.iter_mut().enumerate() {
            let mut sum = Tile::splat(simd, 0.0);
            for (offsets, loading) in
                scratch.iter().zip(&self.loadings[axis / TILE * scratch.len()..])
            {
                sum = Tile::load(simd, offsets)
                    .mul_add(Tile::splat(simd, loading.0[axis % TILE]), sum);
            }
            *tile = sum.store();
        }
    }

    /// The coordinates of each row. A missing entry is put at the origin.
    pub(super) fn place(&self, rows: Rows<'_>) -> Points {
        Place { frame: self, rows }.dispatch()
    }
}

/// Coordinates in a [`Frame`].
pub(super) struct Points {
    tiles: Vec<Tiled>,
    dimension: usize,
}

impl Points {
    #[inline(always)]
    pub(super) fn get(&self, i: usize) -> &[f32] {
        let lanes: &[f32] = bytemuck::cast_slice(&self.tiles);
        &lanes[i * self.dimension.next_multiple_of(TILE)..][..self.dimension]
    }
}

struct Place<'a> {
    frame: &'a Frame,
    rows: Rows<'a>,
}

impl Kernel for Place<'_> {
    type Output = Points;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Points {
        let Frame { origin, inverse_unit, loadings, dimension } = self.frame;
        let mut tiles = Vec::with_capacity(self.rows.len() * dimension.div_ceil(TILE));
        for i in 0..self.rows.len() {
            let row = self.rows.row(i);
            for first in 0..dimension.div_ceil(TILE) {
                let loadings = &loadings[first * origin.len()..];
                let mut point = Tile::splat(simd, 0.0);
                for (j, ((value, origin), loading)) in
                    row.values.iter().zip(origin).zip(loadings).enumerate()
                {
                    let offset = if row.has(j) { (value - origin) * inverse_unit } else { 0.0 };
                    point =
                        Tile::splat(simd, offset as f32).mul_add(Tile::load(simd, loading), point);
                }
                tiles.push(point.store());
            }
        }
        Points { tiles, dimension: *dimension }
    }
}
