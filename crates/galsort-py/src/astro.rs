//! The astronomy: functions of arrays, and the steps that go from files to files.

use std::path::PathBuf;

use galsort::astro::{
    Cosmology, Cut, CutStep, FluxUnit, Index, MatchStep, MeasureStep, Medium, PcaStep, Report,
    RestFrameStep, Spectrum, StackStep, air_to_vacuum, vacuum_to_air,
};
use galsort::io::SpectrumFile;
use galsort::{Input, Observer};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::convert::{Array1, settings};
use crate::error::{Failure, Result};
use crate::work::work;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;

/// One of the cosmology's functions at each redshift.
#[pyfunction]
pub(crate) fn cosmology<'py>(
    py: Python<'py>,
    parameters: &str,
    quantity: &str,
    redshifts: Numbers<'py>,
) -> Result<Array1<'py>> {
    let (cosmology, redshifts) = (settings::<Cosmology>(parameters)?, redshifts.as_array());
    cosmology.check()?;
    let function = match quantity {
        "comoving_distance" => Cosmology::comoving_distance,
        "luminosity_distance" => Cosmology::luminosity_distance,
        "angular_diameter_distance" => Cosmology::angular_diameter_distance,
        "distance_modulus" => Cosmology::distance_modulus,
        "kpc_per_arcsec" => Cosmology::kpc_per_arcsec,
        "lookback_time" => Cosmology::lookback_time,
        "age" => Cosmology::age,
        _ => return Err(Failure::value(format!("there is no quantity {quantity}"))),
    };
    Ok(py
        .detach(|| redshifts.iter().map(|&z| function(&cosmology, z)).collect::<Vec<_>>())
        .into_pyarray(py))
}

#[pyfunction]
pub(crate) fn convert_wavelengths<'py>(
    py: Python<'py>,
    wavelengths: Numbers<'py>,
    to_vacuum: bool,
) -> Array1<'py> {
    let convert = if to_vacuum { air_to_vacuum } else { vacuum_to_air };
    PyArray1::from_iter(py, wavelengths.as_array().iter().map(|&wavelength| convert(wavelength)))
}

/// Each point's class under a published cut; `None` where the cut does not apply.
#[pyfunction]
pub(crate) fn cut(
    name: &str,
    x: Numbers<'_>,
    y: Numbers<'_>,
    redshifts: Option<Numbers<'_>>,
    cosmology: &str,
) -> Result<Vec<Option<&'static str>>> {
    let (cut, cosmology) = (Cut::named(name)?, settings::<Cosmology>(cosmology)?);
    cosmology.check()?;
    let redshift = |i: usize| redshifts.as_ref().and_then(|redshifts| redshifts.get(i).copied());
    let points = x.as_array().into_iter().zip(y.as_array()).enumerate();
    Ok(points.map(|(i, (&x, &y))| cut.diagram(redshift(i), &cosmology)?.classify(x, y)).collect())
}

/// The wavelengths, fluxes and variances, whether the wavelengths are in vacuum, and the file's own redshift.
type Read<'py> = (Array1<'py>, Array1<'py>, Option<Array1<'py>>, bool, Option<f64>);

/// Bad pixels have a flux of NaN.
#[pyfunction]
pub(crate) fn read_spectrum(py: Python<'_>, path: PathBuf) -> Result<Read<'_>> {
    let file = SpectrumFile::open(&path)?;
    let mut spectrum = file.spectrum()?;
    if matches!(spectrum.unit(), FluxUnit::PerFrequency(_)) {
        spectrum = spectrum.rest_frame(0.0)?;
    }
    let flux = spectrum
        .flux()
        .iter()
        .zip(spectrum.good())
        .map(|(&flux, &good)| if good { flux } else { f64::NAN });
    Ok((
        PyArray1::from_slice(py, spectrum.wavelength()),
        PyArray1::from_iter(py, flux),
        spectrum.variance().map(|variance| PyArray1::from_slice(py, variance)),
        spectrum.medium() == Medium::Vacuum,
        file.redshift(file.indices().start),
    ))
}

/// Every index of one spectrum: its name, value and error.
#[pyfunction]
pub(crate) fn measure(
    wavelength: Numbers<'_>,
    flux: Numbers<'_>,
    variance: Option<Numbers<'_>>,
    vacuum: bool,
    redshift: f64,
) -> Result<Vec<(&'static str, f64, f64)>> {
    let medium = if vacuum { Medium::Vacuum } else { Medium::Air };
    let mut spectrum = Spectrum::new(
        wavelength.as_array().to_vec(),
        flux.as_array().to_vec(),
        medium,
        FluxUnit::Relative,
    )?;
    if let Some(variance) = variance {
        spectrum = spectrum.with_variance(variance.as_array().to_vec())?;
    }
    let spectrum = spectrum.rest_frame(redshift)?;
    let found = Index::ALL.map(|index| (index.name(), galsort::astro::measure(&spectrum, index)));
    Ok(found.into_iter().map(|(name, found)| (name, found.value, found.error)).collect())
}

/// Runs the step of one of the astronomy commands, and returns the rows read and used.
#[pyfunction]
pub(crate) fn astro_step(
    py: Python<'_>,
    command: &str,
    step: &str,
    input: &str,
    output: PathBuf,
) -> Result<(u64, u64)> {
    let input: Input = settings(input)?;
    work(py, |watch| {
        let report: Report = match command {
            "cut" => settings::<CutStep>(step)?.run(&input, &output)?.1,
            "restframe" => settings::<RestFrameStep>(step)?.run(&input, &output)?,
            "stack" => settings::<StackStep>(step)?.run(&input, &output, watch)?.report,
            "measure" => settings::<MeasureStep>(step)?.run(&input, &output, watch)?,
            "match" => settings::<MatchStep>(step)?.run(&input, Some(&output), watch)?.1,
            "pca" => settings::<PcaStep>(step)?.run(&input, &output, watch)?.report,
            _ => return Err(Failure::value(format!("there is no step {command}"))),
        };
        report.lines().iter().for_each(|line| watch.notice(line));
        Ok((report.rows.read, report.rows.used))
    })
}
