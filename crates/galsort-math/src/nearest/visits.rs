//! Lists of the nodes that rows must open.

use crate::simd::TILE;

/// A row among [`Visit::MOST_ROWS`], and a node on one level of the tree.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit(u32);

/// The first of sixteen visits to a node's children, and a bit for each that is needed.
pub(super) type Children = (Visit, u32);

/// The positions of each byte's set bits.
static POSITIONS: [[u8; 8]; 256] = {
    let (mut positions, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut count) = (byte as u8, 0);
        while bits != 0 {
            positions[byte][count] = bits.trailing_zeros() as u8;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    positions
};

impl Visit {
    const NODE_BITS: u32 = 24;
    pub(super) const MOST_ROWS: usize = 128;

    #[inline(always)]
    pub(super) fn first_child(row: usize, parent: usize) -> Self {
        Self(((row << Self::NODE_BITS) + parent * TILE) as u32)
    }

    #[inline(always)]
    pub(super) fn row(self) -> usize {
        (self.0 >> Self::NODE_BITS) as usize
    }

    #[inline(always)]
    pub(super) fn node(self) -> usize {
        (self.0 % (1 << Self::NODE_BITS)) as usize
    }
}

/// The visits that are needed, in order. A loop over the bits would be mispredicted at every end, so
/// eight visits are always written, and the unwanted ones overwritten.
#[inline(always)]
pub(super) fn needed(children: &[Children]) -> Vec<Visit> {
    let total: usize = children.iter().map(|(_, bits)| bits.count_ones() as usize).sum();
    let (mut visits, mut length) = (vec![Visit::default(); total + 8], 0);
    for &(Visit(first), bits) in children {
        for half in [0, 8] {
            let (byte, mut eight) = ((bits >> half) as u8, [Visit(first + half); 8]);
            for (visit, position) in eight.iter_mut().zip(POSITIONS[usize::from(byte)]) {
                visit.0 += u32::from(position);
            }
            visits[length..][..8].copy_from_slice(&eight);
            length += byte.count_ones() as usize;
        }
    }
    visits.truncate(total);
    visits
}
