//! The descent of a [`Tree`], one row at a time.

use super::frame::Points;
use super::tree::Tree;
use super::{Nearest, brute_force_nearest, squared_distance};
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Matrix, Rows};

/// Beyond this squared distance, in units of the centres' spread, single precision could miss the
/// stated accuracy, and the row is searched in double precision.
const FARTHEST: f32 = 400.0;

/// Stands for a number of axes that is only known at run time.
const ANY: usize = 0;

pub(super) struct Search<'a, const TWO: bool> {
    pub(super) tree: &'a Tree,
    pub(super) centres: &'a Matrix,
    pub(super) rows: Rows<'a>,
    pub(super) points: &'a Points,
    pub(super) found: &'a mut [Nearest],
    /// Whether `found` holds earlier answers.
    pub(super) again: bool,
}

impl<const TWO: bool> Kernel for Search<'_, TWO> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        // With few axes the loops over them cost as much as their bodies, so they are unrolled.
        match self.tree.frame.dimension {
            _ if self.rows.precision().is_some() => self.each_row::<S, true, ANY>(simd),
            3 => self.each_row::<S, false, 3>(simd),
            4 => self.each_row::<S, false, 4>(simd),
            5 => self.each_row::<S, false, 5>(simd),
            6 => self.each_row::<S, false, 6>(simd),
            _ => self.each_row::<S, false, ANY>(simd),
        }
    }
}

impl<const TWO: bool> Search<'_, TWO> {
    #[inline(always)]
    fn each_row<S: Isa, const WEIGHTED: bool, const AXES: usize>(self, simd: S) {
        let axes = if AXES == ANY { self.tree.frame.dimension } else { AXES };
        let roots = self.tree.roots.len() / axes;
        let mut weights = vec![1.0; if WEIGHTED { axes * self.found.len() } else { 0 }];
        for (weights, precision) in
            weights.chunks_mut(axes).zip(self.rows.precision().unwrap_or_default().chunks(axes))
        {
            let largest = precision.iter().copied().fold(0.0, f64::max);
            if largest > 0.0 {
                weights.iter_mut().zip(precision).for_each(|(w, p)| *w = (p / largest) as f32);
            }
        }
        let query = |i: usize| Query::<S, WEIGHTED> {
            simd,
            tree: self.tree,
            point: &self.points.get(i)[..axes],
            weights: if WEIGHTED { &weights[i * axes..][..axes] } else { &[] },
        };

        // Each stage is a chain of dependent steps. Doing it for all rows lets the chains overlap.
        let mut homes = Vec::with_capacity(self.found.len());
        if self.again {
            let leaves = &self.tree.order.leaves;
            homes.extend(
                self.found
                    .iter()
                    .map(|found| leaves.get(found.index as usize).map_or(0, |&leaf| leaf as usize)),
            );
        } else {
            for i in 0..self.found.len() {
                homes.push(query(i).nearest_branch());
            }
            for (i, home) in homes.iter_mut().enumerate() {
                *home = query(i).nearest_leaf(*home);
            }
        }
        let mut bars = Vec::with_capacity(homes.len());
        let mut branches = Vec::with_capacity(homes.len() * roots);
        for (i, &home) in homes.iter().enumerate() {
            bars.push(query(i).first_bar::<TWO>(home));
        }
        for (i, &bar) in bars.iter().enumerate() {
            for root in 0..roots {
                branches.push(
                    query(i).to_boxes(&self.tree.roots, root).below(Tile::splat(simd, bar)).bits(),
                );
            }
        }
        for (i, (found, branches)) in
            self.found.iter_mut().zip(branches.chunks_exact(roots)).enumerate()
        {
            (found.index, found.runner_up) = query(i).descend::<TWO>(branches, bars[i]).podium();
        }
        for (found, row) in self.found.iter_mut().zip(self.rows.iter()) {
            let order = &self.tree.order.members;
            *found = match (order.get(found.index as usize), order.get(found.runner_up as usize)) {
                // A row with no feature at all was searched with stand-in weights.
                (Some(&index), Some(&runner_up)) if (0..axes).any(|j| !WEIGHTED || row.has(j)) => {
                    let distance = squared_distance(row, self.centres.row(index as usize)).sqrt();
                    Nearest { index, runner_up, distance }
                }
                _ => {
                    let exact = brute_force_nearest(row, self.centres);
                    Nearest { runner_up: if TWO { exact.runner_up } else { exact.index }, ..exact }
                }
            };
        }
    }
}

#[derive(Clone, Copy)]
struct Query<'a, S: Isa, const WEIGHTED: bool> {
    simd: S,
    tree: &'a Tree,
    point: &'a [f32],
    weights: &'a [f32],
}

