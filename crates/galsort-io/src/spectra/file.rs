//! Opening a spectrum file, whatever its layout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use galsort_astro::{Filter, Resolution, Spectrum};

use super::{Survey, columns, desi, images, kennicutt, pixels};
use crate::read::{self, FitsFile, Hdu, Source};
use crate::table::Table;
use crate::{Notice, Result};

/// A file up to this size is read in one go; a larger one only where it is needed.
const SMALL_FILE: u64 = 1 << 20;

/// A file of one spectrum or more. Its contents decide its [layout](Survey), and it may be gzipped.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("spectrum.csv");
/// std::fs::write(&path, "wave_nm,flux,ivar\n500,1.5,4\n501,1.7,0\n")?;
/// let spectrum = galsort_io::SpectrumFile::open(&path)?.spectrum()?;
/// assert_eq!(spectrum.wavelength(), [5000.0, 5010.0]);
/// assert_eq!(spectrum.good(), [true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SpectrumFile {
    pub(super) contents: Contents,
    survey: Survey,
    /// The spectrum that the path picked, counting from 0.
    picked: Option<usize>,
}

pub(super) enum Contents {
    /// With the index of the HDU that holds the spectra.
    Fits(FitsFile, usize),
    Table(Source, Arc<dyn Table>),
}

/// Splits `coadd.fits#3` into the file and the number.
fn split_number(path: &Path) -> (&Path, Option<usize>) {
    let numbered = path.to_str().and_then(|text| text.rsplit_once('#'));
    match numbered.and_then(|(file, number)| Some((file, number.parse().ok()?))) {
        Some((file, number)) if !path.exists() => (Path::new(file), Some(number)),
        _ => (path, None),
    }
}

/// The file that a spectrum's path means: `coadd.fits` for `coadd.fits#3`.
pub fn spectrum_file(path: &Path) -> PathBuf {
    split_number(path).0.to_owned()
}

impl SpectrumFile {
    /// Opens a file. Of one with several spectra, `coadd.fits#3` picks the third.
    pub fn open(path: &Path) -> Result<Self> {
        let (path, number) = split_number(path);
        let mut source = Source::open(path)?;
        if source.len <= SMALL_FILE {
            source = Source::from_bytes(path, source.bytes(0, source.len as usize)?.into())?;
        }
        let (contents, survey) = if source.bytes(0, 9)? == b"SIMPLE  =" {
            let fits = FitsFile::open(source)?;
            let lacking = "it holds no spectrum: neither an image with a wavelength axis nor columns named like wavelength and flux";
            let (survey, hdu) = Survey::of(&fits).ok_or_else(|| fits.source.malformed(lacking))?;
            (Contents::Fits(fits, hdu), survey)
        } else {
            let (table, _) = read::open(source.clone(), None)?;
            columns::check_table(&source, &*table)?;
            (Contents::Table(source, table), Survey::Table)
        };
        let mut file = Self { contents, survey, picked: None };
        match number {
            Some(number) if !(1..=file.count()).contains(&number) => {
                return Err(file.source().malformed(format!(
                    "it has no spectrum #{number}, only #1 to #{}",
                    file.count()
                )));
            }
            _ => file.picked = number.map(|number| number - 1),
        }
        Ok(file)
    }

    /// The file's layout.
    pub fn survey(&self) -> Survey {
        self.survey
    }

    /// The positions, counting from 0, of the spectra that the path means: the one it picked, or all.
    pub fn indices(&self) -> std::ops::Range<usize> {
        self.picked.map_or(0..self.count(), |index| index..index + 1)
    }

    pub(super) fn count(&self) -> usize {
        match (self.survey, self.hdu()) {
            (Survey::Desi, Some(targets)) => {
                targets.count("NAXIS2").unwrap_or(0).min(self.source().len / 80) as usize
            }
            (Survey::Kennicutt, _) => kennicutt::GALAXIES,
            (Survey::Image, Some(image)) => {
                image.image_shape().map_or(0, |(_, rows)| rows.min(self.source().len as usize))
            }
            _ => 1,
        }
    }

    /// The spectrum that the path means, which must be just one.
    pub fn spectrum(&self) -> Result<Spectrum> {
        match self.indices() {
            one if one.len() == 1 => self.spectrum_at(one.start),
            all => Err(self
                .source()
                .malformed(format!("it holds {0} spectra; add #1 to #{0} to its name", all.len()))),
        }
    }

