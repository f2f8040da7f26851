//! The least of many distances that come sixteen at a time.

use crate::simd::{Isa, TILE, Tile, Tiled};

/// The first lane that holds the least value.
#[inline(always)]
pub(super) fn first_least<S: Isa>(simd: S, values: Tile<S>) -> usize {
    values.equals(Tile::splat(simd, values.least())).bits().trailing_zeros() as usize % TILE
}

/// Lane by lane, the least distance so far and the node that it came from; if `TWO`, the second too.
#[derive(Clone, Copy)]
pub(super) struct Leaders<S: Isa, const TWO: bool> {
    simd: S,
    first: Tile<S>,
    first_node: Tile<S>,
    second: Tile<S>,
    second_node: Tile<S>,
}

impl<S: Isa, const TWO: bool> Leaders<S, TWO> {
    /// Only distances under `bar` will count.
    #[inline(always)]
    pub(super) fn new(simd: S, bar: f32) -> Self {
        let (bar, none) = (Tile::splat(simd, bar), Tile::splat(simd, f32::from_bits(u32::MAX)));
        Self { simd, first: bar, first_node: none, second: bar, second_node: none }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, distance: Tile<S>, node: usize) {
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
    pub(super) fn bar(&self) -> f32 {
        let best = self.first.least();
        if !TWO {
            return best;
        }
        // A tie between lanes makes this too high, which only costs time.
        self.first.equals(Tile::splat(self.simd, best)).select(self.second, self.first).least()
    }

    /// The places, node x 16 + lane, of the winner and the runner-up; out of range if there is none.
    #[inline(always)]
    pub(super) fn podium(&self) -> (u32, u32) {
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
