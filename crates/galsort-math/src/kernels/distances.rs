use super::block::{BLOCK_ROWS, Block, Column};
use crate::Rows;
use crate::simd::{Doubles, Isa, Kernel};

/// Vectors in flight, so that one square root need not wait for another.
const WAYS: usize = 4;

impl Block {
    /// For each of the block's rows, the weighted sum of its Euclidean distances from `others`,
    /// which have a feature per column.
    pub fn distance_sums(&self, others: Rows<'_>) -> [f64; BLOCK_ROWS] {
        DistanceSums { columns: &self.columns[1..], others }.dispatch()
    }

    /// A bit for each of the block's rows, the first lowest: whether it is within `radius` of `point`.
    pub fn within(&self, point: &[f64], radius: f64) -> u128 {
        Within { columns: &self.columns[1..], point, radius }.dispatch()
    }
}

/// The squared distances from `point` of the rows in one group of vectors.
#[inline(always)]
fn squares<S: Isa>(simd: S, columns: &[Column], group: usize, point: &[f64]) -> [Doubles<S>; WAYS] {
    let mut squares = [Doubles::splat(simd, 0.0); WAYS];
    for (column, &value) in columns.iter().zip(point) {
        let value = Doubles::splat(simd, value);
        for (way, square) in squares.iter_mut().enumerate() {
            let offset = Doubles::load(simd, &column.0, group * WAYS + way) - value;
            *square = offset.mul_add(offset, *square);
        }
    }
    squares
}

struct DistanceSums<'a> {
    columns: &'a [Column],
    others: Rows<'a>,
}

impl Kernel for DistanceSums<'_> {
    type Output = [f64; BLOCK_ROWS];

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> Self::Output {
        let mut result = [0.0; BLOCK_ROWS];
        for group in 0..BLOCK_ROWS / S::F64_LANES / WAYS {
            let mut sums = [Doubles::splat(simd, 0.0); WAYS];
            for i in 0..self.others.len() {
                let other = self.others.row(i);
                let weight = Doubles::splat(simd, other.weight);
                let squares = squares(simd, self.columns, group, other.values);
                for way in 0..WAYS {
                    let distance = Doubles(simd, simd.sqrt_f64s(squares[way].1));
                    sums[way] = distance.mul_add(weight, sums[way]);
                }
            }
            for (way, sum) in sums.into_iter().enumerate() {
                sum.store(&mut result, group * WAYS + way);
            }
        }
        result
    }
}

struct Within<'a> {
    columns: &'a [Column],
    point: &'a [f64],
    radius: f64,
}

impl Kernel for Within<'_> {
    type Output = u128;

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) -> u128 {
        let mut all = [0.0; BLOCK_ROWS];
        for group in 0..BLOCK_ROWS / S::F64_LANES / WAYS {
            let squares = squares(simd, self.columns, group, self.point);
            for (way, square) in squares.into_iter().enumerate() {
                square.store(&mut all, group * WAYS + way);
            }
        }
        let mut halves = [0u64; 2];
        for (half, squares) in halves.iter_mut().zip(all.chunks_exact(64)) {
            for (i, &square) in squares.iter().enumerate() {
                *half |= u64::from(square <= self.radius * self.radius) << i;
            }
        }
        u128::from(halves[0]) | u128::from(halves[1]) << 64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_set;
    use crate::testing::{random_block, random_matrix, seeded};

    proptest::proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn distances_equal_their_plain_formula(features in 1..14usize, count in 1..40usize, seed: u64) {
            let (block, points) = (random_block(features, seed), random_matrix(count, features, !seed));
            let weights: Vec<f64> = (0..count).map(|j| j as f64 / 3.0).collect();
            let others = Rows::trusted(&points).with_weights(&weights).unwrap();
            let distance = |i: usize, j: usize| {
                (0..features).map(|f| (block.column(f)[i] - points[(j, f)]).powi(2)).sum::<f64>().sqrt()
            };
            let radius = (features as f64 / 2.0).sqrt();
            on_every_set(|| {
                let (sums, near) = (block.distance_sums(others), block.within(points.row(0), radius));
                for (i, sum) in sums.iter().enumerate() {
                    let plain: f64 = (0..count).map(|j| weights[j] * distance(i, j)).sum();
                    assert!((sum - plain).abs() <= 1e-13 * plain);
                    assert_eq!(near >> i & 1 == 1, distance(i, 0) <= radius);
                }
            });
        }
    }
}
