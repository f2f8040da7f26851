//! The extension module `galsort._native`. It converts arguments, calls `galsort`, and converts the
//! results. Settings arrive as JSON, in the words that recipes use.

mod astro;
mod convert;
mod error;
mod fit;
mod model;
mod remote;
mod runs;
mod select;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        astro::{astro_step, convert_wavelengths, cosmology, cut, measure, read_spectrum},
        fit::{fit_fem, fit_kmeans, fit_som},
        model::Model,
        remote::{Remote, accumulate, sample_positions},
        runs::{assign, command_line, run_recipe},
        select::{agreement, separation, silhouette, sweep_fem, sweep_kmeans},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const SAMPLE_ROWS: usize = galsort::math::SAMPLE_ROWS;
}
