//! Quadratic polynomials of a block's columns, and weighted sums of their terms.
//!
//! A Gaussian's log-density is such a polynomial, and its sufficient statistics are such sums. Both
//! are matrix products with the terms as one factor. Forming each term in a register as it is needed
//! keeps that factor, which is many times the size of the block, out of memory altogether.

use super::block::{BLOCK_ROWS, Block, Column};
use crate::Matrix;
use crate::simd::{Doubles, Isa, Kernel};

/// A list of monomials of degree 0 to 2 in the columns of a [`Block`].
#[derive(Clone, Debug)]
pub struct Terms(Vec<[usize; 2]>);

impl Terms {
    /// 1, then each y_j.
    pub fn linear(features: usize) -> Self {
        Self((0..=features).map(|j| [0, j]).collect())
    }

    /// The linear terms, then each y_j^2.
    pub fn diagonal(features: usize) -> Self {
        let mut terms = Self::linear(features);
        terms.0.extend((1..=features).map(|j| [j, j]));
        terms
    }

    /// The linear terms, then each y_i y_j with j <= i.
    pub fn quadratic(features: usize) -> Self {
        let mut terms = Self::linear(features);
        terms.0.extend((1..=features).flat_map(|i| (1..=i).map(move |j| [i, j])));
        terms
    }

    /// Where y_i y_j stands among the [`quadratic`](Self::quadratic) terms.
    pub fn position(features: usize, i: usize, j: usize) -> usize {
        let (high, low) = (i.max(j), i.min(j));
        1 + features + high * (high + 1) / 2 + low
    }

    /// The number of terms.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Splits `$count` outputs into runs that fit the registers, and calls `$run::<S, LENGTH>` for each.
macro_rules! for_each_run {
    ($count:expr, $first:ident => $self:ident.$run:ident($($argument:expr),*)) => {{
        let mut $first = 0;
        while $first < $count {
            let most = if S::REGISTER_COUNT >= 32 { 12 } else { 6 };
            $first += match ($count - $first).min(most) {
                12 => $self.$run::<S, 12>($($argument),*),
                8..=11 => $self.$run::<S, 8>($($argument),*),
                6 | 7 => $self.$run::<S, 6>($($argument),*),
                4 | 5 => $self.$run::<S, 4>($($argument),*),
                3 => $self.$run::<S, 3>($($argument),*),
                2 => $self.$run::<S, 2>($($argument),*),
                _ => $self.$run::<S, 1>($($argument),*),
            };
        }
    }};
}

#[inline(always)]
fn term<S: Isa>(simd: S, [left, right]: [&Column; 2], vector: usize) -> Doubles<S> {
    Doubles::load(simd, &left.0, vector) * Doubles::load(simd, &right.0, vector)
}

/// Several polynomials over the same [`Terms`].
#[derive(Clone, Debug)]
pub struct Polynomials {
    terms: Terms,
    /// One row per term, one column per polynomial.
    coefficients: Matrix,
}

impl Polynomials {
    /// `count` polynomials, where `coefficient(polynomial, term)` multiplies that term.
    pub fn new(terms: Terms, count: usize, coefficient: impl Fn(usize, usize) -> f64) -> Self {
        Self {
            coefficients: Matrix::from_fn(terms.count(), count, |t, k| coefficient(k, t)),
            terms,
        }
    }

    /// Writes one column of `output` per polynomial. Panics if a block has too few columns.
    pub fn evaluate(&self, input: &Block, output: &mut Block) {
        Evaluate { polynomials: self, input: &input.columns, output: &mut output.columns[1..] }
            .dispatch();
    }
}

struct Evaluate<'a> {
    polynomials: &'a Polynomials,
    input: &'a [Column],
    output: &'a mut [Column],
}

impl Kernel for Evaluate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(mut self, simd: S) {
        for_each_run!(self.polynomials.coefficients.columns(), first => self.run_of(simd, first));
    }
}

impl Evaluate<'_> {
    #[inline(always)]
    fn run_of<S: Isa, const N: usize>(&mut self, simd: S, first: usize) -> usize {
        let Polynomials { terms, coefficients } = self.polynomials;
        let count = coefficients.columns();
        for pair in 0..BLOCK_ROWS / S::F64_LANES / 2 {
            let mut sums = [[Doubles::splat(simd, 0.0); 2]; N];
            for (&[a, b], row) in terms.0.iter().zip(coefficients.values().chunks_exact(count)) {
                let factors = [&self.input[a], &self.input[b]];
                let values = [term(simd, factors, 2 * pair), term(simd, factors, 2 * pair + 1)];
                let row = &row[first..first + N];
                for k in 0..N {
                    let coefficient = Doubles::splat(simd, row[k]);
                    sums[k][0] = coefficient.mul_add(values[0], sums[k][0]);
                    sums[k][1] = coefficient.mul_add(values[1], sums[k][1]);
                }
            }
            let output = &mut self.output[first..first + N];
            for k in 0..N {
                sums[k][0].store(&mut output[k].0, 2 * pair);
                sums[k][1].store(&mut output[k].0, 2 * pair + 1);
            }
        }
        N
    }
}

/// The lanes of one running sum. They are added together only at the end.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Lanes([f64; 8]);

const MOST_LANES: usize = 8192;

