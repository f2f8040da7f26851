//! Spectra, and what is made from them.

mod combine;
mod indices;
mod library;
mod matching;
mod pca;
mod resample;
mod smoothing;
mod spectrum;
mod stacking;
mod wavelength;

pub use combine::Combine;
pub use indices::{Index, Measurement, measure};
pub use library::{Template, sdss_composites};
pub use matching::{Match, MatchSettings, Matches, Overlay, Weighting, match_templates};
pub use pca::{Angles, PcaSettings, SpectralPca};
pub use resample::{Grid, Resampled};
pub use spectrum::{FluxUnit, Resolution, Spectrum};
pub use stacking::{Stack, StackSettings, Stacked, stack};
pub(crate) use wavelength::rising;
pub use wavelength::{LINES, Line, Medium, air_to_vacuum, vacuum_to_air};
