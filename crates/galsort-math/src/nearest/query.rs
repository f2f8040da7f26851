//! One row's distances from the nodes of a [`Tree`].

use super::leaders::{Leaders, first_least};
use super::tree::Tree;
use super::visits::Visit;
use crate::simd::{Isa, TILE, Tile, Tiled};

/// Beyond this squared distance, in units of the centres' spread, single precision could miss the
/// stated accuracy, and the row is searched in double precision.
const FARTHEST: f32 = 400.0;

#[derive(Clone, Copy)]
pub(super) struct Query<'a, S: Isa, const WEIGHTED: bool> {
    pub(super) simd: S,
    pub(super) tree: &'a Tree,
    pub(super) point: &'a [f32],
    pub(super) weights: &'a [f32],
}

impl<S: Isa, const WEIGHTED: bool> Query<'_, S, WEIGHTED> {
    /// The leaf whose box is nearest in a branch.
    #[inline(always)]
    pub(super) fn nearest_leaf(self, branch: usize) -> usize {
        let lane = first_least(self.simd, self.to_node(&self.tree.branches, branch));
        (branch * TILE + lane).min(self.tree.leaf_count() - 1)
    }

    /// A distance that the result is under, from one leaf.
    #[inline(always)]
    pub(super) fn first_bar<const TWO: bool>(self, leaf: usize) -> f32 {
        let mut leaders = Leaders::<S, TWO>::new(self.simd, FARTHEST);
        leaders.offer(self.to_node(&self.tree.leaves, leaf), leaf);
        leaders.bar().next_up().min(FARTHEST)
    }

    /// The places of the nearest centres under the bar in these leaves; see [`Leaders::podium`].
    #[inline(always)]
    pub(super) fn best_in<const TWO: bool>(self, leaves: &[Visit], bar: f32) -> (u32, u32) {
        let mut leaders = Leaders::<S, TWO>::new(self.simd, bar);
        for leaf in leaves {
            leaders.offer(self.to_node(&self.tree.leaves, leaf.node()), leaf.node());
        }
        leaders.podium()
    }

    /// The squared distances to a node's centres or boxes. Both are rounded in the same steps, so a
    /// box is never farther than a centre inside it.
    #[inline(always)]
    pub(super) fn to_node(self, nodes: &[impl Extent], node: usize) -> Tile<S> {
        let axes = self.point.len();
        let (node, zero) = (&nodes[node * axes..][..axes], Tile::splat(self.simd, 0.0));
        // Two running sums halve a long chain of dependent steps.
        let (mut even, mut odd) = (zero, zero);
        let ((xs, last_x), (extents, last)) = (self.point.as_chunks::<2>(), node.as_chunks::<2>());
        for (pair, (x, extents)) in xs.iter().zip(extents).enumerate() {
            even = self.add_square(even, extents[0].gap(self.simd, x[0]), 2 * pair);
            odd = self.add_square(odd, extents[1].gap(self.simd, x[1]), 2 * pair + 1);
        }
        if let ([x], [extent]) = (last_x, last) {
            even = self.add_square(even, extent.gap(self.simd, *x), axes - 1);
        }
        even + odd
    }

    #[inline(always)]
    fn add_square(self, sum: Tile<S>, gap: Tile<S>, axis: usize) -> Tile<S> {
        let weighted =
            if WEIGHTED { gap * Tile::splat(self.simd, self.weights[axis]) } else { gap };
        weighted.mul_add(gap, sum)
    }
}

/// Sixteen points or intervals on one axis.
pub(super) trait Extent {
    /// How far `x` lies from each.
    fn gap<S: Isa>(&self, simd: S, x: f32) -> Tile<S>;
}

impl Extent for Tiled {
    #[inline(always)]
    fn gap<S: Isa>(&self, simd: S, x: f32) -> Tile<S> {
        Tile::splat(simd, x) - Tile::load(simd, self)
    }
}

impl Extent for [Tiled; 2] {
    #[inline(always)]
    fn gap<S: Isa>(&self, simd: S, x: f32) -> Tile<S> {
        let x = Tile::splat(simd, x);
        x - x.max(Tile::load(simd, &self[0])).min(Tile::load(simd, &self[1]))
    }
}