/// Running sums of each term over rows, once per class, with that class's weights.
#[derive(Debug)]
pub struct TermSums<'a> {
    terms: &'a Terms,
    classes: usize,
    /// Term by term, then class by class; a spare term makes the count even.
    totals: Vec<f64>,
    /// Stands in for `totals` if it fits the second cache, which saves adding up the lanes after every
    /// block. Otherwise it is empty.
    lanes: Vec<Lanes>,
}

impl<'a> TermSums<'a> {
    /// Sums that start at zero.
    pub fn new(terms: &'a Terms, classes: usize) -> Self {
        let count = terms.count().next_multiple_of(2) * classes;
        let lanes = vec![Lanes([0.0; 8]); if count <= MOST_LANES { count } else { 0 }];
        Self { terms, classes, totals: vec![0.0; count], lanes }
    }

    /// Adds a block of rows; `weights` has a column per class. Panics if a block has too few columns.
    pub fn add(&mut self, input: &Block, weights: &Block) {
        AddTerms { sums: self, input: &input.columns, weights: &weights.columns[1..] }.dispatch();
    }

    /// The totals: one row per class, one column per term.
    pub fn finish(self) -> Matrix {
        Matrix::from_fn(self.classes, self.terms.count(), |k, t| {
            let sum = |&Lanes([a, b, c, d, e, f, g, h])| ((a + e) + (c + g)) + ((b + f) + (d + h));
            let at = t * self.classes + k;
            self.lanes.get(at).map_or(self.totals[at], sum)
        })
    }
}

struct AddTerms<'a, 'b> {
    sums: &'a mut TermSums<'b>,
    input: &'a [Column],
    weights: &'a [Column],
}

impl Kernel for AddTerms<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(mut self, simd: S) {
        for_each_run!(self.sums.classes, first => self.run_of(simd, first));
    }
}

impl AddTerms<'_, '_> {
    #[inline(always)]
    fn run_of<S: Isa, const N: usize>(&mut self, simd: S, first: usize) -> usize {
        let TermSums { terms, classes, totals, lanes } = self.sums;
        let weights = &self.weights[first..first + N];
        for (index, pair) in terms.0.chunks(2).enumerate() {
            let ([a, b], [c, d]) = (pair[0], pair[pair.len() - 1]);
            let factors = [[&self.input[a], &self.input[b]], [&self.input[c], &self.input[d]]];
            let (start, length) = (2 * index * *classes + first, *classes + N);
            let mut stored =
                lanes.get_mut(start..start + length).map(|both| both.split_at_mut(*classes));
            let mut sums = [[Doubles::splat(simd, 0.0); 2]; N];
            if let Some((one, other)) = &mut stored {
                let (one, other) = (&one[..N], &other[..N]);
                for k in 0..N {
                    sums[k] =
                        [Doubles::load(simd, &one[k].0, 0), Doubles::load(simd, &other[k].0, 0)];
                }
            }
            for vector in 0..BLOCK_ROWS / S::F64_LANES {
                let values = [term(simd, factors[0], vector), term(simd, factors[1], vector)];
                for k in 0..N {
                    let weight = Doubles::load(simd, &weights[k].0, vector);
                    sums[k][0] = weight.mul_add(values[0], sums[k][0]);
                    sums[k][1] = weight.mul_add(values[1], sums[k][1]);
                }
            }
            if let Some((one, other)) = stored {
                let (one, other) = (&mut one[..N], &mut other[..N]);
                for k in 0..N {
                    sums[k][0].store(&mut one[k].0, 0);
                    sums[k][1].store(&mut other[k].0, 0);
                }
            } else {
                let (one, other) = totals[start..start + length].split_at_mut(*classes);
                let (one, other) = (&mut one[..N], &mut other[..N]);
                for k in 0..N {
                    one[k] += sums[k][0].sum();
                    other[k] += sums[k][1].sum();
                }
            }
        }
        N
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
        fn kernels_equal_their_plain_formulas(p in proptest::prop_oneof![7 => 1..9usize, 1 => 30..40usize], classes in 1..27usize, seed: u64) {
            let (terms, input) = (Terms::quadratic(p), random_block(p, seed));
            let weights = random_block(classes, !seed);
            let value = |t: usize, i: usize| terms.0[t].map(|j| input.columns[j].0[i]).iter().product::<f64>();
            let coefficient = |k: usize, t: usize| weights.column(k)[t % BLOCK_ROWS];
            on_every_set(|| {
                let mut output = Block::new(classes);
                Polynomials::new(terms.clone(), classes, coefficient).evaluate(&input, &mut output);
                let mut sums = TermSums::new(&terms, classes);
                (0..2).for_each(|_| sums.add(&input, &weights));
                let sums = sums.finish();
                for k in 0..classes {
                    for i in 0..BLOCK_ROWS {
                        let plain: f64 = (0..terms.count()).map(|t| coefficient(k, t) * value(t, i)).sum();
                        assert!((output.column(k)[i] - plain).abs() < 1e-13);
                    }
                    for t in 0..terms.count() {
                        let plain: f64 = (0..BLOCK_ROWS).map(|i| weights.column(k)[i] * value(t, i)).sum();
                        assert!((sums[(k, t)] - 2.0 * plain).abs() < 1e-12);
                    }
                }
            });
        }
    }
}
