//! Seeded inputs for the kernels' tests.

pub(crate) use galsort_testkit::seeded;
use rand::RngExt;

use crate::{BLOCK_ROWS, Block, Matrix, stream};

pub(crate) fn random_matrix(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut stream = stream(seed, 0);
    Matrix::from_fn(rows, columns, |_, _| stream.random_range(-1.0..1.0))
}

pub(crate) fn random_block(columns: usize, seed: u64) -> Block {
    let (mut block, values) = (Block::new(columns), random_matrix(columns, BLOCK_ROWS, seed));
    (0..columns).for_each(|j| block.column_mut(j).copy_from_slice(values.row(j)));
    block
}
