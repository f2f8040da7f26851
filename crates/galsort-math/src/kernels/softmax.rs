use super::block::{BLOCK_ROWS, Block, Column};
use crate::simd::{Doubles, Isa, Kernel};

/// A class this far behind the best, in log-density, gets exactly 0. That is 1e-87, and it keeps
/// later products clear of subnormal numbers, on which processors crawl.
const NEGLIGIBLE: f64 = -200.0;

/// The weighted totals of a block whose log-densities were turned into posteriors.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Normalised {
    /// The sum over rows of ln sum_k exp(l_k).
    pub log_likelihood: f64,
    /// The sum over rows of -sum_k t_k ln t_k.
    pub entropy: f64,
}

impl Block {
    /// Turns each row's log-densities l_k, one per column, into its weight times the posteriors t_k.
    /// The weights are the first column of `weights`.
    pub fn normalise(&mut self, weights: &Block) -> Normalised {
        Softmax { scores: &mut self.columns[1..], weights: weights.column(0) }.dispatch()
    }
}

struct Softmax<'a> {
    scores: &'a mut [Column],
    weights: &'a [f64; BLOCK_ROWS],
}

impl Kernel for Softmax<'_> {
    type Output = Normalised;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Normalised {
        // Several vectors at a time, since each exp is one long chain of dependent steps.
        const WAYS: usize = 4;
        let (zero, negligible) = (Doubles::splat(simd, 0.0), Doubles::splat(simd, NEGLIGIBLE));
        let (mut log_likelihood, mut entropy) = (zero, zero);
        for group in 0..BLOCK_ROWS / S::F64_LANES / WAYS {
            let first = group * WAYS;
            let mut peak = [Doubles::splat(simd, f64::MIN); WAYS];
            for column in &*self.scores {
                for (way, peak) in peak.iter_mut().enumerate() {
                    *peak = peak.max(Doubles::load(simd, &column.0, first + way));
                }
            }
            let (mut total, mut tilted) = ([zero; WAYS], [zero; WAYS]);
            for column in &mut *self.scores {
                for way in 0..WAYS {
                    let behind =
                        (Doubles::load(simd, &column.0, first + way) - peak[way]).max(negligible);
                    let density = negligible.if_below(behind, behind.exp(), zero);
                    total[way] = total[way] + density;
                    tilted[way] = density.mul_add(behind, tilted[way]);
                    density.store(&mut column.0, first + way);
                }
            }
            let mut factor = [zero; WAYS];
            for way in 0..WAYS {
                let (weight, log_total) =
                    (Doubles::load(simd, self.weights, first + way), total[way].ln());
                factor[way] = weight / total[way];
                log_likelihood = weight.mul_add(peak[way] + log_total, log_likelihood);
                entropy = entropy + (weight * log_total - factor[way] * tilted[way]);
            }
            for column in &mut *self.scores {
                for (way, &factor) in factor.iter().enumerate() {
                    (Doubles::load(simd, &column.0, first + way) * factor)
                        .store(&mut column.0, first + way);
                }
            }
        }
        Normalised { log_likelihood: log_likelihood.sum(), entropy: entropy.sum() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_set;
    use crate::testing::{random_block, seeded};

    proptest::proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn softmax_equals_its_plain_formula(classes in 1..20usize, reach in 0.1..300.0, seed: u64) {
            let (mut scores, mut weights) = (random_block(classes, seed), random_block(1, !seed));
            (0..classes).for_each(|k| scores.column_mut(k).iter_mut().for_each(|l| *l *= reach));
            weights.column_mut(0).iter_mut().for_each(|weight| *weight += 1.0);
            on_every_set(|| {
                let mut posteriors = scores.clone();
                let (found, mut plain) = (posteriors.normalise(&weights), Normalised::default());
                for (i, weight) in weights.column(0).iter().enumerate() {
                    let total: f64 = (0..classes).map(|k| scores.column(k)[i].exp()).sum();
                    plain.log_likelihood += weight * total.ln();
                    for k in 0..classes {
                        let posterior = scores.column(k)[i].exp() / total;
                        plain.entropy -= weight * posterior * posterior.ln();
                        assert!((posteriors.column(k)[i] - weight * posterior).abs() < 1e-13);
                    }
                }
                assert!((found.log_likelihood - plain.log_likelihood).abs() < 1e-9);
                assert!((found.entropy - plain.entropy).abs() < 1e-11);
            });
        }
    }
}
