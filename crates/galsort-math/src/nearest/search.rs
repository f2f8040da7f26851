//! The descent of a [`Tree`], one row at a time.

use super::frame::Points;
use super::index::Tree;
use super::{Nearest, brute_force_nearest, squared_distance};
use crate::simd::{Isa, Kernel, Mask, TILE, Tile, Tiled};
use crate::{Matrix, Rows};

/// Beyond this squared distance, in units of the centres' spread, single precision could miss the
/// stated accuracy, and the row is searched in double precision.
const FARTHEST: f32 = 400.0;

pub(super) struct Search<'a, const TWO: bool> {
    pub(super) tree: &'a Tree,
    pub(super) centres: &'a Matrix,
    pub(super) rows: Rows<'a>,
    pub(super) points: &'a Points,
    pub(super) found: &'a mut [Nearest],
}

impl<const TWO: bool> Kernel for Search<'_, TWO> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        if self.rows.precision().is_some() {
            self.each_row::<S, true>(simd);
        } else {
            self.each_row::<S, false>(simd);
        }
    }
}

impl<const TWO: bool> Search<'_, TWO> {
    #[inline(always)]
    fn each_row<S: Isa, const WEIGHTED: bool>(self, simd: S) {
        let axes = self.points.get(0).len();
        let mut bounds = vec![Tiled::splat(0.0); self.tree.roots.len() / (2 * axes + 1)];
        let mut weights = vec![1.0; axes];
        for (i, found) in self.found.iter_mut().enumerate() {
            let row = self.rows.row(i);
            if let Some(precision) = row.precision {
                let largest = precision.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
                weights.iter_mut().zip(precision).for_each(|(w, p)| *w = (p / largest) as f32);
            }
            let query = Query::<S, WEIGHTED> { simd, point: self.points.get(i), weights: &weights };
            *found = match query.descend::<TWO>(self.tree, &mut bounds) {
                Some((index, runner_up)) => {
                    let distance = squared_distance(row, self.centres.row(index as usize)).sqrt();
                    Nearest { index, runner_up, distance }
                }
                None => {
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
    point: &'a [f32],
    weights: &'a [f32],
}

impl<S: Isa, const WEIGHTED: bool> Query<'_, S, WEIGHTED> {
    /// Opens the nearest leaf of the nearest branch, then whatever could still hold something nearer.
    #[inline(always)]
    fn descend<const TWO: bool>(self, tree: &Tree, bounds: &mut [Tiled]) -> Option<(u32, u32)> {
        let simd = self.simd;
        let mut nearest = Candidates::none(simd);
        let mut numbers = Tile::load(simd, &Tiled(std::array::from_fn(|lane| lane as f32)));
        for (root, stored) in bounds.iter_mut().enumerate() {
            let distance = self.to_boxes(&tree.roots, root);
            *stored = distance.store();
            nearest = Candidates { distance, index: numbers }
                .or(nearest, distance.below(nearest.distance));
            numbers = numbers + Tile::splat(simd, TILE as f32);
        }
        let (distance, home) = nearest.least(simd);
        if distance > FARTHEST {
            return None;
        }
        let home = home as usize;

        let mut leaders = Leaders::<S, TWO>::new(simd);
        let near = self.to_boxes(&tree.branches, home);
        let first =
            near.equals(Tile::splat(simd, near.least())).bits().trailing_zeros() as usize % TILE;
        self.open(tree, home, 1 << first, &mut leaders);
        self.open(tree, home, near.at_most(leaders.bar).bits() & !(1 << first), &mut leaders);

        bounds[home / TILE].0[home % TILE] = f32::INFINITY;
        for (root, bounds) in bounds.iter().enumerate() {
            let bounds = Tile::load(simd, bounds);
            let mut branches = bounds.at_most(leaders.bar).bits();
            while branches != 0 {
                let branch = root * TILE + branches.trailing_zeros() as usize;
                let leaves = self.to_boxes(&tree.branches, branch).at_most(leaders.bar).bits();
                self.open(tree, branch, leaves, &mut leaders);
                branches &= (branches - 1) & bounds.at_most(leaders.bar).bits();
            }
        }
        leaders.podium()
    }

    /// Tries every centre in the given leaves of a branch.
    #[inline(always)]
    fn open<const TWO: bool>(
        self,
        tree: &Tree,
        branch: usize,
        mut leaves: u32,
        leaders: &mut Leaders<S, TWO>,
    ) {
        if leaves == 0 {
            return;
        }
        let size = self.point.len() + 2;
        while leaves != 0 {
            let leaf =
                &tree.leaves[(branch * TILE + leaves.trailing_zeros() as usize) * size..][..size];
            let mut distance = Tile::load(self.simd, &leaf[0]);
            for (axis, (&x, centres)) in self.point.iter().zip(&leaf[2..]).enumerate() {
                let gap = Tile::splat(self.simd, x) - Tile::load(self.simd, centres);
                distance = self.add_square(distance, gap, axis);
            }
            leaders.offer(Candidates { distance, index: Tile::load(self.simd, &leaf[1]) });
            leaves &= leaves - 1;
        }
        leaders.tighten();
    }

    /// The squared distances to a node's boxes. They are rounded in the same steps as distances to
    /// centres, so none can exceed the distance to a centre inside.
    #[inline(always)]
    fn to_boxes(self, nodes: &[Tiled], node: usize) -> Tile<S> {
        let size = 2 * self.point.len() + 1;
        let node = &nodes[node * size..][..size];
        let mut distance = Tile::load(self.simd, &node[0]);
        for (axis, (&x, [low, high])) in self.point.iter().zip(node[1..].as_chunks().0).enumerate()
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

/// One candidate per lane.
#[derive(Clone, Copy)]
struct Candidates<S: Isa> {
    distance: Tile<S>,
    index: Tile<S>,
}

impl<S: Isa> Candidates<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        Self { distance: Tile::splat(simd, f32::MAX), index: Tile::splat(simd, -1.0) }
    }

    /// Ties go to the lower index, so that the order of the visits cannot matter.
    #[inline(always)]
    fn beat(self, other: Self) -> Mask<S> {
        self.distance.below(other.distance)
            | (self.distance.equals(other.distance) & self.index.below(other.index))
    }

    /// These candidates in the chosen lanes, and the others in the rest.
    #[inline(always)]
    fn or(self, others: Self, chosen: Mask<S>) -> Self {
        Self {
            distance: chosen.select(self.distance, others.distance),
            index: chosen.select(self.index, others.index),
        }
    }

    /// The distance and index of the best lane.
    #[inline(always)]
    fn least(self, simd: S) -> (f32, f32) {
        let distance = self.distance.least();
        let tied = self.distance.equals(Tile::splat(simd, distance));
        (distance, tied.select(self.index, Tile::splat(simd, f32::MAX)).least())
    }
}

/// The best candidates so far, lane by lane.
#[derive(Clone, Copy)]
struct Leaders<S: Isa, const TWO: bool> {
    simd: S,
    first: Candidates<S>,
    second: Candidates<S>,
    /// Nothing farther than this can change the result.
    bar: Tile<S>,
}

impl<S: Isa, const TWO: bool> Leaders<S, TWO> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let none = Candidates::none(simd);
        Self { simd, first: none, second: none, bar: none.distance }
    }

    #[inline(always)]
    fn offer(&mut self, offered: Candidates<S>) {
        let wins = offered.beat(self.first);
        if TWO {
            let loser = self.first.or(offered, wins);
            self.second = loser.or(self.second, loser.beat(self.second));
        }
        self.first = offered.or(self.first, wins);
    }

    #[inline(always)]
    fn tighten(&mut self) {
        let best = Tile::splat(self.simd, self.first.distance.least());
        self.bar = if TWO {
            // A tie between lanes makes this too high, which only costs time.
            let rest =
                self.first.distance.equals(best).select(self.second.distance, self.first.distance);
            Tile::splat(self.simd, rest.least())
        } else {
            best
        };
    }

    /// The winner and the runner-up, if single precision is enough to name them.
    #[inline(always)]
    fn podium(self) -> Option<(u32, u32)> {
        let (distance, winner) = self.first.least(self.simd);
        let mut runner_up = winner;
        if TWO {
            let won = self.first.index.equals(Tile::splat(self.simd, winner));
            runner_up = self.second.or(self.first, won).least(self.simd).1;
        }
        (distance <= FARTHEST && runner_up >= 0.0).then_some((winner as u32, runner_up as u32))
    }
}