impl<S: Isa, const WEIGHTED: bool> Query<'_, S, WEIGHTED> {
    #[inline(always)]
    fn nearest_branch(self) -> usize {
        let mut nearest = Leaders::<S, false>::new(self.simd, f32::MAX);
        for root in 0..self.tree.roots.len() / self.point.len() {
            nearest.offer(self.to_boxes(&self.tree.roots, root), root);
        }
        (nearest.podium().0 as usize).min(self.tree.branches.len() / self.point.len() - 1)
    }

    #[inline(always)]
    fn nearest_leaf(self, branch: usize) -> usize {
        let lane = first_least(self.simd, self.to_boxes(&self.tree.branches, branch));
        (branch * TILE + lane).min(self.tree.leaves.len() / self.point.len() - 1)
    }

    /// A distance that the result is under, from one leaf.
    #[inline(always)]
    fn first_bar<const TWO: bool>(self, leaf: usize) -> f32 {
        let mut leaders = Leaders::<S, TWO>::new(self.simd, FARTHEST);
        leaders.offer(self.to_centres(leaf), leaf);
        leaders.bar().next_up().min(FARTHEST)
    }

    /// Opens the leaves that could hold something under the bar, and lowers the bar as it goes.
    /// `branches` has a bit for each branch that is worth a look, root by root.
    #[inline(always)]
    fn descend<const TWO: bool>(self, branches: &[u32], bar: f32) -> Leaders<S, TWO> {
        let mut leaders = Leaders::<S, TWO>::new(self.simd, bar);
        let mut bar = Tile::splat(self.simd, bar);
        for (four, roots) in branches.chunks(4).enumerate() {
            // The end of each loop over bits is mispredicted, so four roots share one.
            let mut branches =
                roots.iter().rev().fold(0, |all, &bits| all << TILE | u64::from(bits));
            while branches != 0 {
                let branch = four * 4 * TILE + branches.trailing_zeros() as usize;
                let mut leaves = self.to_boxes(&self.tree.branches, branch).below(bar).bits();
                // The bar lags a branch behind, so that the next boxes need not wait for these leaves.
                bar = Tile::splat(self.simd, leaders.bar());
                while leaves != 0 {
                    let leaf = branch * TILE + leaves.trailing_zeros() as usize;
                    leaders.offer(self.to_centres(leaf), leaf);
                    leaves &= leaves - 1;
                }
                branches &= branches - 1;
            }
        }
        leaders
    }

    /// The squared distances to a leaf's centres.
    #[inline(always)]
    fn to_centres(self, leaf: usize) -> Tile<S> {
        let axes = self.point.len();
        let mut distance = Tile::splat(self.simd, 0.0);
        for (axis, (&x, centres)) in
            self.point.iter().zip(&self.tree.leaves[leaf * axes..][..axes]).enumerate()
        {
            distance = self.add_square(
                distance,
                Tile::splat(self.simd, x) - Tile::load(self.simd, centres),
                axis,
            );
        }
        distance
    }

    /// The squared distances to a node's boxes. They are rounded in the same steps as distances to
    /// centres, so none can exceed the distance to a centre inside.
    #[inline(always)]
    fn to_boxes(self, nodes: &[[Tiled; 2]], node: usize) -> Tile<S> {
        let axes = self.point.len();
        let mut distance = Tile::splat(self.simd, 0.0);
        for (axis, (&x, [low, high])) in
            self.point.iter().zip(&nodes[node * axes..][..axes]).enumerate()
        {
            let x = Tile::splat(self.simd, x);
            let gap = x - x.max(Tile::load(self.simd, low)).min(Tile::load(self.simd, high));
            distance = self.add_square(distance, gap, axis);
        }
        distance
    }

    #[inline(always)]
    fn add_square(self, sum: Tile<S>, gap: Tile<S>, axis: usize) -> Tile<S> {
        let weighted =
            if WEIGHTED { gap * Tile::splat(self.simd, self.weights[axis]) } else { gap };
        weighted.mul_add(gap, sum)
    }
}

/// The first lane that holds the least value.
#[inline(always)]
fn first_least<S: Isa>(simd: S, values: Tile<S>) -> usize {
    values.equals(Tile::splat(simd, values.least())).bits().trailing_zeros() as usize % TILE
}

/// Lane by lane, the least distance so far and the node that it came from; if `TWO`, the second too.
#[derive(Clone, Copy)]
struct Leaders<S: Isa, const TWO: bool> {
    simd: S,
    first: Tile<S>,
    first_node: Tile<S>,
    second: Tile<S>,
    second_node: Tile<S>,
}

impl<S: Isa, const TWO: bool> Leaders<S, TWO> {
    /// Only distances under `bar` will count.
    #[inline(always)]
    fn new(simd: S, bar: f32) -> Self {
        let (bar, none) = (Tile::splat(simd, bar), Tile::splat(simd, f32::from_bits(u32::MAX)));
        Self { simd, first: bar, first_node: none, second: bar, second_node: none }
    }

    #[inline(always)]
    fn offer(&mut self, distance: Tile<S>, node: usize) {
        // Node numbers only pass through selections, so they can travel as bit patterns.
        let node = Tile::splat(self.simd, f32::from_bits(node as u32));
        let wins = distance.below(self.first);
        if TWO {
            let (loser, loser_node) =
                (wins.select(self.first, distance), wins.select(self.first_node, node));
            let places = loser.below(self.second);
            self.second_node = places.select(loser_node, self.second_node);
            self.second = places.select(loser, self.second);
        }
        self.first_node = wins.select(node, self.first_node);
        self.first = wins.select(distance, self.first);
    }

    /// Nothing this far or farther can improve the result.
    #[inline(always)]
    fn bar(&self) -> f32 {
        let best = self.first.least();
        if !TWO {
            return best;
        }
        // A tie between lanes makes this too high, which only costs time.
        self.first.equals(Tile::splat(self.simd, best)).select(self.second, self.first).least()
    }

    /// The places, node x 16 + lane, of the winner and the runner-up; out of range if there is none.
    #[inline(always)]
    fn podium(&self) -> (u32, u32) {
        let lane = first_least(self.simd, self.first);
        let winner = place(self.first_node, lane);
        if !TWO {
            return (winner, winner);
        }
        let lanes = Tile::load(
            self.simd,
            &const { Tiled([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]) },
        );
        let won = lanes.equals(Tile::splat(self.simd, lane as f32));
        let next = first_least(self.simd, won.select(self.second, self.first));
        (winner, place(won.select(self.second_node, self.first_node), next))
    }
}

#[inline(always)]
fn place<S: Isa>(nodes: Tile<S>, lane: usize) -> u32 {
    nodes.store().0[lane].to_bits() << 4 | lane as u32
}
