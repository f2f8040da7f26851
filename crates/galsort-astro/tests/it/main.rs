//! Tests of the public API against mathematics and outside oracles. All spectra and photometry here are simulated.

mod cosmology;
mod cuts;
mod indices;
mod matching;
mod pca;
mod resampling;
mod rest_frame;
mod stacking;
mod support;
