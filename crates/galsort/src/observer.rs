use galsort_math::{Monitor, Silent};

/// Follows a run: its progress, and what the user should be told, as it happens.
pub trait Observer: Monitor {
    /// One line. A run's summary also keeps them all.
    fn notice(&self, _notice: &str) {}
}

impl Observer for Silent {}
