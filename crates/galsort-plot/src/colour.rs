//! Palettes that survive colour blindness.

use std::fmt;

/// An sRGB colour. It prints as `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// Text, frames and published lines.
    pub const INK: Self = Self::hex(0x1a1a1a);
    /// Whatever is only context.
    pub const GREY: Self = Self::hex(0x8c8c8c);
    /// A cell with nothing in it.
    pub const EMPTY: Self = Self::hex(0xeeeeee);
    /// The page.
    pub const WHITE: Self = Self::hex(0xffffff);
    /// Passive galaxies. This and the next two are from Okabe & Ito (2008).
    pub const RED: Self = Self::hex(0xd55e00);
    /// The green valley.
    pub const GREEN: Self = Self::hex(0x009e73);
    /// Star-forming galaxies.
    pub const BLUE: Self = Self::hex(0x0072b2);

    const fn hex(code: u32) -> Self {
        Self([(code >> 16) as u8, (code >> 8) as u8, code as u8])
    }

    /// This colour, moved `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|i| {
            (f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share).round() as u8
        }))
    }

    /// Black or white, whichever reads better on this colour.
    pub fn lettering(self) -> Self {
        let [r, g, b] = self.0.map(f64::from);
        if 0.3 * r + 0.59 * g + 0.11 * b > 135.0 { Self::INK } else { Self::WHITE }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

/// The colour of class `index` (from 0) among `classes`.
///
/// Classes run from red to blue, as they do when ordered by a colour. Up to seven take the colours of Okabe &
/// Ito (2008). No palette keeps more than that apart for every reader, so figures also print class numbers.
pub fn class_colour(index: usize, classes: usize) -> Colour {
    const FEW: [&[u32]; 7] = [
        &[0x0072b2],
        &[0xd55e00, 0x0072b2],
        &[0xd55e00, 0x009e73, 0x0072b2],
        &[0xd55e00, 0xe69f00, 0x009e73, 0x0072b2],
        &[0xd55e00, 0xe69f00, 0x009e73, 0x56b4e9, 0x0072b2],
        &[0xd55e00, 0xe69f00, 0x009e73, 0x56b4e9, 0x0072b2, 0xcc79a7],
        &[0xd55e00, 0xe69f00, 0xf0e442, 0x009e73, 0x56b4e9, 0x0072b2, 0xcc79a7],
    ];
    // Neighbours differ in lightness as well as in hue.
    const MANY: [u32; 13] = [
        0x7f1420, 0xd5401e, 0xf09a3e, 0xd9c93c, 0x7fb04f, 0x117744, 0x4fc0b0, 0x8cc8f0, 0x2f7fd0,
        0x25308a, 0xa07ad0, 0xaa3377, 0x555555,
    ];
    let index = index.min(classes.saturating_sub(1));
    match FEW.get(classes.saturating_sub(1)) {
        Some(few) => Colour::hex(few[index]),
        None => {
            let lap = (index / MANY.len()) as f64;
            Colour::hex(MANY[index % MANY.len()]).towards(Colour::WHITE, 1.0 - 0.6f64.powf(lap))
        }
    }
}

/// A continuous palette.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ramp {
    /// Dark for little, bright for much (viridis).
    Sequential,
    /// Blue below the middle, red above.
    Diverging,
    /// Pale for few, dark for many.
    Counts,
}

impl Ramp {
    /// The colour at `share` of the way along, from 0 to 1.
    pub fn at(self, share: f64) -> Colour {
        let share = share.clamp(0.0, 1.0);
        let colour = match self {
            Self::Sequential => colorous::VIRIDIS.eval_continuous(share),
            Self::Diverging => colorous::RED_YELLOW_BLUE.eval_continuous(1.0 - share),
            Self::Counts => colorous::YELLOW_GREEN_BLUE.eval_continuous(0.2 + 0.8 * share),
        };
        Colour(colour.as_array())
    }
}

/// A scale from values to colours, drawn beside a panel.
#[derive(Debug, Clone, PartialEq)]
pub struct ColourBar {
    /// What the colours mean, with its unit.
    pub label: String,
    /// The values at the two ends. Values beyond take the end's colour.
    pub range: [f64; 2],
    /// The palette.
    pub ramp: Ramp,
}

impl ColourBar {
    /// A bar that spans `values`, but for far outliers.
    pub fn spanning(label: impl Into<String>, values: &[f64], ramp: Ramp) -> Self {
        let range = crate::axis::bulk(values).unwrap_or([0.0, 1.0]);
        Self { label: label.into(), range: crate::axis::widened(range), ramp }
    }

    /// The colour of a value; [`Colour::EMPTY`] for NaN.
    pub fn colour(&self, value: f64) -> Colour {
        let [low, high] = self.range;
        let share = (value - low) / (high - low);
        if share.is_nan() { Colour::EMPTY } else { self.ramp.at(share) }
    }
}
