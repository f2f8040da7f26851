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
    #[inline(always)]
    pub(super) fn nearest_branch(self) -> usize {
        let mut nearest = Leaders::<S, false>::new(self.simd, f32::MAX);
        for root in 0..self.tree.roots.len() / self.point.len() {
            nearest.offer(self.to_node(&self.tree.roots, root), root);
        }
        (nearest.podium().0 as usize).min(self.tree.branches.len() / self.point.len() - 1)
    }

    #[inline(always)]
    pub(super) fn nearest_leaf(self, branch: usize) -> usize {
        let lane = first_least(self.simd, self.to_node(&self.tree.branches, branch));
        (branch * TILE + lane).min(self.tree.leaves.len() / self.point.len() - 1)
    }

    /// A distance that the result is under, from one leaf.
    #[inline(always)]
    pub(super) fn first_bar<const TWO: bool>(self, leaf: usize) -> f32 {
        let mut leaders = Leaders::<S, TWO>::new(self.simd, FARTHEST);
        leaders.offer(self.to_node(&self.tree.leaves, leaf), leaf);
        leaders.bar().next_up().min(FARTHEST)
    }

    /// A bit for each of a node's boxes that could hold something under the bar.
    #[inline(always)]
    pub(super) fn boxes_under(self, bar: f32, nodes: &[[Tiled; 2]], node: usize) -> u32 {
        self.to_node(nodes, node).below(Tile::splat(self.simd, bar)).bits()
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
    fn to_node(self, nodes: &[impl Extent], node: usize) -> Tile<S> {
        let axes = self.point.len();
        let (node, zero) = (&nodes[node * axes..][..axes], Tile::splat(self.simd, 0.0));
        // Two running sums halve a long chain of dependent steps.
        let (mut even, mut odd) = (zero, zero);
        let pairs = if axes > 6 { axes / 2 } else { 0 };
        for (pair, (x, node)) in self
            .point
            .as_chunks::<2>()
            .0
            .iter()
            .zip(node.as_chunks::<2>().0)
            .take(pairs)
            .enumerate()
        {
            even = self.add_square(even, node[0].gap(self.simd, x[0]), 2 * pair);
            odd = self.add_square(odd, node[1].gap(self.simd, x[1]), 2 * pair + 1);
        }
        for (axis, (&x, node)) in self.point.iter().zip(node).enumerate().skip(2 * pairs) {
            even = self.add_square(even, node.gap(self.simd, x), axis);
        }
        if pairs > 0 { even + odd } else { even }
    }

    #[inline(always)]
    fn add_square(self, sum: Tile<S>, gap: Tile<S>, axis: usize) -> Tile<S> {
        let weighted =
            if WEIGHTED { gap * Tile::splat(self.simd, self.weights[axis]) } else { gap };
        weighted.mul_add(gap, sum)
    }
}

/// Sixteen points or intervals on one axis.
trait Extent {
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
