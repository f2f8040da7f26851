//! Journal figures from plain data, as SVG, PNG and PDF.
//!
//! A [`Figure`] is a grid of [`Panel`]s, each a pair of [`Axis`] and a list of [`Layer`]s. Text, lines and
//! markers stay vectors; clouds of points and maps become small images inside the figure, so that a million
//! rows cost no more bytes than a few thousand. Labels take `_{sub}` and `^{super}` scripts; pass anyone
//! else's text through [`verbatim`]. Nothing here fits, reads a table or needs a system font.
//!
//! ```
//! use galsort_plot::{Axis, Figure, Layer, Panel, class_colour};
//!
//! let panel = Panel::new(Axis::new("log M_{★}/M_{☉}"), Axis::new("u − r [mag]"))
//!     .with(Layer::line(vec![[9.0, 1.4], [11.0, 2.5]], class_colour(0, 2)));
//! let figure = Figure::grid(vec![panel], 1).titled("Colour against mass");
//! assert!(figure.svg().contains("Colour against mass"));
//! assert!(figure.png(1.0)?.starts_with(b"\x89PNG"));
//! # Ok::<(), galsort_plot::Error>(())
//! ```

mod axis;
mod colour;
mod export;
mod figure;
mod flow;
mod frame;
mod layer;
mod layout;
mod pen;
mod raster;
mod svg;
mod text;

pub use axis::{Axis, Ticks};
pub use colour::{Colour, ColourBar, Ramp, class_colour};
pub use export::{Error, Format};
pub use figure::{Figure, Key, Panel};
pub use flow::{Stream, flow_panel};
pub use layer::{Dash, Lattice, Layer, Shape, Spread};
pub use text::verbatim;
