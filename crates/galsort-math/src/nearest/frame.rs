use std::sync::Arc;

use super::order::Order;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Error, Moments, Pca, Rows};

/// The single-precision coordinates in which an index is searched: centred on the centres, in
/// units of their spread, and if possible along their principal axes, where boxes fit best.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) origin: Vec<f64>,
    pub(super) inverse_unit: f64,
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
        self.transpose(centres, scratch);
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

    /// Inlined into a kernel, this would become scatter instructions, which are slower.
    #[inline(never)]
    fn transpose(&self, centres: [&[f64]; TILE], offsets: &mut [Tiled]) {
        for (lane, centre) in centres.iter().enumerate() {
            for ((offsets, value), origin) in offsets.iter_mut().zip(*centre).zip(&self.origin) {
                offsets.0[lane] = ((value - origin) * self.inverse_unit) as f32;
            }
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
        // Several rows at a time, since each one's sum is a chain of dependent steps.
        const WAYS: usize = 4;
        let (p, width) = (origin.len(), dimension.div_ceil(TILE));
        let mut tiles = vec![Tiled::splat(0.0); self.rows.len().next_multiple_of(WAYS) * width];
        let mut offsets = vec![0.0f32; WAYS * p];
        for (rows, tiles) in self.rows.chunks(WAYS).zip(tiles.chunks_exact_mut(WAYS * width)) {
            for (row, offsets) in rows.iter().zip(offsets.chunks_exact_mut(p)) {
                for ((offset, value), origin) in offsets.iter_mut().zip(row.values).zip(origin) {
                    *offset = ((value - origin) * inverse_unit) as f32;
                }
                for (offset, &precision) in offsets.iter_mut().zip(row.precision.unwrap_or(&[])) {
                    *offset = if precision > 0.0 { *offset } else { 0.0 };
                }
            }
            let offsets: [&[f32]; WAYS] = std::array::from_fn(|way| &offsets[way * p..][..p]);
            for (part, loadings) in loadings.chunks_exact(p).enumerate() {
                let mut points = [Tile::splat(simd, 0.0); WAYS];
                for (j, loading) in loadings.iter().enumerate() {
                    for (point, offsets) in points.iter_mut().zip(offsets) {
                        *point = Tile::splat(simd, offsets[j])
                            .mul_add(Tile::load(simd, loading), *point);
                    }
                }
                for (way, point) in points.into_iter().enumerate() {
                    tiles[way * width + part] = point.store();
                }
            }
        }
        Points { tiles, dimension: *dimension }
    }
}
