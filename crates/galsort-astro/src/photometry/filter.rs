//! Filter curves.

use crate::embedded;
use crate::error::{Error, require_length};
use crate::spectra::rising;

/// The response of a band to a photon, against wavelength in Å. It is linear between its points.
#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    name: String,
    wavelength: Vec<f64>,
    response: Vec<f64>,
}

impl Filter {
    /// A filter from a curve of any scale, in either direction. Negative responses, which are noise, count as zero.
    pub fn new(
        name: impl Into<String>,
        mut wavelength: Vec<f64>,
        mut response: Vec<f64>,
    ) -> Result<Self, Error> {
        let name = name.into();
        require_length("filter response", wavelength.len(), response.len())?;
        if !rising(&wavelength)? {
            wavelength.reverse();
            response.reverse();
        }
        if !response.iter().all(|value| value.is_finite()) {
            return Err(Error::FilterCurve { name });
        }
        response.iter_mut().for_each(|value| *value = value.max(0.0));
        Ok(Self { name, wavelength, response })
    }

    /// The names of the built-in filters, such as `sdss_r`.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        embedded::FILTERS.lines().filter_map(|line| line.split(' ').next())
    }

    /// The built-in filter of this name, in any case.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        let mut lines = embedded::FILTERS.lines().filter_map(|line| line.split_once(' '));
        let (name, numbers) =
            lines.find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                Error::UnknownFilter { name: name.into(), known: Self::built_in_names().collect() }
            })?;
        let numbers: Vec<f64> =
            numbers.split(' ').map(|word| word.parse().unwrap_or(f64::NAN)).collect();
        let (low, high, response) = (numbers[0], numbers[1], &numbers[2..]);
        let step = (high - low) / (response.len() - 1) as f64;
        Self::new(
            name,
            (0..response.len()).map(|i| low + step * i as f64).collect(),
            response.to_vec(),
        )
    }

    /// The filter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first and last wavelength of the curve.
    pub fn range(&self) -> [f64; 2] {
        [self.wavelength[0], self.wavelength[self.wavelength.len() - 1]]
    }

    /// The response at a wavelength; zero outside the curve.
    pub fn response(&self, wavelength: f64) -> f64 {
        let next = self.wavelength.partition_point(|&known| known <= wavelength);
        if next == 0 || next == self.wavelength.len() {
            return 0.0;
        }
        let along = (wavelength - self.wavelength[next - 1])
            / (self.wavelength[next] - self.wavelength[next - 1]);
        self.response[next - 1] + along * (self.response[next] - self.response[next - 1])
    }
}
