//! Combining spectra pixel by pixel, once as they are and once for each bootstrap replicate.
//!
//! A replicate counts each spectrum a Poisson(1) number of times (Hanley & MacGibbon 2006). That needs no
//! knowledge of the other spectra, so a mean is taken in one pass and in constant memory.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Pixels are summed in blocks of this fixed size, so that the thread count cannot change the result.
const BLOCK: usize = 128;

/// How the spectra are combined at each pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    /// The mean, as in Siudek et al. 2018.
    #[default]
    Mean,
    /// The median. It keeps every resampled spectrum in memory.
    Median,
    /// The mean weighted by inverse variance. It weakens emission lines, whose pixels are noisier.
    Weighted,
}

/// One spectrum on a run of the stack's pixels.
pub(super) struct Member {
    pub(super) first: usize,
    /// NaN where there is no good flux.
    pub(super) flux: Vec<f64>,
    /// Without these, every pixel weighs 1.
    pub(super) weights: Option<Vec<f64>>,
    /// How often each replicate counts it. The first replicate is the stack itself.
    pub(super) draws: Vec<u8>,
}

impl Member {
    /// The flux and weight at a pixel of the stack.
    fn at(&self, pixel: usize) -> Option<(f64, f64)> {
        let i = pixel.wrapping_sub(self.first);
        let flux = self.flux.get(i).filter(|flux| flux.is_finite())?;
        Some((*flux, self.weights.as_ref().map_or(1.0, |weights| weights[i])))
    }
}

pub(super) struct Combiner {
    replicates: usize,
    /// The number of spectra at each pixel.
    pub(super) counts: Vec<u32>,
    state: State,
}

enum State {
    /// For each block, a row per replicate: Σ weight × flux of its pixels, then Σ weight.
    Sums(Vec<Mat<f64>>),
    Members(Vec<Member>),
}

impl Combiner {
    pub(super) fn new(combine: Combine, pixels: usize, replicates: usize) -> Self {
        let state = match combine {
            Combine::Median => State::Members(Vec::new()),
            _ => State::Sums(
                (0..pixels.div_ceil(BLOCK)).map(|_| Mat::zeros(replicates, 2 * BLOCK)).collect(),
            ),
        };
        Self { replicates, counts: vec![0; pixels], state }
    }

    pub(super) fn add(&mut self, batch: Vec<Member>) {
        for member in &batch {
            let counts = self.counts[member.first..].iter_mut();
            counts
                .zip(&member.flux)
                .for_each(|(count, flux)| *count += u32::from(flux.is_finite()));
        }
        match &mut self.state {
            State::Members(members) => members.extend(batch),
            State::Sums(blocks) => {
                blocks
                    .par_iter_mut()
                    .enumerate()
                    .for_each(|(block, sums)| add_to_block(sums, block * BLOCK, &batch));
            }
        }
    }

    /// The combined flux at a pixel, for every replicate; NaN in one that drew no spectrum there.
    pub(super) fn combined(&self, pixel: usize) -> Vec<f64> {
        match &self.state {
            State::Members(members) => medians(members, pixel, self.replicates),
            State::Sums(blocks) => {
                let (sums, i) = (&blocks[pixel / BLOCK], pixel % BLOCK);
                sums.col_as_slice(i)
                    .iter()
                    .zip(sums.col_as_slice(BLOCK + i))
                    .map(|(sum, weight)| sum / weight)
                    .collect()
            }
        }
    }
}

/// All the replicates' sums are one matrix product: draws × spectra.
fn add_to_block(sums: &mut Mat<f64>, first: usize, batch: &[Member]) {
    let overlaps =
        |member: &&Member| member.first < first + BLOCK && member.first + member.flux.len() > first;
    let members: Vec<&Member> = batch.iter().filter(overlaps).collect();
    let draws = Mat::from_fn(sums.nrows(), members.len(), |replicate, m| {
        f64::from(members[m].draws[replicate])
    });
    let mut values = Mat::zeros(2 * BLOCK, members.len());
    for (m, member) in members.iter().enumerate() {
        let column = values.col_as_slice_mut(m);
        for i in 0..BLOCK {
            if let Some((flux, weight)) = member.at(first + i) {
                (column[i], column[BLOCK + i]) = (weight * flux, weight);
            }
        }
    }
    matmul(sums, Accum::Add, &draws, values.transpose(), 1.0, Par::Seq);
}

/// One sort serves every replicate: its median is where its running count of draws passes half of its total.
fn medians(members: &[Member], pixel: usize, replicates: usize) -> Vec<f64> {
    let mut sorted: Vec<(f64, &[u8])> = members
        .iter()
        .filter_map(|member| Some((member.at(pixel)?.0, member.draws.as_slice())))
        .collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    // The draws above the current value, less those up to it.
    let mut balance = vec![0_i32; replicates];
    for (_, draws) in &sorted {
        balance.iter_mut().zip(*draws).for_each(|(balance, &draw)| *balance += i32::from(draw));
    }
    let (mut lower, mut upper) = (vec![0_u32; replicates], vec![0_u32; replicates]);
    for (_, draws) in &sorted {
        for (((balance, lower), upper), &draw) in
            balance.iter_mut().zip(&mut lower).zip(&mut upper).zip(*draws)
        {
            *balance -= 2 * i32::from(draw);
            *lower += u32::from(*balance > 0);
            *upper += u32::from(*balance >= 0);
        }
    }
    let value = |rank: u32| sorted.get(rank as usize).map_or(f64::NAN, |entry| entry.0);
    lower.into_iter().zip(upper).map(|(lower, upper)| 0.5 * (value(lower) + value(upper))).collect()
}
