//! The astronomy of galsort: what turns a class of galaxies into physics.
//!
//! - [`Cut`]: published selections, such as UVJ and the BPT diagrams, which classify and can be drawn.
//! - [`Cosmology`]: distances and times.
//! - [`RestFrameFitter`]: rest-frame magnitudes and stellar masses from photometry (Blanton & Roweis 2007).
//! - [`Spectrum`], and from it [`stack`], [`measure`], [`SpectralPca`] and [`match_templates`], which follow
//!   Siudek et al. 2018 (A&A 617, A70), Sect. 4.4 and Appendices C and D.
//!
//! Wavelengths are in Å, and NaN stands for a missing number. This crate reads no files; `galsort-io` does. It is no
//! replacement for stellar population or emission-line fitting.
//!
//! ```
//! use galsort_astro::{Cosmology, Cut, Index, measure, sdss_composites};
//!
//! let uvj = Cut::named("uvj-williams09")?.diagram(Some(0.7), &Cosmology::default()).unwrap();
//! assert_eq!(uvj.classify(1.2, 1.9), Some("quiescent"));
//!
//! let early_type = &sdss_composites()[0].spectrum;
//! assert!(measure(early_type, Index::D4000n).value > 1.5);
//! # Ok::<(), galsort_astro::Error>(())
//! ```

mod cosmology;
mod cuts;
mod embedded;
mod error;
mod photometry;
mod spectra;

pub use cosmology::{Cosmology, LIGHT_KM_S};
pub use cuts::{Condition, Curve, Cut, Diagram, Region};
pub use error::Error;
pub use photometry::{
    Band, Brightness, Filter, RestFrame, RestFrameFitter, RestFrameSettings, TemplateFit, Unfitted,
};
pub use spectra::{
    Angles, Combine, FluxUnit, Grid, Index, LINES, Line, Match, MatchSettings, Matches,
    Measurement, Medium, Overlay, PcaSettings, Resampled, Resolution, SpectralPca, Spectrum, Stack,
    StackSettings, Stacked, Template, Weighting, air_to_vacuum, match_templates, measure,
    sdss_composites, stack, vacuum_to_air,
};
