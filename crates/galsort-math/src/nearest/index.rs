use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::frame::Frame;
use super::order::Order;
use super::panel::Panel;
use super::ranking::{BATCH_ROWS, BATCH_TILES, Ranks, Scores};
use super::search::Search;
use super::tree::Tree;
use super::visits::Visit;
use super::{Nearest, squared_distance};
use crate::simd::TILE;
use crate::{Error, Matrix, Rows, map_chunks};

/// How far from the least distance the tree's winner may be, in units of the centres' spread.
const ACCURACY: f64 = 1e-5;

/// The rows of each search that show how well the tree prunes.
const TRIAL_ROWS: usize = 8;

/// An exact nearest-centre search that skips most centres.
///
/// Centres are stored in tiles of 16, each inside a box, and 16 boxes inside a larger one. A box
/// that is farther away than the best centre so far is never opened. The search is in single
/// precision: the winner's distance is within 1e-5 of the true least, in units of the centres' spread.
///
/// Where boxes prune too little, as among many features of noise, rows are compared with every centre
/// instead. Near ties still go to the boxes, so a row's answer does not depend on the rows around it.
#[derive(Debug)]
pub struct CentreIndex {
    centres: Matrix,
    rotated: Tree,
    /// The tree for rows with precisions, built when the first of them comes.
    unrotated: OnceLock<Tree>,
    /// All centres, for rows without and with precisions, laid out when first needed.
    scores: [OnceLock<Scores>; 2],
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
            scores: Default::default(),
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
        let (tried, found) = found.split_at_mut(TRIAL_ROWS.min(found.len()));
        let work = self.descend::<TWO>(tree, rows.slice(0..TRIAL_ROWS), tried, again);
        let rows = rows.slice(TRIAL_ROWS..rows.len());
        if self.prunes_enough::<TWO>(tree, rows, work / TRIAL_ROWS) {
            self.descend::<TWO>(tree, rows, found, again);
        } else {
            self.compare_with_all::<TWO>(tree, rows, found);
        }
    }

    /// Weighs the two ways by their measured cycles per row, given the tree's work in leaves.
    fn prunes_enough<const TWO: bool>(&self, tree: &Tree, rows: Rows<'_>, leaves: usize) -> bool {
        let (p, axes) = (rows.features(), tree.frame.dimension);
        let by_tree = 100 + p * axes.div_ceil(TILE) + leaves * (3 * axes / 2 + 10);
        let terms = if rows.precision().is_some() { 2 * p } else { p };
        let by_all =
            2 * terms + self.centres.rows().div_ceil(TILE) * (terms + if TWO { 6 } else { 3 });
        rows.is_empty() || by_tree < by_all
    }

    /// Searches the tree, and returns the work that it took.
    fn descend<const TWO: bool>(
        &self,
        tree: &Tree,
        rows: Rows<'_>,
        found: &mut [Nearest],
        again: bool,
    ) -> usize {
        let search = |(rows, found)| {
            let points = &tree.frame.place(rows);
            Search::<TWO> { tree, centres: &self.centres, rows, points, found, again }.run()
        };
        // Short runs bound the list of leaves to open, even if that is all of them.
        let run = (Self::MOST_CENTRES / self.centres.rows()).min(Visit::MOST_ROWS);
        rows.chunks(run).zip(found.chunks_mut(run)).map(search).sum()
    }

    fn compare_with_all<const TWO: bool>(
        &self,
        tree: &Tree,
        rows: Rows<'_>,
        found: &mut [Nearest],
    ) {
        let mut panel = Panel::empty(tree.frame.origin.clone(), rows.precision().is_some());
        let scores = self.scores[usize::from(panel.weighted)]
            .get_or_init(|| Scores::new(&self.centres, &panel));
        let clear = (2.0 * ACCURACY / tree.frame.inverse_unit) as f32;
        let (mut ranks, mut doubtful) = ([Ranks::UNKNOWN; BATCH_TILES], Vec::new());
        for (batch, (rows, found)) in
            rows.chunks(BATCH_ROWS).zip(found.chunks_mut(BATCH_ROWS)).enumerate()
        {
            panel.load(rows);
            scores.rank::<TWO>(&panel, 0, &mut ranks);
            for (i, (row, found)) in rows.iter().zip(found).enumerate() {
                let (Ranks { winner, runner_up, lead }, lane) = (&ranks[i / TILE], i % TILE);
                (found.index, found.runner_up) = (winner.0[lane] as u32, runner_up.0[lane] as u32);
                if lead.0[lane] > clear {
                    found.distance =
                        squared_distance(row, self.centres.row(found.index as usize)).sqrt();
                } else {
                    doubtful.push(batch * BATCH_ROWS + i);
                }
            }
        }
        let mut settled: Vec<Nearest> = doubtful.iter().map(|&i| found[i]).collect();
        self.descend::<TWO>(tree, rows.select(&doubtful).rows(), &mut settled, true);
        doubtful.into_iter().zip(settled).for_each(|(i, settled)| found[i] = settled);
    }

    #[cfg(test)]
    pub(super) fn has_compared_with_all(&self) -> bool {
        self.scores.iter().any(|scores| scores.get().is_some())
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
