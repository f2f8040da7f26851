use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Nearest;
use super::frame::Frame;
use super::order::Order;
use super::search::Search;
use super::tree::Tree;
use crate::simd::Kernel;
use crate::{Error, Matrix, Rows, map_chunks};

/// An exact nearest-centre search that skips most centres.
///
/// Centres are stored in tiles of 16, each inside a box, and 16 boxes inside a larger one. A box
/// that is farther away than the best centre so far is never opened. The search is in single
/// precision: the winner's distance is within 1e-5 of the true least, in units of the centres' spread.
#[derive(Debug)]
pub struct CentreIndex {
    centres: Matrix,
    rotated: Tree,
    /// The tree for rows with precisions, built when the first of them comes.
    unrotated: OnceLock<Tree>,
}

impl CentreIndex {
    /// The most centres that an index takes.
    pub const MOST_CENTRES: usize = 1 << 24;

    /// Indexes one centre per row.
    pub fn new(centres: &Matrix) -> Result<Self, Error> {
        Self::build(centres.clone(), None)
    }

    /// Indexes the same centres after they moved a little. Keeping their grouping is quicker than
    /// starting again; it can slow the search, but not make it less exact.
    pub fn moved(&self, centres: Matrix) -> Result<Self, Error> {
        Error::check_shape("centres", self.centres.rows(), centres.rows())?;
        Self::build(centres, Some(self.rotated.order.clone()))
    }

    fn build(centres: Matrix, order: Option<Arc<Order>>) -> Result<Self, Error> {
        let count = centres.rows();
        let valid = (1..=Self::MOST_CENTRES).contains(&count);
        Error::check_setting("the number of centres", count as f64, "from 1 to 16777216", valid)?;
        let rows = Rows::new(centres.values(), centres.columns())?;
        let frame = Frame::new(rows)?;
        let order = order.unwrap_or_else(|| frame.group(rows));
        Ok(Self {
            rotated: Tree::new(frame, &centres, order, true),
            centres,
            unrotated: OnceLock::new(),
        })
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
        self.search_from::<TWO>(rows, found, false);
    }

    /// The same, starting from the answers in `found`, which is quicker if they are nearly right.
    pub fn search_again<const TWO: bool>(&self, rows: Rows<'_>, found: &mut [Nearest]) {
        self.search_from::<TWO>(rows, found, true);
    }

    fn search_from<const TWO: bool>(&self, rows: Rows<'_>, found: &mut [Nearest], again: bool) {
        assert_eq!(rows.features(), self.centres.columns(), "features of rows and centres");
        let tree = match rows.precision() {
            None => &self.rotated,
            Some(_) => self.unrotated.get_or_init(|| self.build_unrotated()),
        };
        // Short runs keep the rows' coordinates in the first cache.
        for (rows, found) in rows.chunks(128).zip(found.chunks_mut(128)) {
            let points = tree.frame.place(rows);
            Search::<TWO> { tree, centres: &self.centres, rows, points: &points, found, again }
                .dispatch();
        }
    }

    fn build_unrotated(&self) -> Tree {
        let frame = self.rotated.frame.unrotated();
        let order = frame.group(Rows::trusted(&self.centres));
        // A worker that waited for the pool here could be handed a search that waits for this tree.
        Tree::new(frame, &self.centres, order, false)
    }
}

/// Only the centres are stored; the boxes are built again.
impl Serialize for CentreIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.centres.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for CentreIndex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::build(Matrix::deserialize(deserializer)?, None).map_err(serde::de::Error::custom)
    }
}
