//! Each row's nearest of a few centres. Where rounding could have changed the winner, the row is done
//! again in double precision, so the labels are exactly those of [`brute_force_nearest`].

use std::sync::Arc;

use super::panel::Panel;
use super::ranking::{BATCH_ROWS, BATCH_TILES, Ranks, Scores};
use super::{brute_force_nearest, squared_distance};
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Matrix, Row, Rows};

/// Fetching one row costs about as much as ranking this many that are in a panel already.
const FETCH_COST: usize = 8;

/// Sets each of `labels` to its row's nearest centre, on the calling thread. There are at most 65,535
/// centres, with the rows' features; other shapes may panic.
pub fn label_rows(rows: Rows<'_>, centres: &Matrix, labels: &mut [u16]) {
    let mut panel = Panel::among(rows);
    let (scores, mut ranks) = (Scores::new(centres, &panel), [Ranks::UNKNOWN; BATCH_TILES]);
    for (rows, labels) in rows.chunks(BATCH_ROWS).zip(labels.chunks_mut(BATCH_ROWS)) {
        panel.load(rows);
        scores.rank::<false>(&panel, 0, &mut ranks);
        for (i, label) in labels.iter_mut().enumerate() {
            *label =
                certain(&ranks[i / TILE], i % TILE).unwrap_or_else(|| exact(rows.row(i), centres));
        }
    }
}

#[inline(always)]
fn certain(ranks: &Ranks, lane: usize) -> Option<u16> {
    (ranks.lead.0[lane] > 0.0).then_some(ranks.winner.0[lane] as u16)
}

fn exact(row: Row<'_>, centres: &Matrix) -> u16 {
    brute_force_nearest(row, centres).index as u16
}

/// A row that has changed its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Its position.
    pub row: u32,
    /// Its label before; 0 in the first update.
    pub from: u16,
    /// Its label now.
    pub to: u16,
}

/// The labels of some rows, kept up to date while their centres move. Clones share a copy of the rows.
///
/// A row is only looked at again once the centres have moved far enough to use up its winner's lead
/// (Hamerly 2010, with one bound per row).
#[derive(Clone, Debug)]
pub struct Labels {
    panel: Arc<Panel>,
    count: usize,
    labels: Vec<[u16; TILE]>,
    /// The value of `travelled` up to which each label holds.
    expiries: Vec<Tiled>,
    /// The most that any lead can have shrunk since the first update.
    travelled: f64,
    centres: Matrix,
}

impl Labels {
    /// Copies the rows, of which there are fewer than 2^32.
    pub fn new(rows: Rows<'_>) -> Self {
        let mut panel = Panel::among(rows);
        panel.load(rows);
        Self {
            panel: Arc::new(panel),
            count: rows.len(),
            labels: Vec::new(),
            expiries: Vec::new(),
            travelled: 0.0,
            centres: Matrix::default(),
        }
    }

    /// One label per row, as of the last update; none before the first.
    pub fn as_slice(&self) -> &[u16] {
        self.labels.as_flattened().get(..self.count).unwrap_or_default()
    }

    /// Brings the labels up to date, and lists the changes in the order of the rows. `rows` are the
    /// ones that were copied, and `centres` are as for [`label_rows`], and always as many.
    pub fn update(&mut self, rows: Rows<'_>, centres: &Matrix) -> Vec<Move> {
        let tiles = self.count.div_ceil(TILE);
        self.labels.resize(tiles, [0; TILE]);
        self.expiries.resize(tiles, Tiled::splat(0.0));
        self.travelled += two_longest_steps(&self.centres, centres);
        self.centres = centres.clone();

        let now = (self.travelled as f32).next_up();
        let due = Due { expiries: &self.expiries, now, count: self.count }.dispatch();
        let (scores, mut moves) = (Scores::new(centres, &self.panel), Vec::new());
        match due {
            Some(due) => self.renew_some(rows, &scores, &due, &mut moves),
            None => self.renew_all(rows, &scores, &mut moves),
        }
        moves
    }

    fn renew_some(&mut self, rows: Rows<'_>, scores: &Scores, due: &[u32], moves: &mut Vec<Move>) {
        let mut panel = Panel::empty(self.panel.origin.clone(), self.panel.weighted);
        let (mut ranks, now) = ([Ranks::UNKNOWN; BATCH_TILES], self.travelled as f32);
        for due in due.chunks(BATCH_ROWS) {
            panel.gather(rows, due);
            scores.rank::<false>(&panel, 0, &mut ranks);
            for (i, &row) in due.iter().enumerate() {
                let (row, ranks) = (row as usize, &ranks[i / TILE]);
                self.expiries[row / TILE].0[row % TILE] =
                    (now + ranks.lead.0[i % TILE]) * ROUND_DOWN;
                self.settle(rows, row, certain(ranks, i % TILE), moves);
            }
        }
    }

