//! Spectrum files: each survey's layout in, one [`Spectrum`](galsort_astro::Spectrum) out.

mod axis;
mod columns;
mod desi;
mod file;
mod folder;
mod images;
mod kennicutt;
mod metadata;
mod pixels;
mod stack_file;
mod survey;
mod units;

pub use file::{SpectrumFile, spectrum_file};
pub(crate) use folder::Folder;
pub use folder::{SPECTRUM_COLUMN, list_spectrum_files};
pub use stack_file::{MAX_REPLICATES, write_stack};
pub use survey::Survey;
