use super::frame::Points;
use crate::simd::TILE;

/// Which centres share a leaf.
#[derive(Debug)]
pub(super) struct Order {
    /// The centre in each lane of each leaf.
    pub(super) members: Vec<u32>,
    /// The leaf of each centre.
    pub(super) leaves: Vec<u32>,
}

impl Order {
    pub(super) fn new(count: usize, points: &Points) -> Self {
        let (mut members, mut leaves): (Vec<u32>, _) =
            ((0..count as u32).collect(), vec![0; count]);
        arrange(&mut members, points);
        (0..)
            .zip(&members)
            .for_each(|(place, &member)| leaves[member as usize] = place / TILE as u32);
        Self { members, leaves }
    }
}

/// Reorders `members` so that each run of 16, and of 256, is compact: a k-d tree, cut at whole runs.
fn arrange(members: &mut [u32], points: &Points) {
    if members.len() <= TILE {
        return;
    }
    let coordinate = |member: u32, axis: usize| points.get(member as usize)[axis];
    // A few members are enough to tell which way the set is longest.
    let probes = || members.iter().step_by(members.len().div_ceil(64));
    let variance = |axis: usize| {
        let mean = probes().map(|&m| coordinate(m, axis)).sum::<f32>() / probes().len() as f32;
        probes().map(|&m| (coordinate(m, axis) - mean).powi(2)).sum::<f32>()
    };
    let spreads = (0..points.get(0).len()).map(|axis| (variance(axis), axis));
    let axis = spreads.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |widest| widest.1);

    let run = if members.len() > TILE * TILE { TILE * TILE } else { TILE };
    let cut = members.len().div_ceil(run) / 2 * run;
    members
        .select_nth_unstable_by(cut, |&a, &b| coordinate(a, axis).total_cmp(&coordinate(b, axis)));
    let (low, high) = members.split_at_mut(cut);
    arrange(low, points);
    arrange(high, points);
}
