use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The generator behind every random choice.
pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// The `index`th stream of a seed. Work that runs in parallel takes one each, so that scheduling
/// cannot change what is drawn.
pub fn stream(seed: u64, index: u64) -> Stream {
    // Hashing the seed first keeps (seed, index + 1) and (seed + 1, index) apart.
    let base: u64 = Stream::seed_from_u64(seed).random();
    Stream::seed_from_u64(base ^ index)
}

/// The numbers `0..len` in random order.
pub fn shuffled(len: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.shuffle(stream);
    order
}

/// An index drawn in proportion to its mass, given the running totals of the masses; `None` if
/// there is no mass. One draw on the total makes a weight of 2 act as two adjacent rows.
pub fn draw_in_proportion(running_totals: &[f64], stream: &mut Stream) -> Option<usize> {
    let total = *running_totals.last().filter(|&&total| total > 0.0)?;
    let target = stream.random::<f64>() * total;
    Some(running_totals.partition_point(|&sum| sum <= target && sum < total))
}
