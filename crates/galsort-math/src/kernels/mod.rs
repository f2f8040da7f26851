//! Double-precision SIMD kernels.

mod block;
mod distances;
mod online;
mod polynomial;
mod softmax;

pub use block::{BLOCK_ROWS, Block};
pub use online::OnlineCodebook;
pub use polynomial::{Polynomials, TermSums, Terms};
pub use softmax::Normalised;
