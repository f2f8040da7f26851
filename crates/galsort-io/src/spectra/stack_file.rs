//! Writing a stack, in a form that [`SpectrumFile`](super::SpectrumFile) reads back.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array, UInt32Array};
use arrow_schema::Schema;
use galsort_astro::Stack;

use super::columns::REPLICATE;
use super::units::unit_name;
use crate::{Format, Result, TableWriter, field};

/// The most bootstrap replicates that a stack's file has columns for.
pub const MAX_REPLICATES: usize = 990;

/// Writes a stack as a FITS table: `rest_wavelength_vac`, `flux`, `error`, `count`, `fwhm`, and `bootstrap_1` onwards.
pub fn write_stack(path: &Path, stack: &Stack) -> Result<()> {
    let spectrum = &stack.spectrum;
    let (unit, axis) = (unit_name(spectrum.unit()), spectrum.wavelength());
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    let mut add = |name: &str, unit: Option<&str>, array: ArrayRef| {
        fields.push(field(name, array.data_type().clone(), unit));
        columns.push(array);
    };
    let numbers = |values: Vec<f64>| Arc::new(Float64Array::from(values));
    add("rest_wavelength_vac", Some("Angstrom"), numbers(axis.to_vec()));
    add("flux", unit.as_deref(), numbers(spectrum.flux().to_vec()));
    if let Some(variance) = spectrum.variance() {
        add(
            "error",
            unit.as_deref(),
            numbers(variance.iter().map(|variance| variance.sqrt()).collect()),
        );
    }
    add("count", None, Arc::new(UInt32Array::from(stack.counts.clone())));
    add(
        "fwhm",
        Some("Angstrom"),
        numbers(axis.iter().map(|&at| spectrum.resolution().fwhm(at)).collect()),
    );
    for (number, flux) in (1..).zip(spectrum.replicates()) {
        let single = Float32Array::from_iter_values(flux.iter().map(|&value| value as f32));
        add(&format!("{REPLICATE}{number}"), unit.as_deref(), Arc::new(single));
    }
    let mut writer = TableWriter::create(path, Format::Fits, &Schema::new(fields))?;
    writer.write(&columns)?;
    writer.finish()
}
