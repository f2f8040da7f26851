//! Rest-frame magnitudes from broad-band photometry.

mod filter;
mod nnls;
mod rest_frame;
mod templates;

pub use filter::Filter;
pub use rest_frame::{
    Band, Brightness, RestFrame, RestFrameFitter, RestFrameSettings, TemplateFit, Unfitted,
};
