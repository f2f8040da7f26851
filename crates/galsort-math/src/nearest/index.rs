use std::sync::OnceLock;

use super::frame::{Frame, Points};
use super::search::Search;
use super::{Nearest, order};
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Error, Matrix, Rows, map_chunks};

/// An exact nearest-centre search that skips most centres.
///
/// Centres are stored in tiles of 16, each inside a box, and 16 boxes inside a larger one. A box
/// that is farther away than the best centre so far is never opened. The search is in single
/// precision: the winner's distance is within 1e-5 of the true least, in units of the centres' spread.
#[derive(Debug)]
pub struct CentreIndex {
    centres: Matrix,
    frame: Frame,
    order: Vec<u32>,
    rotated: Tree,
    /// The tree for rows with precisions, built when the first of them comes.
    unrotated: OnceLock<(Frame, Tree)>,
}

impl CentreIndex {
    /// The most centres: single precision must hold their indices exactly.
    pub const MOST_CENTRES: usize = 1 << 24;

    /// Indexes one centre per row.
    pub fn new(centres: &Matrix) -> Result<Self, Error> {
        Self::build(centres.clone(), None)
    }

    /// Indexes the same centres after they moved a little. Keeping their grouping is quicker than
    /// starting again; it can slow the search, but never changes its answer.
    pub fn moved(self, centres: &Matrix) -> Result<Self, Error> {
        Error::check_shape("centres", self.centres.rows(), centres.rows())?;
        Self::build(centres.clone(), Some(self.order))
    }

    fn build(centres: Matrix, order: Option<Vec<u32>>) -> Result<Self, Error> {
        let count = centres.rows();
        let valid = (1..=Self::MOST_CENTRES).contains(&count);
        Error::check_setting("the number of centres", count as f64, "from 1 to 16777216", valid)?;
        let rows = Rows::new(centres.values(), centres.columns())?;
        let frame = Frame::new(rows)?;
        let points = frame.place(rows);
        let order = order.unwrap_or_else(|| {
            let mut order: Vec<u32> = (0..count as u32).collect();
            order::arrange(&mut order, &points);
            order
        });
        let rotated = Plant { points: &points, order: &order }.dispatch();
        Ok(Self { centres, frame, order, rotated, unrotated: OnceLock::new() })
    }

    /// The centres, one per row.
    pub fn centres(&self) -> &Matrix {
        &self.centres
    }

    /// The nearest centre of each row, searched in parallel.
    pub fn nearest(&self, rows: Rows<'_>) -> Result<Vec<Nearest>, Error> {
        Error::check_shape("features", self.centres.columns(), rows.features())?;
        Ok(map_chunks(rows, |rows, found| self.search::<false>(rows, found)))
    }

    /// Fills `found` with each row's nearest centre, and if `TWO` its runner-up, on the calling
    /// thread. Panics if the rows have another number of features.
    pub fn search<const TWO: bool>(&self, rows: Rows<'_>, found: &mut [Nearest]) {
        assert_eq!(rows.features(), self.centres.columns(), "features of rows and centres");
        let (frame, tree) = match rows.precision() {
            None => (&self.frame, &self.rotated),
            Some(_) => {
                let (frame, tree) = self.unrotated.get_or_init(|| self.build_unrotated());
                (frame, tree)
            }
        };
        // Short runs keep the rows' coordinates in the first cache.
        for (rows, found) in rows.chunks(128).zip(found.chunks_mut(128)) {
            let points = frame.place(rows);
            Search::<TWO> { tree, centres: &self.centres, rows, points: &points, found }.dispatch();
        }
    }

    fn build_unrotated(&self) -> (Frame, Tree) {
        let frame = self.frame.unrotated();
        let points = frame.place(Rows::trusted(&self.centres));
        let mut order = self.order.clone();
        order::arrange(&mut order, &points);
        (frame, Plant { points: &points, order: &order }.dispatch())
    }
}

/// The three levels of an index. Every node starts with a tile that is 0 in the lanes that are
/// used and infinite in the rest, to which squared gaps are added.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// Nodes of 16 centres: the start, their indices, then a tile per axis.
    pub(super) leaves: Vec<Tiled>,
    /// Nodes of 16 boxes around leaves: the start, then the low and high edges per axis.
    pub(super) branches: Vec<Tiled>,
    /// The same, around branches.
    pub(super) roots: Vec<Tiled>,
}

struct Plant<'a> {
    points: &'a Points,
    order: &'a [u32],
}

impl Kernel for Plant<'_> {
    type Output = Tree;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Tree {
        let axes = self.points.get(0).len();
        let mut leaves =
            vec![Tiled::splat(f32::INFINITY); self.order.len().div_ceil(TILE) * (axes + 2)];
        for (leaf, members) in leaves.chunks_exact_mut(axes + 2).zip(self.order.chunks(TILE)) {
            leaf[0].0[..members.len()].fill(0.0);
            for lane in 0..TILE {
                // Unused lanes repeat a member, which leaves the box as it is.
                let member = *members.get(lane).unwrap_or(&members[0]);
                leaf[1].0[lane] = member as f32;
                for (tile, &coordinate) in
                    leaf[2..].iter_mut().zip(self.points.get(member as usize))
                {
                    tile.0[lane] = coordinate;
                }
            }
        }
        let branches = enclose(simd, &leaves, axes + 2, axes, |axis| [axis + 2; 2]);
        let roots =
            enclose(simd, &branches, 2 * axes + 1, axes, |axis| [2 * axis + 1, 2 * axis + 2]);
        Tree { leaves, branches, roots }
    }
}

/// Boxes around `nodes` of `size` tiles each, of which `edges(axis)` hold the lows and the highs.
#[inline(always)]
fn enclose<S: Isa>(
    simd: S,
    nodes: &[Tiled],
    size: usize,
    axes: usize,
    edges: impl Fn(usize) -> [usize; 2],
) -> Vec<Tiled> {
    let count = (nodes.len() / size).div_ceil(TILE);
    let mut parents = vec![Tiled::splat(f32::INFINITY); count * (2 * axes + 1)];
    for (parent, children) in parents.chunks_exact_mut(2 * axes + 1).zip(nodes.chunks(TILE * size))
    {
        let used = children.len() / size;
        parent[0].0[..used].fill(0.0);
        for lane in 0..TILE {
            let child = &children[lane.min(used - 1) * size..];
            for axis in 0..axes {
                let [low, high] = edges(axis);
                parent[2 * axis + 1].0[lane] = Tile::load(simd, &child[low]).least();
                let negated = Tile::splat(simd, 0.0) - Tile::load(simd, &child[high]);
                parent[2 * axis + 2].0[lane] = -negated.least();
            }
        }
    }
    parents
}
