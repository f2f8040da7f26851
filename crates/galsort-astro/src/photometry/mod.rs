//! Rest-frame magnitudes from broad-band photometry.

mod filter;
mod nnls;
mod rest_frame;
mod settings;
mod templates;

pub use filter::Filter;
pub use rest_frame::{Band, RestFrame, RestFrameFitter, TemplateFit, Unfitted};
pub use settings::{Brightness, RestFrameSettings};
