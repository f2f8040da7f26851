/// Why a numerical routine could not give an answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, found {found}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The count that fits.
        expected: usize,
        /// The count that was given.
        found: usize,
    },
    /// Something that the routine needs is absent.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// A number is NaN, infinite, too large to square, or negative where it may not be.
    #[error("row {row} has the {what} {value}, which cannot be used")]
    BadValue {
        /// The role of the number.
        what: &'static str,
        /// Its row, from 0.
        row: usize,
        /// The number.
        value: f64,
    },
    /// A setting is outside its range.
    #[error("{name} must be {range}, not {value}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its valid values, in words.
        range: &'static str,
        /// The value that was given.
        value: f64,
    },
    /// A matrix has no usable decomposition.
    #[error("{0} is singular or not finite")]
    Singular(&'static str),
    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A [`RowSource`](crate::RowSource) could not deliver its rows.
    #[error("{0}")]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Fails with [`Error::Shape`] unless the two counts agree.
    pub fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Shape { what, expected, found }) }
    }

    /// Fails with [`Error::Setting`] unless `valid` holds.
    pub fn check_setting(
        name: &'static str,
        value: f64,
        range: &'static str,
        valid: bool,
    ) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::Setting { name, range, value }) }
    }
}
