use std::sync::Arc;

use rayon::prelude::*;

use super::frame::Frame;
use super::order::Order;
use crate::Matrix;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};

/// Where unused lanes are put: farther than any centre, yet finite when squared or weighted by 0.
const NOWHERE: f32 = 1e18;

/// The three levels of an index.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub(super) frame: Frame,
    pub(super) order: Arc<Order>,
    /// Nodes of 16 centres: a tile per axis.
    pub(super) leaves: Vec<Tiled>,
    /// Nodes of 16 boxes around leaves: the low and high edges per axis.
    pub(super) branches: Vec<[Tiled; 2]>,
    /// The same, around branches.
    pub(super) roots: Vec<[Tiled; 2]>,
}

impl Tree {
    pub(super) fn new(frame: Frame, centres: &Matrix, order: Arc<Order>, parallel: bool) -> Self {
        let (axes, leaf_count) = (frame.dimension, order.members.len().div_ceil(TILE));
        let branch_count = leaf_count.div_ceil(TILE);
        let mut leaves = vec![Tiled::splat(NOWHERE); leaf_count * axes];
        let mut branches = vec![[Tiled::splat(NOWHERE); 2]; branch_count * axes];
        let grow = |((members, leaves), branch)| {
            Branch { frame: &frame, centres, members, leaves, branch }.dispatch()
        };
        if parallel {
            let nodes =
                order.members.par_chunks(TILE * TILE).zip(leaves.par_chunks_mut(TILE * axes));
            nodes.zip(branches.par_chunks_mut(axes)).with_min_len(4).for_each(grow);
        } else {
            order
                .members
                .chunks(TILE * TILE)
                .zip(leaves.chunks_mut(TILE * axes))
                .zip(branches.chunks_mut(axes))
                .for_each(grow);
        }

        let mut roots = vec![[Tiled::splat(NOWHERE); 2]; branch_count.div_ceil(TILE) * axes];
        for (b, branch) in branches.chunks(axes).enumerate() {
            let used = (leaf_count - b * TILE).min(TILE);
            for ([low, high], [lows, highs]) in roots[b / TILE * axes..].iter_mut().zip(branch) {
                low.0[b % TILE] = lows.0[..used].iter().copied().fold(f32::MAX, f32::min);
                high.0[b % TILE] = highs.0[..used].iter().copied().fold(f32::MIN, f32::max);
            }
        }
        Self { frame, order, leaves, branches, roots }
    }

    #[inline(always)]
    pub(super) fn leaf_count(&self) -> usize {
        self.order.members.len().div_ceil(TILE)
    }
}

/// Fills the leaves of one branch, and its boxes around them.
struct Branch<'a> {
    frame: &'a Frame,
    centres: &'a Matrix,
    members: &'a [u32],
    leaves: &'a mut [Tiled],
    branch: &'a mut [[Tiled; 2]],
}

impl Kernel for Branch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        let mut scratch = vec![Tiled::splat(0.0); self.centres.columns()];
        let leaves = self.members.chunks(TILE).zip(self.leaves.chunks_mut(self.frame.dimension));
        for (lane, (members, leaf)) in leaves.enumerate() {
            // Until the box is drawn, unused lanes repeat a member.
            let member = |i: usize| self.centres.row(members[i.min(members.len() - 1)] as usize);
            self.frame.place_tile(simd, std::array::from_fn(member), &mut scratch, leaf);
            for (tile, [low, high]) in leaf.iter_mut().zip(&mut *self.branch) {
                low.0[lane] = Tile::load(simd, tile).least();
                high.0[lane] = -(Tile::splat(simd, 0.0) - Tile::load(simd, tile)).least();
                tile.0[members.len()..].fill(NOWHERE);
            }
        }
    }
}