    fn renew_all(&mut self, rows: Rows<'_>, scores: &Scores, moves: &mut Vec<Move>) {
        let (mut ranks, now) = ([Ranks::UNKNOWN; BATCH_TILES], self.travelled as f32);
        for (batch, first) in (0..self.labels.len()).step_by(BATCH_TILES).enumerate() {
            scores.rank::<false>(&self.panel, batch, &mut ranks);
            let (labels, expiries) = (&self.labels[first..], &mut self.expiries[first..]);
            let suspects = Suspects { ranks: &ranks, labels, expiries, now }.dispatch();
            for (word, mut bits) in suspects.into_iter().enumerate() {
                while bits != 0 {
                    let i = word * 64 + bits.trailing_zeros() as usize;
                    if first * TILE + i < self.count {
                        self.settle(
                            rows,
                            first * TILE + i,
                            certain(&ranks[i / TILE], i % TILE),
                            moves,
                        );
                    }
                    bits &= bits - 1;
                }
            }
        }
    }

    #[inline(always)]
    fn settle(&mut self, rows: Rows<'_>, row: usize, found: Option<u16>, moves: &mut Vec<Move>) {
        let to = found.unwrap_or_else(|| exact(rows.row(row), &self.centres));
        let from = std::mem::replace(&mut self.labels.as_flattened_mut()[row], to);
        if from != to {
            moves.push(Move { row: row as u32, from, to });
        }
    }
}

/// Takes the rounding of an expiry back out of it.
const ROUND_DOWN: f32 = 1.0 - 2.0 * f32::EPSILON;

/// A winner can recede by its own step while a rival approaches by another.
fn two_longest_steps(before: &Matrix, after: &Matrix) -> f64 {
    let (mut longest, mut next) = (0.0f64, 0.0f64);
    for (values, after) in before.iter().zip(after.iter()) {
        let square = squared_distance(Row { values, weight: 1.0, precision: None }, after);
        (longest, next) = (longest.max(square), next.max(longest.min(square)));
    }
    longest.sqrt() + next.sqrt()
}

/// Lists the rows whose labels have expired, unless they are so many that it is quicker to renew all.
struct Due<'a> {
    expiries: &'a [Tiled],
    now: f32,
    count: usize,
}

impl Kernel for Due<'_> {
    type Output = Option<Vec<u32>>;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Self::Output {
        let (mut words, mut count) = (Vec::with_capacity(self.expiries.len().div_ceil(4)), 0);
        for (word, tiles) in self.expiries.chunks(4).enumerate() {
            let mut bits = u64::MAX >> (64 - (self.count - word * 64).min(64));
            for (i, tile) in tiles.iter().enumerate() {
                let holds = Tile::splat(simd, self.now).below(Tile::load(simd, tile));
                bits &= !(u64::from(holds.bits()) << (i * TILE));
            }
            count += bits.count_ones() as usize;
            words.push(bits);
        }
        if count * FETCH_COST > self.count {
            return None;
        }
        let mut due = Vec::with_capacity(count);
        for (first, mut bits) in (0..).step_by(64).zip(words) {
            while bits != 0 {
                due.push(first + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        Some(due)
    }
}

/// Sets the expiries of a batch, and gives a bit for each row whose label is not certainly the same.
struct Suspects<'a> {
    ranks: &'a [Ranks; BATCH_TILES],
    labels: &'a [[u16; TILE]],
    expiries: &'a mut [Tiled],
    now: f32,
}

impl Kernel for Suspects<'_> {
    type Output = [u64; BATCH_ROWS / 64];

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Self::Output {
        let mut suspects = [0; BATCH_ROWS / 64];
        let tiles = self.ranks.iter().zip(self.labels).zip(self.expiries);
        for (i, ((ranks, labels), expiries)) in tiles.enumerate() {
            let (lead, mut before) = (Tile::load(simd, &ranks.lead), Tiled::splat(0.0));
            *expiries =
                ((Tile::splat(simd, self.now) + lead) * Tile::splat(simd, ROUND_DOWN)).store();
            for (slot, &label) in before.0.iter_mut().zip(labels) {
                *slot = label.into();
            }
            let same = Tile::load(simd, &ranks.winner).equals(Tile::load(simd, &before));
            let settled = same.bits() & Tile::splat(simd, 0.0).below(lead).bits();
            suspects[i / 4] |= u64::from(!settled as u16) << (i % 4 * TILE);
        }
        suspects
    }
}
