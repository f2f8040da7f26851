//! Spectra that are columns of a table, recognised by their names.

use std::sync::Arc;

use galsort_astro::{Medium, Resolution};

use super::pixels::{MASK_NAMES, Noise, Pixels};
use super::{axis, units};
use crate::read::{FitsFile, Hdu, Source};
use crate::table::Table;
use crate::{Expression, Query, Result, Selection};

const WAVELENGTH_NAMES: &[&str] =
    &["wavelength", "wavelengths", "wave", "waves", "lambda", "lam", "wl", "loglam"];
const FLUX_NAMES: &[&str] = &[
    "flux",
    "fluxes",
    "flux_reduced",
    "flux_density",
    "flam",
    "f_lambda",
    "flambda",
    "fnu",
    "f_nu",
];
const NO_COLUMNS: &str = "it has no columns named like wavelength and flux; if it lists spectra, name the column of their paths";
/// The columns of a stack's bootstrap replicates start with this.
pub(super) const REPLICATE: &str = "bootstrap_";

/// A column's name in lower case, and its unit.
struct Heading {
    name: String,
    unit: Option<String>,
}

impl Heading {
    /// A text table has no place for a unit but after the name, as in `wave (nm)` or `flux [Jy]`.
    fn new(name: &str, unit: Option<&str>) -> Self {
        let bracketed = name.strip_suffix([')', ']']).and_then(|name| name.split_once(['(', '[']));
        let (name, unit) =
            bracketed.map_or((name, unit), |(name, inside)| (name, unit.or(Some(inside))));
        Self {
            name: name.trim().to_lowercase(),
            unit: unit.filter(|unit| !unit.is_empty()).map(str::to_owned),
        }
    }
}

/// What the name of a wavelength column says, such as `rest_wavelength_vac` or `wave_nm`.
#[derive(Default)]
struct AxisName<'a> {
    logarithmic: bool,
    at_rest: bool,
    medium: Option<Medium>,
    unit: Option<&'a str>,
}

impl<'a> AxisName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (mut axis, mut named) = (Self::default(), false);
        for word in name.split(['_', ' ', '-']) {
            match word {
                "rest" => axis.at_rest = true,
                "obs" | "observed" => {}
                "air" => axis.medium = Some(Medium::Air),
                "vac" | "vacuum" => axis.medium = Some(Medium::Vacuum),
                _ if WAVELENGTH_NAMES.contains(&word) => {
                    (named, axis.logarithmic) = (true, word == "loglam")
                }
                _ => axis.unit = Some(units::length(word).map(|_| word)?),
            }
        }
        named.then_some(axis)
    }
}

pub(super) fn names(hdu: &Hdu) -> impl Iterator<Item = &str> {
    let fields = hdu.count("TFIELDS").filter(|_| hdu.is_table()).unwrap_or(0).min(999);
    (1..=fields).filter_map(|n| hdu.text(&format!("TTYPE{n}")))
}

pub(super) fn has_spectrum(hdu: &Hdu) -> bool {
    find(&names(hdu).map(|name| Heading::new(name, None)).collect::<Vec<_>>()).is_some()
}

/// Whether the wavelength column's name says that it is in the rest frame.
pub(super) fn is_at_rest<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    names.find_map(|name| AxisName::parse(&Heading::new(name, None).name).map(|axis| axis.at_rest))
        == Some(true)
}

fn position(headings: &[Heading], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| headings.iter().position(|heading| heading.name == *name))
}

/// The wavelength column with what its name says, and the flux column.
fn find(headings: &[Heading]) -> Option<(usize, AxisName<'_>, usize)> {
    let (wavelength, axis) = headings
        .iter()
        .enumerate()
        .find_map(|(i, heading)| Some((i, AxisName::parse(&heading.name)?)))?;
    Some((wavelength, axis, position(headings, FLUX_NAMES)?))
}