    /// One of the spectra, counting from 0.
    pub fn spectrum_at(&self, index: usize) -> Result<Spectrum> {
        if index >= self.count() {
            return Err(self.source().malformed(format!("it holds only {} spectra", self.count())));
        }
        let mut pixels = match &self.contents {
            Contents::Table(source, table) => columns::read_table(source, table)?,
            Contents::Fits(fits, _) if self.survey == Survey::Desi => desi::read(fits, index)?,
            Contents::Fits(fits, at) => match &fits.hdus[*at] {
                hdu if hdu.text("XTENSION") == Some("TABLE") => columns::read_table(
                    &fits.source,
                    &read::open(fits.source.clone(), Some(&at.to_string()))?.0,
                )?,
                hdu if hdu.is_table() => columns::read_binary(fits, hdu)?,
                hdu => images::read(fits, hdu, self.survey, index)?,
            },
        };
        if pixels.flux_unit.is_empty() {
            pixels.flux_unit = self.survey.unit().to_owned();
        }
        let stated =
            self.keyword(&["SPEC_RES"]).filter(|power| *power > 0.0).map(Resolution::Power);
        pixels.resolution = pixels.resolution.or(stated).or(self.survey.resolution());
        pixels.into_spectrum(self.source())
    }

    /// The redshift that the file gives a spectrum, if any. It is 0 for one in the rest frame, such as a stack.
    pub fn redshift(&self, index: usize) -> Option<f64> {
        let redshift = match &self.contents {
            Contents::Table(_, table) => {
                columns::is_at_rest(table.columns().list.iter().map(|column| column.name.as_str()))
                    .then_some(0.0)
            }
            Contents::Fits(fits, at) if columns::is_at_rest(columns::names(&fits.hdus[*at])) => {
                Some(0.0)
            }
            Contents::Fits(..) if self.survey == Survey::Kennicutt => {
                Some(kennicutt::galaxy(index)?.1)
            }
            Contents::Fits(fits, at) if self.survey == Survey::Sdss => {
                let fields = fits.fields(fits.hdus.get(at + 1)?).ok()?;
                fields
                    .numbers(fields.list.iter().find(|field| field.name == "Z")?)
                    .ok()?
                    .first()
                    .copied()
            }
            Contents::Fits(..) => self.keyword(&["REDSHIFT", "Z"]).filter(|_| self.count() == 1),
        };
        // 2dFGRS writes -9 for none, and others -1, 9.99 or 99.
        redshift.filter(|z| (-0.1..9.0).contains(z))
    }

    /// A name for a spectrum: the galaxy's in an atlas, or else the file's.
    pub fn name(&self, index: usize) -> String {
        let stem = self.source().path.file_stem().unwrap_or_default().to_string_lossy();
        match kennicutt::galaxy(index) {
            Some((name, _)) if self.survey == Survey::Kennicutt => name,
            _ if self.count() > 1 => format!("{stem}#{}", index + 1),
            _ => stem.into_owned(),
        }
    }

    /// What the user should know about the names.
    pub fn notice(&self) -> Option<Notice> {
        let notice = || Notice::Layout {
            table: self.source().path.clone(),
            choice: kennicutt::CAVEAT.into(),
        };
        (self.survey == Survey::Kennicutt).then(notice)
    }

    /// Reads a filter curve: a table whose first two columns are wavelength and response. It is named after the file.
    pub fn read_filter(path: &Path) -> Result<Filter> {
        let source = Source::open(path)?;
        let (table, _) = read::open(source.clone(), None)?;
        let [axis, _, ..] = &table.columns().list[..] else {
            return Err(
                source.malformed("a filter curve needs two columns, wavelength and response")
            );
        };
        let wavelength =
            pixels::in_angstroms(&source, columns::numbers(&table, 0)?, axis.unit.as_deref())?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Filter::new(name, wavelength, columns::numbers(&table, 1)?)
            .map_err(|error| source.malformed(error))
    }

    pub(super) fn source(&self) -> &Source {
        let (Contents::Fits(FitsFile { source, .. }, _) | Contents::Table(source, _)) =
            &self.contents;
        source
    }

    fn hdu(&self) -> Option<&Hdu> {
        let Contents::Fits(fits, at) = &self.contents else { return None };
        fits.hdus.get(*at)
    }

    /// The spectrum's own header, then the primary one.
    pub(super) fn headers(&self) -> impl Iterator<Item = &Hdu> {
        let primary =
            if let Contents::Fits(fits, 1..) = &self.contents { fits.hdus.first() } else { None };
        self.hdu().into_iter().chain(primary)
    }

    fn keyword(&self, names: &[&str]) -> Option<f64> {
        self.headers().find_map(|hdu| names.iter().find_map(|name| hdu.real(name)))
    }
}

impl std::fmt::Debug for SpectrumFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SpectrumFile")
            .field("path", &self.source().path)
            .field("survey", &self.survey)
            .finish()
    }
}
