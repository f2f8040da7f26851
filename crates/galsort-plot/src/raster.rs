//! Dense layers as images.

use std::f64::consts::TAU;

use crate::{Colour, Lattice, Ramp};

/// Image pixels to a CSS pixel.
const SHARPNESS: f64 = 1.5;

/// RGBA pixels, from the top left.
pub(crate) struct Image {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for row in (0..height).rev() {
            pixels.extend((0..width).map(|column| pixel(column, row)));
        }
        Self { width, height, pixels }
    }

    pub(crate) fn png(&self) -> Vec<u8> {
        let size = [self.width as u32, self.height as u32];
        // Only an image without pixels fails, and then there is nothing to show.
        encode(size, self.pixels.as_flattened(), png::ColorType::Rgba, png::Compression::Fast)
            .unwrap_or_default()
    }
}

pub(crate) fn encode(
    [width, height]: [u32; 2],
    bytes: &[u8],
    colour: png::ColorType,
    compression: png::Compression,
) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_compression(compression);
    // Flat colours compress best unfiltered, but the fast coder only sees runs of zeros.
    let fast = matches!(compression, png::Compression::Fast);
    encoder.set_filter(if fast { png::Filter::Up } else { png::Filter::NoFilter });
    encoder.write_header()?.write_image_data(bytes)?;
    Ok(file)
}

fn opaque(Colour([r, g, b]): Colour) -> [u8; 4] {
    [r, g, b, 255]
}

/// The bin of a point given in shares of the frame, if it is inside.
fn bin([x, y]: [f64; 2], [width, height]: [usize; 2]) -> Option<[usize; 2]> {
    let along = |share: f64, bins: usize| ((share * bins as f64) as usize).min(bins - 1);
    ((0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y))
        .then(|| [along(x, width), along(y, height)])
}

/// Points, given in shares of a frame of `size`, as dots that shrink as their number grows.
pub(crate) fn cloud(
    points: impl ExactSizeIterator<Item = ([f64; 2], Colour)>,
    size: [f64; 2],
) -> Image {
    let [width, height] = size.map(|side| (side * SHARPNESS).max(1.0) as usize);
    let radius: usize = match points.len() {
        0..400 => 3,
        400..2500 => 2,
        2500..100_000 => 1,
        _ => 0,
    };
    let mut sums = vec![[0f32; 4]; width * height];
    for (point, Colour([r, g, b])) in points {
        let Some([x, y]) = bin(point, [width, height]) else { continue };
        let ink = [r.into(), g.into(), b.into(), 1f32];
        for row in y.saturating_sub(radius)..height.min(y + radius + 1) {
            for column in x.saturating_sub(radius)..width.min(x + radius + 1) {
                if row.abs_diff(y).pow(2) + column.abs_diff(x).pow(2)
                    <= radius * radius + radius / 2
                {
                    sums[row * width + column]
                        .iter_mut()
                        .zip(ink)
                        .for_each(|(sum, ink)| *sum += ink);
                }
            }
        }
    }
    let most = sums.iter().fold(2f32, |most, sum| most.max(sum[3])).ln();
    let faintest = 0.45 + 0.13 * radius as f32;
    Image::from_fn(width, height, |column, row| {
        let [r, g, b, count] = sums[row * width + column];
        if count == 0.0 {
            return [0; 4];
        }
        let opacity = faintest + (1.0 - faintest) * count.ln() / most;
        [r / count, g / count, b / count, 255.0 * opacity].map(|value| value as u8)
    })
}

/// Counts in square bins, and the largest count.
pub(crate) fn density(
    points: impl ExactSizeIterator<Item = [f64; 2]>,
    size: [f64; 2],
) -> (Image, f64) {
    let side = if points.len() < 100_000 { 6 } else { 3 };
    let bins = size.map(|length| (length * SHARPNESS / side as f64).max(1.0) as usize);
    let mut counts = vec![0f64; bins[0] * bins[1]];
    for [x, y] in points.filter_map(|point| bin(point, bins)) {
        counts[y * bins[0] + x] += 1.0;
    }
    let most = counts.iter().copied().fold(2.0, f64::max);
    let shade = |count: &f64| {
        if *count > 0.0 { opaque(Ramp::Counts.at(count.ln() / most.ln())) } else { [0; 4] }
    };
    let shades: Vec<_> = counts.iter().map(shade).collect();
    (
        Image::from_fn(bins[0] * side, bins[1] * side, |x, y| {
            shades[y / side * bins[0] + x / side]
        }),
        most,
    )
}

pub(crate) fn ramp(ramp: Ramp) -> Image {
    Image::from_fn(1, 128, |_, row| opaque(ramp.at(row as f64 / 127.0)))
}

/// Paints each pixel from its cell and its offset from that cell's centre, in cell widths.
fn map(
    lattice: Lattice,
    pixels_per_cell: f64,
    paint: impl Fn(usize, [f64; 2]) -> [u8; 4],
) -> Image {
    let scale = pixels_per_cell.ceil().max(1.0);
    let [width, height] = lattice.size().map(|cells| (cells * scale) as usize);
    let pitch = lattice.pitch();
    Image::from_fn(width, height, |column, row| {
        let (x, y) = ((column as f64 + 0.5) / scale, (row as f64 + 0.5) / scale);
        // Rows and columns count from 1 here, so that truncation rounds down just outside the map too.
        let in_row = |row: usize| {
            let x = x + if lattice.hexagonal && row.is_multiple_of(2) { 0.5 } else { 1.0 };
            (x as usize, row, [x - (x as usize) as f64 - 0.5, y - (row as f64 - 0.5) * pitch])
        };
        let (column, row, offset) = if lattice.hexagonal {
            let below = (y / pitch + 0.5) as usize;
            let (a, b) = (in_row(below), in_row(below + 1));
            let squared = |[dx, dy]: [f64; 2]| dx * dx + dy * dy;
            if squared(a.2) <= squared(b.2) { a } else { b }
        } else {
            in_row(y as usize + 1)
        };
        let inside = (1..=lattice.width).contains(&column) && (1..=lattice.height).contains(&row);
        if inside { paint((row - 1) * lattice.width + column - 1, offset) } else { [0; 4] }
    })
}

pub(crate) fn cells(lattice: Lattice, colours: &[Colour], width: f64) -> Image {
    let paint = |cell: usize, _| opaque(colours.get(cell).copied().unwrap_or(Colour::EMPTY));
    map(lattice, width * SHARPNESS / lattice.size()[0], paint)
}

pub(crate) fn pies(lattice: Lattice, counts: &[f64], colours: &[Colour], width: f64) -> Image {
    let pixels_per_cell = width * SHARPNESS / lattice.size()[0];
    map(lattice, pixels_per_cell, |cell, [dx, dy]| {
        let counts =
            counts.get(cell * colours.len()..(cell + 1) * colours.len()).unwrap_or_default();
        let total: f64 = counts.iter().sum();
        // A pie of a few pixels needs its corners to be seen at all.
        if total <= 0.0 || (pixels_per_cell > 5.0 && dx * dx + dy * dy > 0.25) {
            return [0; 4];
        }
        let mixed = !counts.contains(&total);
        let mut left = if mixed { total * (dx.atan2(dy) / TAU).rem_euclid(1.0) } else { 0.0 };
        let slice = counts.iter().position(|count| {
            left -= count;
            left < 0.0
        });
        slice.map_or([0; 4], |slice| opaque(colours[slice]))
    })
}
