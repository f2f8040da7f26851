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
    /// For each stripe of centres, one per feature.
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
            self.stripes[c / STRIPE * self.features + j].0[c % STRIPE]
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
        if self.next.precision.is_none() && self.rates.iter().all(|&rate| rate == 1.0) {
            self.sweep::<S, false>(simd)
        } else {
            self.sweep::<S, true>(simd)
        }
    }
}

impl Step<'_> {
    #[inline(always)]
    fn sweep<S: Isa, const WEIGHTED: bool>(self, simd: S) -> usize {
        const WAYS: usize = 4;
        let OnlineCodebook { features, stripes, pull, .. } = self.codebook;
        let (target, rates, next) =
            (&self.target[..*features], self.rates, &self.next.values[..*features]);
        let (zero, far) = (Doubles::splat(simd, 0.0), Doubles::splat(simd, f64::INFINITY));
        let (mut best, mut winner) = (far, zero);
        let mut centres = Doubles::load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], 0);
        for (stripe, pull) in stripes.chunks_exact_mut(*features).zip(pull.as_chunks::<STRIPE>().0)
        {
            for first in (0..STRIPE / S::F64_LANES).step_by(WAYS) {
                let (mut distance, mut pulls) = ([zero; WAYS], [zero; WAYS]);
                for (way, pulls) in pulls.iter_mut().enumerate() {
                    *pulls = Doubles::load(simd, pull, first + way);
                }
                for (j, ((values, &target), &next)) in
                    stripe.iter_mut().zip(target).zip(next).enumerate()
                {
                    let (target, next) = (Doubles::splat(simd, target), Doubles::splat(simd, next));
                    for way in 0..WAYS {
                        let old = Doubles::load(simd, &values.0, first + way);
                        let pull = if WEIGHTED {
                            pulls[way] * Doubles::splat(simd, rates[j])
                        } else {
                            pulls[way]
                        };
                        let new = pull.mul_add(target - old, old);
                        new.store(&mut values.0, first + way);
                        let gap = new - next;
                        let weighted = if WEIGHTED {
                            gap * Doubles::splat(simd, self.next.precision_of(j))
                        } else {
                            gap
                        };
                        distance[way] = weighted.mul_add(gap, distance[way]);
                    }
                }
                for distance in distance {
                    winner = distance.if_below(best, centres, winner);
                    best = best.min(distance);
                    centres = centres + Doubles::splat(simd, S::F64_LANES as f64);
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
        fn a_step_equals_its_plain_formula(cells in 1..150usize, p in 1..7usize, weighted: bool, seed: u64) {
            let (centres, given) = (random_matrix(cells, p, seed), random_matrix(3, p, !seed));
            let (target, rates) = (given.row(0), if weighted { given.row(1) } else { &[1.0; 7][..p] });
            let precision: Vec<f64> = rates.iter().map(|rate| rate.abs()).collect();
            let next = Row { values: given.row(2), weight: 1.0, precision: weighted.then_some(&precision) };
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
