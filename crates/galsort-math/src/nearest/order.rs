use super::frame::Points;
use crate::simd::TILE;

/// Reorders `members` so that each run of 16, and of 256, is compact: a k-d tree, cut at whole runs.
pub(super) fn arrange(members: &mut [u32], points: &Points) {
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