/// From a binary table with a pixel in each row, or with one row of vectors.
pub(super) fn read_binary(fits: &FitsFile, hdu: &Hdu) -> Result<Pixels> {
    let fields = fits.fields(hdu)?;
    let card = |keyword: &str, i: usize| hdu.text(&format!("{keyword}{}", fields.list[i].number));
    let headings: Vec<_> = (0..fields.list.len())
        .map(|i| Heading::new(fields.list[i].name, card("TUNIT", i)))
        .collect();
    let mut pixels = read(&fits.source, &headings, |i| fields.numbers(&fields.list[i]))?;
    if let Some((wavelength, ..)) = find(&headings) {
        if fields.list[wavelength].length > 1 && hdu.count("NAXIS2") != Some(1) {
            return Err(fits.source.malformed(
                "its table has a spectrum in each row; save each in a file of its own",
            ));
        }
        // ESO marks air wavelengths as obs.atmos.
        let by_ucd =
            |ucd: &str| if ucd.contains("obs.atmos") { Medium::Air } else { Medium::Vacuum };
        let stated = card("TUCD", wavelength).filter(|ucd| ucd.starts_with("em.wl")).map(by_ucd);
        pixels.medium =
            pixels.medium.or(stated).or_else(|| fits.hdus.iter().find_map(axis::medium));
    }
    Ok(pixels)
}

/// From any other table.
pub(super) fn read_table(source: &Source, table: &Arc<dyn Table>) -> Result<Pixels> {
    read(source, &headings(&**table), |i| numbers(table, i))
}

/// Fails unless the table has the columns of a spectrum.
pub(super) fn check_table(source: &Source, table: &dyn Table) -> Result<()> {
    find(&headings(table)).map(drop).ok_or_else(|| source.malformed(NO_COLUMNS))
}

/// Without a header, the columns are wavelength, flux and perhaps a 1σ error.
fn headings(table: &dyn Table) -> Vec<Heading> {
    let columns = &table.columns().list;
    let unnamed =
        columns.iter().enumerate().all(|(i, column)| column.name == format!("col{}", i + 1));
    match columns.len() {
        count @ (2 | 3) if unnamed => ["wavelength", "flux", "error"][..count]
            .iter()
            .map(|name| Heading::new(name, None))
            .collect(),
        _ => columns
            .iter()
            .map(|column| Heading::new(&column.name, column.unit.as_deref()))
            .collect(),
    }
}

/// A whole column, with NaN for its sentinels.
pub(super) fn numbers(table: &Arc<dyn Table>, column: usize) -> Result<Vec<f64>> {
    let query = Query {
        values: vec![Expression::column(&table.columns().list[column].name)],
        ..Query::default()
    };
    Ok(Selection::new(table.clone(), &query)?.collect()?.values.remove(0))
}

fn read(
    source: &Source,
    headings: &[Heading],
    column: impl Fn(usize) -> Result<Vec<f64>>,
) -> Result<Pixels> {
    let (wavelength, axis, flux) = find(headings).ok_or_else(|| source.malformed(NO_COLUMNS))?;
    let noise =
        Noise::NAMES.into_iter().find_map(|(kind, names)| Some((kind, position(headings, names)?)));
    let unit_of = |i: usize| headings[i].unit.as_deref();
    if let Some((Noise::Sigma, sigma)) = noise
        && let (Some(ours), Some(theirs)) = (unit_of(flux), unit_of(sigma))
        && units::flux(ours) != units::flux(theirs)
    {
        return Err(source.malformed(format!(
            "its flux is in {ours:?} but its error in {theirs:?}; give both in one unit"
        )));
    }
    let mut centres = column(wavelength)?;
    if axis.logarithmic {
        centres.iter_mut().for_each(|value| *value = axis::power_of_ten(*value));
    }
    let per_frequency = matches!(headings[flux].name.as_str(), "fnu" | "f_nu").then_some("fnu");
    let replicates = (0..headings.len()).filter(|&i| headings[i].name.starts_with(REPLICATE));
    let fwhm = position(headings, &["fwhm"])
        .map(&column)
        .transpose()?
        .and_then(|widths| widths.first().copied());
    Ok(Pixels {
        wavelength: centres,
        wavelength_unit: unit_of(wavelength)
            .or(axis.unit)
            .filter(|_| !axis.logarithmic)
            .map(str::to_owned),
        medium: axis.medium.or(axis.logarithmic.then_some(Medium::Vacuum)),
        flux: column(flux)?,
        flux_unit: unit_of(flux).or(per_frequency).unwrap_or_default().to_owned(),
        noise: noise.map(|(kind, i)| column(i).map(|values| (kind, values))).transpose()?,
        mask: position(headings, MASK_NAMES).map(&column).transpose()?,
        replicates: replicates.map(&column).collect::<Result<_>>()?,
        resolution: fwhm.map(Resolution::Fwhm),
    })
}
