use crate::simd::{Doubles, Isa, Kernel};
use crate::{Matrix, Row};

/// The centres in one stripe: enough vectors to hide the latency of a distance's running sum.
const STRIPE: usize = 32;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Stripe([f64; STRIPE]);

/// Centres laid out for Kohonen's online rule, under which they all move after every row.
#[derive(Clone, Debug)]
pub struct OnlineCodebook {
    centres: usize,
    features: usize,
    /// Stripe by stripe: the centres' indices (infinite for padding), then each feature.
    stripes: Vec<Stripe>,
    pull: Vec<f64>,
}

impl OnlineCodebook {
    /// Takes one centre per row.
    pub fn new(centres: &Matrix) -> Self {
        let (count, features) = (centres.rows(), centres.columns());
        let mut stripes = Vec::new();
        for first in (0..count).step_by(STRIPE) {
            let lanes: [usize; STRIPE] = std::array::from_fn(|lane| first + lane);
            stripes.push(Stripe(lanes.map(|c| if c < count { c as f64 } else { f64::INFINITY })));
            // Padding repeats the first centre, and loses every tie to it.
            let feature = |j| Stripe(lanes.map(|c| centres[(if c < count { c } else { 0 }, j)]));
            stripes.extend((0..features).map(feature));
        }
        Self { centres: count, features, stripes, pull: vec![0.0; count.next_multiple_of(STRIPE)] }
    }

    /// The share of the way to the row that each centre moves in a [`step`](Self::step); 0 at first.
    pub fn pull_mut(&mut self) -> &mut [f64] {
        &mut self.pull[..self.centres]
    }

    /// Moves every centre toward `target`, by its pull times the feature's `rates`, and returns the
    /// centre that is then nearest to `next`. One sweep does both, which halves the memory traffic.
    /// Panics if a slice has too few features.
    pub fn step(&mut self, target: &[f64], rates: &[f64], next: Row<'_>) -> usize {
        let (first, padding) = (self.pull.first().copied().unwrap_or_default(), self.centres..);
        self.pull[padding].fill(first);
        Step { codebook: self, target, rates, next }.dispatch()
    }

    /// The centres, one per row.
    pub fn centres(&self) -> Matrix {
        Matrix::from_fn(self.centres, self.features, |c, j| {
            self.stripes[c / STRIPE * (self.features + 1) + j + 1].0[c % STRIPE]
        })
    }
}

struct Step<'a> {
    codebook: &'a mut OnlineCodebook,
    target: &'a [f64],
    rates: &'a [f64],
    next: Row<'a>,
}

impl Kernel for Step<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> usize {
        const WAYS: usize = 4;
        let OnlineCodebook { features, stripes, pull, .. } = self.codebook;
        let (zero, far) = (Doubles::splat(simd, 0.0), Doubles::splat(simd, f64::INFINITY));
        let (mut best, mut winner) = (far, zero);
        for (stripe, pull) in
            stripes.chunks_exact_mut(*features + 1).zip(pull.as_chunks::<STRIPE>().0)
        {
            for first in (0..STRIPE / S::F64_LANES).step_by(WAYS) {
                let mut distance = [zero; WAYS];
                for (j, values) in stripe[1..].iter_mut().enumerate() {
                    let (target, rate) =
                        (Doubles::splat(simd, self.target[j]), Doubles::splat(simd, self.rates[j]));
                    let next = Doubles::splat(simd, self.next.values[j]);
                    let precision = Doubles::splat(simd, self.next.precision_of(j));
                    for (way, distance) in distance.iter_mut().enumerate() {
                        let old = Doubles::load(simd, &values.0, first + way);
                        let new = (Doubles::load(simd, pull, first + way) * rate)
                            .mul_add(target - old, old);
                        new.store(&mut values.0, first + way);
                        *distance = ((new - next) * precision).mul_add(new - next, *distance);
                    }
                }
                for (way, &distance) in distance.iter().enumerate() {
                    winner = distance.if_below(
                        best,
                        Doubles::load(simd, &stripe[0].0, first + way),
                        winner,
                    );
                    best = distance.if_below(best, distance, best);
                }
            }
        }
        Doubles::splat(simd, best.least()).if_below(best, far, winner).least() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::brute_force_nearest;
    use crate::simd::on_every_set;
    use crate::testing::{random_matrix, seeded};

    proptest::proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn a_step_equals_its_plain_formula(cells in 1..150usize, p in 1..7usize, seed: u64) {
            let (centres, given) = (random_matrix(cells, p, seed), random_matrix(3, p, !seed));
            let (target, rates) = (given.row(0), given.row(1));
            let precision: Vec<f64> = rates.iter().map(|rate| rate.abs()).collect();
            let next = Row { values: given.row(2), weight: 1.0, precision: Some(&precision) };
            let pull = |c: usize| 1.0 / (c + 2) as f64;
            let moved = Matrix::from_fn(cells, p, |c, j| {
                centres[(c, j)] + pull(c) * rates[j] * (target[j] - centres[(c, j)])
            });
            on_every_set(|| {
                let mut codebook = OnlineCodebook::new(&centres);
                codebook.pull_mut().iter_mut().enumerate().for_each(|(c, slot)| *slot = pull(c));
                assert_eq!(codebook.step(target, rates, next), brute_force_nearest(next, &moved).index as usize);
                let found = codebook.centres();
                assert!(found.values().iter().zip(moved.values()).all(|(a, b)| (a - b).abs() < 1e-14));
            });
        }
    }
}
