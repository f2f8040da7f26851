//! The descent of a [`Tree`] by a few rows together, level by level.

use super::frame::Points;
use super::leaders::Leaders;
use super::query::Query;
use super::tree::Tree;
use super::visits::{Visit, needed};
use super::{Nearest, brute_force_nearest, squared_distance};
use crate::simd::{Isa, Kernel, TILE, Tile};
use crate::{Matrix, Rows};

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

/// A search that is compiled for one kind of row. Each kind is a kernel of its own: without
/// optimisation, all of them inlined into one function would overflow a thread's stack.
struct Specialised<'a, const TWO: bool, const WEIGHTED: bool, const AXES: usize>(Search<'a, TWO>);

impl<const TWO: bool, const WEIGHTED: bool, const AXES: usize> Kernel
    for Specialised<'_, TWO, WEIGHTED, AXES>
{
    type Output = usize;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> usize {
        self.0.each_row::<S, WEIGHTED, AXES>(simd)
    }
}

impl<const TWO: bool> Search<'_, TWO> {
    /// Returns the work that it took, counted in leaves: a node of boxes is worth two.
    pub(super) fn run(self) -> usize {
        // With few axes the loops over them cost as much as their bodies, so they are unrolled.
        match self.tree.frame.dimension {
            _ if self.rows.precision().is_some() => Specialised::<TWO, true, ANY>(self).dispatch(),
            2 => Specialised::<TWO, false, 2>(self).dispatch(),
            3 => Specialised::<TWO, false, 3>(self).dispatch(),
            4 => Specialised::<TWO, false, 4>(self).dispatch(),
            5 => Specialised::<TWO, false, 5>(self).dispatch(),
            6 => Specialised::<TWO, false, 6>(self).dispatch(),
            _ => Specialised::<TWO, false, ANY>(self).dispatch(),
        }
    }

    #[inline(always)]
    fn each_row<S: Isa, const WEIGHTED: bool, const AXES: usize>(self, simd: S) -> usize {
        let axes = if AXES == ANY { self.tree.frame.dimension } else { AXES };
        let (count, branch_count) = (self.found.len(), self.tree.leaf_count().div_ceil(TILE));
        let roots = branch_count.div_ceil(TILE);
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
        let mut to_branches = Vec::with_capacity(count * roots);
        for i in 0..count {
            for root in 0..roots {
                to_branches.push(query(i).to_node(&self.tree.roots, root).store());
            }
        }
        let mut homes = vec![0; count];
        if self.again {
            for (home, found) in homes.iter_mut().zip(&*self.found) {
                *home = self
                    .tree
                    .order
                    .leaves
                    .get(found.index as usize)
                    .map_or(0, |&leaf| leaf as usize);
            }
        } else {
            for (home, to_branches) in homes.iter_mut().zip(to_branches.chunks_exact(roots)) {
                let mut nearest = Leaders::<S, false>::new(simd, f32::MAX);
                for (root, distances) in to_branches.iter().enumerate() {
                    nearest.offer(Tile::load(simd, distances), root);
                }
                *home = (nearest.podium().0 as usize).min(branch_count - 1);
            }
            for (i, home) in homes.iter_mut().enumerate() {
                *home = query(i).nearest_leaf(*home);
            }
        }
        let mut bars = vec![0.0; count];
        for (i, (bar, &home)) in bars.iter_mut().zip(&homes).enumerate() {
            *bar = query(i).first_bar::<TWO>(home);
        }
        let mut children = Vec::with_capacity(to_branches.len());
        for (i, (&bar, to_branches)) in bars.iter().zip(to_branches.chunks_exact(roots)).enumerate()
        {
            for (root, distances) in to_branches.iter().enumerate() {
                let near = Tile::load(simd, distances).below(Tile::splat(simd, bar));
                children.push((Visit::first_child(i, root), near.bits()));
            }
        }
        let branches = needed(&children);
        children.resize(branches.len(), Default::default());
        let mut leaf_counts = [0; Visit::MOST_ROWS];
        for (visit, children) in branches.iter().zip(&mut children) {
            let (i, branch) = (visit.row(), visit.node());
            let near =
                query(i).to_node(&self.tree.branches, branch).below(Tile::splat(simd, bars[i]));
            *children = (Visit::first_child(i, branch), near.bits());
        }
        children
            .iter()
            .for_each(|(first, bits)| leaf_counts[first.row()] += bits.count_ones() as usize);
        let (leaves, mut first) = (needed(&children), 0);
        for (i, (found, count)) in self.found.iter_mut().zip(leaf_counts).enumerate() {
            (found.index, found.runner_up) =
                query(i).best_in::<TWO>(&leaves[first..first + count], bars[i]);
            first += count;
        }

        let per_row = 1 + 2 * roots + if self.again { 0 } else { 2 };
        let mut work = count * per_row + 2 * branches.len() + leaves.len();
        for (found, row) in self.found.iter_mut().zip(self.rows.iter()) {
            let order = &self.tree.order.members;
            *found = match (order.get(found.index as usize), order.get(found.runner_up as usize)) {
                // A row with no feature at all was searched with stand-in weights.
                (Some(&index), Some(&runner_up)) if (0..axes).any(|j| !WEIGHTED || row.has(j)) => {
                    let distance = squared_distance(row, self.centres.row(index as usize)).sqrt();
                    Nearest { index, runner_up, distance }
                }
                _ => {
                    work += 4 * self.tree.leaf_count();
                    let exact = brute_force_nearest(row, self.centres);
                    Nearest { runner_up: if TWO { exact.runner_up } else { exact.index }, ..exact }
                }
            };
        }
        work
    }
}
