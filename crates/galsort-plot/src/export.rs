//! PNG and PDF, both rendered from the SVG with the bundled font.

use std::sync::{Arc, LazyLock};

use krilla_svg::SurfaceExt;
use resvg::{tiny_skia, usvg};
use serde::{Deserialize, Serialize};

use crate::{Figure, raster, text};

/// Why a figure could not be rendered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The figure has no area, or too much.
    #[error(
        "a figure of {width} by {height} pixels cannot be rendered; change its panels or their size"
    )]
    #[allow(missing_docs)]
    Size { width: f32, height: f32 },
    /// The renderer refused the SVG.
    #[error("the figure could not be rendered: {0}")]
    Svg(#[from] usvg::Error),
    /// The PNG encoder failed.
    #[error("the figure could not be written as PNG: {0}")]
    Png(#[from] png::EncodingError),
    /// The PDF writer failed.
    #[error("the figure could not be written as PDF: {0}")]
    Pdf(#[from] krilla::error::KrillaError),
}

/// A kind of figure file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// For browsers and editors, and by far the quickest to write.
    Svg,
    /// An image at 144 dots to the inch.
    Png,
    /// For journals, with the font embedded.
    Pdf,
}

impl Format {
    /// The end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }
}

impl Figure {
    /// The bytes of a file of this figure.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Svg => Ok(self.svg().into_bytes()),
            Format::Png => self.png(1.5),
            Format::Pdf => self.pdf(),
        }
    }

    /// The figure as a PNG, with `scale` pixels to a CSS pixel.
    pub fn png(&self, scale: f32) -> Result<Vec<u8>, Error> {
        const MOST_PIXELS: f32 = 2e8;
        let tree = self.tree()?;
        let (width, height) = (tree.size().width() * scale, tree.size().height() * scale);
        let pixmap = (width * height <= MOST_PIXELS)
            .then(|| tiny_skia::Pixmap::new(width as u32, height as u32));
        let mut pixmap = pixmap.flatten().ok_or(Error::Size { width, height })?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
        let rgb: Vec<_> = pixmap
            .pixels()
            .iter()
            .map(|pixel| [pixel.red(), pixel.green(), pixel.blue()])
            .collect();
        let size = [pixmap.width(), pixmap.height()];
        Ok(raster::encode(
            size,
            rgb.as_flattened(),
            png::ColorType::Rgb,
            png::Compression::Balanced,
        )?)
    }

    /// The figure as a PDF of one page.
    pub fn pdf(&self) -> Result<Vec<u8>, Error> {
        const POINTS_PER_PIXEL: f32 = 0.75;
        let tree = self.tree()?;
        let (width, height) = (tree.size().width(), tree.size().height());
        let size = krilla::geom::Size::from_wh(width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL)
            .ok_or(Error::Size { width, height })?;
        let mut document = krilla::Document::new();
        let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
        let mut surface = page.surface();
        surface.draw_svg(&tree, size, krilla_svg::SvgSettings::default());
        surface.finish();
        page.finish();
        Ok(document.finish()?)
    }

    fn tree(&self) -> Result<usvg::Tree, usvg::Error> {
        static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(text::FONT.to_vec());
            Arc::new(fonts)
        });
        usvg::Tree::from_str(
            &self.svg(),
            &usvg::Options { fontdb: FONTS.clone(), ..usvg::Options::default() },
        )
    }
}
