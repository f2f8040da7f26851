//! What can go wrong.

/// A setting or a spectrum that cannot be used. Wavelengths are in Å.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{name} is {value}, but must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },
    #[error("{what}: expected {expected} values, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("{found} wavelengths are too few: at least 2 are needed")]
    TooFewPixels { found: usize },
    #[error(
        "wavelengths must be positive and all rise or all fall, but pixel {pixel} (counting from 1) is at {wavelength}"
    )]
    Axis { pixel: usize, wavelength: f64 },
    #[error(
        "good pixels cover {percent}% of {low}-{high} Å in the rest frame, and {needed}% is needed; check the redshift, or choose another range"
    )]
    Coverage { low: f64, high: f64, percent: usize, needed: usize },
    #[error(
        "no good pixel lies in {low}-{high} Å in the rest frame; check the redshift, or choose another range"
    )]
    OutsideGrid { low: f64, high: f64 },
    #[error("the median flux in {low}-{high} Å is {median}, so the spectrum cannot be normalised")]
    Normalisation { low: f64, high: f64, median: f64 },
    #[error("the spectrum has no errors to weight by; use an unweighted method")]
    NoVariance,
    #[error("spectra in different flux units cannot be stacked without normalising them")]
    MixedUnits,
    #[error(
        "no template shares enough good pixels with the spectrum; check the redshift and the wavelength range"
    )]
    NoOverlap,
    #[error(
        "{components} components need at least as many usable spectra and pixels, but there are {spectra} and {pixels}"
    )]
    TooFewSpectra { components: usize, spectra: usize, pixels: usize },
    #[error("the spectra are too alike, or too incomplete, to give {components} components")]
    Degenerate { components: usize },
    #[error("there is no built-in filter `{name}`; the built-in filters are {}", known.join(", "))]
    UnknownFilter { name: String, known: Vec<&'static str> },
    #[error(
        "filter `{name}` must have finite responses, and pass light only between 600 Å and 32 µm; give its wavelengths in Å"
    )]
    FilterCurve { name: String },
    #[error("there is no cut `{name}`; the cuts are {}", known.join(", "))]
    UnknownCut { name: String, known: Vec<&'static str> },
    #[error("cancelled")]
    Cancelled,
}

/// Accepts a finite `value` for which `holds` is true.
pub(crate) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    expected: &'static str,
) -> Result<(), Error> {
    if holds && value.is_finite() { Ok(()) } else { Err(Error::Setting { name, value, expected }) }
}

pub(crate) fn require_length(
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

/// Accepts a wavelength range that rises from a positive start.
pub(crate) fn require_range([low, high]: [f64; 2]) -> Result<(), Error> {
    require("the start of a wavelength range", low, low > 0.0, "positive")?;
    require("the end of a wavelength range", high, high > low, "above its start")
}

pub(crate) fn require_redshift(redshift: f64) -> Result<(), Error> {
    require("the redshift", redshift, (-0.1..=100.0).contains(&redshift), "from -0.1 to 100")
}
