//! Comparing the rows of a [`Panel`] with every centre, at the speed of a matrix product.

use super::panel::{GROUP, LARGEST_SQUARE, Panel, rounding};
use crate::Matrix;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled, prefetch};

/// The centres whose sums share the registers.
const RUN: usize = 6;

/// The tiles of rows that are ranked in one call: few enough for the results to stay in the first cache.
pub(super) const BATCH_TILES: usize = 4 * GROUP;
pub(super) const BATCH_ROWS: usize = BATCH_TILES * TILE;

/// What is known of sixteen rows.
#[derive(Clone, Copy)]
pub(super) struct Ranks {
    pub(super) winner: Tiled,
    /// The winner again, unless two were asked for.
    pub(super) runner_up: Tiled,
    /// By at least this much, each that was asked for is nearer than the next centre. Where it is
    /// not above 0, rounding may have changed the order.
    pub(super) lead: Tiled,
}

impl Ranks {
    pub(super) const UNKNOWN: Self =
        Self { winner: Tiled::splat(0.0), runner_up: Tiled::splat(0.0), lead: Tiled::splat(0.0) };
}

/// Centres c as linear functions of a panel's terms. A row's squared distance, less its own squared
/// length, is the score -2c.x + c.c, or with precisions, -2c.(wx) + (c^2).w.
#[derive(Debug)]
pub(super) struct Scores {
    centres: usize,
    /// For each run of centres, their coefficients of each term, and then their constants.
    coefficients: Vec<[f32; RUN]>,
    /// The length of the longest centre; NaN if that is out of range.
    longest: f32,
}

impl Scores {
    pub(super) fn new(centres: &Matrix, panel: &Panel) -> Self {
        let (p, terms) = (panel.origin.len(), panel.terms());
        let mut coefficients = vec![[0.0; RUN]; centres.rows().div_ceil(RUN) * (terms + 1)];
        let mut largest = 0.0f64;
        for (c, centre) in centres.iter().enumerate() {
            let (run, mut square) = (&mut coefficients[c / RUN * (terms + 1)..], 0.0);
            for (j, (value, origin)) in centre.iter().zip(&panel.origin).enumerate() {
                let offset = value - origin;
                run[j][c % RUN] = (-2.0 * offset) as f32;
                if panel.weighted {
                    run[p + j][c % RUN] = (offset * offset) as f32;
                }
                square += offset * offset;
            }
            run[terms][c % RUN] = if panel.weighted { 0.0 } else { square as f32 };
            largest = largest.max(square);
        }
        let longest =
            if largest < LARGEST_SQUARE.into() { largest.sqrt() as f32 } else { f32::NAN };
        Self { centres: centres.rows(), coefficients, longest }
    }

    /// Ranks the `batch`th [`BATCH_ROWS`] rows of the panel, with their runners-up if `TWO`.
    pub(super) fn rank<const TWO: bool>(
        &self,
        panel: &Panel,
        batch: usize,
        ranks: &mut [Ranks; BATCH_TILES],
    ) {
        let terms = panel.terms();
        let tiles = &panel.tiles[batch * BATCH_TILES * (terms + 1)..];
        Rank::<TWO> { scores: self, terms, tiles, ranks }.dispatch();
    }
}

struct Rank<'a, const TWO: bool> {
    scores: &'a Scores,
    terms: usize,
    tiles: &'a [Tiled],
    ranks: &'a mut [Ranks],
}

impl<const TWO: bool> Kernel for Rank<'_, TWO> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        // As many sums as the registers hold.
        if S::F32_LANES == TILE { self.by::<S, GROUP>(simd) } else { self.by::<S, 1>(simd) }
    }
}

impl<const TWO: bool> Rank<'_, TWO> {
    #[inline(always)]
    fn by<S: Isa, const WAYS: usize>(self, simd: S) {
        let (Scores { centres, coefficients, longest }, terms) = (self.scores, self.terms);
        let groups = self.tiles.chunks_exact(WAYS * (terms + 1));
        for (tiles, ranks) in groups.zip(self.ranks.chunks_exact_mut(WAYS)) {
            let mut podiums = [Podium::<S, TWO>::new(simd); WAYS];
            for (first, run) in (0..).step_by(RUN).zip(coefficients.chunks_exact(terms + 1)) {
                match centres - first {
                    1 => meet::<S, TWO, WAYS, 1>(simd, tiles, run, first, &mut podiums),
                    2 => meet::<S, TWO, WAYS, 2>(simd, tiles, run, first, &mut podiums),
                    3 => meet::<S, TWO, WAYS, 3>(simd, tiles, run, first, &mut podiums),
                    4 => meet::<S, TWO, WAYS, 4>(simd, tiles, run, first, &mut podiums),
                    5 => meet::<S, TWO, WAYS, 5>(simd, tiles, run, first, &mut podiums),
                    _ => meet::<S, TWO, WAYS, RUN>(simd, tiles, run, first, &mut podiums),
                }
            }
            for way in 0..WAYS {
                let length = Tile::load(simd, &tiles[way * (terms + 1) + terms]);
                ranks[way] = podiums[way].ranks(simd, length, *longest, rounding(terms));
            }
        }
    }
}

/// Offers the scores of the first `N` centres of a run to each tile of rows.
#[inline(always)]
fn meet<S: Isa, const TWO: bool, const WAYS: usize, const N: usize>(
    simd: S,
    tiles: &[Tiled],
    run: &[[f32; RUN]],
    first: usize,
    podiums: &mut [Podium<S, TWO>; WAYS],
) {
    let terms = run.len() - 1;
    let mut rows = [&tiles[..terms]; WAYS];
    for (way, rows) in rows.iter_mut().enumerate() {
        *rows = &tiles[way * (terms + 1)..][..terms];
    }
    let mut sums = [[Tile::splat(simd, 0.0); WAYS]; N];
    for (sums, &constant) in sums.iter_mut().zip(&run[terms]) {
        *sums = [Tile::splat(simd, constant); WAYS];
    }
    for (term, coefficients) in run[..terms].iter().enumerate() {
        let mut values = [Tile::splat(simd, 0.0); WAYS];
        for way in 0..WAYS {
            values[way] = Tile::load(simd, &rows[way][term]);
            // The processor cannot guess the next rows from these interleaved loads.
            if first == 0 {
                prefetch(tiles.as_ptr().wrapping_add(tiles.len() + term * WAYS + way));
            }
        }
        for c in 0..N {
            let coefficient = Tile::splat(simd, coefficients[c]);
            for way in 0..WAYS {
                sums[c][way] = values[way].mul_add(coefficient, sums[c][way]);
            }
        }
    }
    for (way, podium) in podiums.iter_mut().enumerate() {
        // The run is judged by itself first, since the podiums do not fit the registers beside it.
        let mut own = Podium::<S, TWO>::new(simd);
        own.least[0] = sums[0][way];
        for (c, sums) in sums.iter().enumerate().skip(1) {
            own.offer(sums[way], Tile::splat(simd, c as f32));
        }
        podium.merge(own, Tile::splat(simd, first as i32 as f32));
    }
}

/// Each row's least scores so far, and their centres. The third is only kept if `TWO`.
#[derive(Clone, Copy)]
struct Podium<S: Isa, const TWO: bool> {
    least: [Tile<S>; 3],
    centres: [Tile<S>; 2],
}

impl<S: Isa, const TWO: bool> Podium<S, TWO> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (far, first) = (Tile::splat(simd, 4.0 * LARGEST_SQUARE), Tile::splat(simd, 0.0));
        Self { least: [far; 3], centres: [first; 2] }
    }

    #[inline(always)]
    fn offer(&mut self, score: Tile<S>, centre: Tile<S>) {
        let Self { least: [first, second, third], centres: [winner, runner_up] } = self;
        let (wins, loser) = (score.below(*first), first.max(score));
        if TWO {
            *runner_up = loser.below(*second).select(wins.select(*winner, centre), *runner_up);
            *third = third.min(second.max(loser));
        }
        *winner = wins.select(centre, *winner);
        (*first, *second) = (first.min(score), second.min(loser));
    }

    /// Offers another podium's scores, whose centres are counted from `first`.
    #[inline(always)]
    fn merge(&mut self, other: Self, first: Tile<S>) {
        self.offer(other.least[0], other.centres[0] + first);
        if TWO {
            self.offer(other.least[1], other.centres[1] + first);
        }
        let last = if TWO { 2 } else { 1 };
        self.least[last] = self.least[last].min(other.least[last]);
    }

    #[inline(always)]
    fn ranks(&self, simd: S, length: Tile<S>, longest: f32, rounding: f32) -> Ranks {
        let Self { least: [first, second, third], centres: [winner, runner_up] } = *self;
        let (gap, last) = if TWO {
            ((second - first).min(third - second), third)
        } else {
            (second - first, second)
        };
        // A score's terms add up to at most |c|^2 + 2|x||c|. For a centre at a distance d,
        // |c| <= |x| + d, which makes that at most 5|x|^2 + 3d^2.
        let (square, longest) = (length * length, Tile::splat(simd, longest));
        let by_longest = longest * (longest + length + length);
        let by_distance = Tile::splat(simd, 5.0) * (square + square + last);
        // This order of comparison keeps a NaN. The least margin covers underflow.
        let size = by_distance.below(by_longest).select(by_distance, by_longest);
        let margin = size.mul_add(Tile::splat(simd, rounding), Tile::splat(simd, 1e-25));
        // Distances differ by at least the gap of their squares, over twice the larger.
        let farther = (last + square + margin).sqrt();
        let lead = (gap - margin) / (farther * Tile::splat(simd, 2.001));
        let runner_up = if TWO { runner_up } else { winner };
        Ranks { winner: winner.store(), runner_up: runner_up.store(), lead: lead.store() }
    }
}
