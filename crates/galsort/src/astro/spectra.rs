//! From the rows of an input to their spectra.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use galsort_astro::{FluxUnit, Spectrum};
use galsort_io::arrow_array::cast::AsArray;
use galsort_io::arrow_array::{Array, RecordBatch};
use galsort_io::arrow_schema::DataType;
use galsort_io::{
    Batch, Catalogue, Expression, Query, SPECTRUM_COLUMN, Selection, SpectrumFile, spectrum_file,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::report::filtered;
use super::{Report, StepError};
use crate::{Input, Result};

/// Where the rows of an input keep their spectra.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpectrumColumns {
    /// The column of paths, which are relative to the table that holds it. Without it, the input's "tables" are
    /// themselves spectrum files, or folders of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Each row's redshift. Without it, each file's own is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redshift: Option<Expression>,
}

/// The spectrum of one row of a catalogue.
#[derive(Debug, Clone, PartialEq)]
pub struct SpectrumRow {
    /// The row, counting from 0.
    pub row: u64,
    /// The file, with `#N` after it if it holds several spectra.
    pub path: PathBuf,
    /// `None` for the file's own.
    pub redshift: Option<f64>,
}

impl SpectrumRow {
    /// The spectrum as observed, and its redshift.
    pub fn load(&self) -> Result<(Spectrum, f64)> {
        let file = SpectrumFile::open(&self.path)?;
        let spectrum = file.spectrum()?;
        let redshift = self.redshift.or_else(|| file.redshift(file.indices().start));
        Ok((spectrum, redshift.ok_or(StepError::NoRedshift)?))
    }
}

/// Loads spectra, and counts those whose continuum cannot be trusted.
#[derive(Default)]
pub(super) struct Loader {
    in_counts: AtomicUsize,
}

impl Loader {
    pub(super) fn load(&self, row: &SpectrumRow) -> Result<(Spectrum, f64)> {
        let loaded = row.load()?;
        self.in_counts
            .fetch_add(usize::from(loaded.0.unit() == FluxUnit::Counts), Ordering::Relaxed);
        Ok(loaded)
    }

    pub(super) fn tell(self, report: &mut Report) {
        let count = self.in_counts.into_inner();
        let notice = || {
            format!(
                "{count} spectra are not flux-calibrated, which biases their continua and D4000n"
            )
        };
        report.notices.extend((count > 0).then(notice));
    }
}

/// A row's spectrum, or why the row has none.
pub(crate) type Listed = Result<SpectrumRow, &'static str>;

/// An input whose rows are spectra.
pub(crate) struct SpectrumTable {
    pub(crate) selection: Selection,
    pub(crate) catalogue: Catalogue,
    column: String,
    has_redshift: bool,
    /// The folder that paths are relative to, for the rows before each row number.
    folders: Vec<(u64, PathBuf)>,
}

impl SpectrumTable {
    /// Selects the query's values and columns, then the redshift and the path.
    pub(crate) fn open(input: &Input, spectra: &SpectrumColumns, mut query: Query) -> Result<Self> {
        let catalogue = match &spectra.path {
            Some(_) => input.open()?,
            None => input.join_to(Catalogue::of_spectra(&input.tables)?)?,
        };
        let column =
            catalogue.column(spectra.path.as_deref().unwrap_or(SPECTRUM_COLUMN))?.name.clone();
        query.values.extend(spectra.redshift.clone());
        query.carry.push(column.clone());
        let folders = if spectra.path.is_some() { folders(input, &column)? } else { Vec::new() };
        Ok(Self {
            selection: catalogue.select(&query)?,
            catalogue,
            column,
            has_redshift: spectra.redshift.is_some(),
            folders,
        })
    }

    pub(crate) fn rows(&self, batch: &Batch) -> Result<Vec<Listed>> {
        let paths = texts(&batch.carried, &self.column)?;
        let listed = |(i, path): (usize, Option<String>)| {
            filtered(batch.passes[i]).map_or(Ok(()), Err)?;
            let (row, path) = (batch.first_row + i as u64, path.ok_or("no spectrum is named")?);
            let redshift =
                batch.values.last().filter(|_| self.has_redshift).map(|column| column[i]);
            if redshift.is_some_and(f64::is_nan) {
                return Err("redshift missing");
            }
            let folder = self
                .folders
                .iter()
                .find(|(end, _)| row < *end)
                .map_or(Path::new(""), |(_, folder)| folder);
            Ok(SpectrumRow { row, path: folder.join(path), redshift })
        };
        Ok(paths.into_iter().enumerate().map(listed).collect())
    }

    /// The inputs that writing to `output`, a file or a folder, must spare: the tables, and any spectra that lie there.
    pub(crate) fn inputs_at(&self, output: &Path) -> Result<Vec<PathBuf>> {
        let Ok(output) = output.canonicalize() else { return Ok(Vec::new()) };
        let is_there =
            |path: &PathBuf| path.canonicalize().is_ok_and(|path| path.starts_with(&output));
        let mut inputs: Vec<_> =
            self.catalogue.files().par_iter().cloned().filter(is_there).collect();
        for batch in self.selection.scan() {
            let mut batch = batch?;
            batch.passes.fill(Some(true));
            batch.values.iter_mut().for_each(|column| column.fill(0.0));
            let files =
                self.rows(&batch)?.into_par_iter().flatten().map(|row| spectrum_file(&row.path));
            inputs.par_extend(files.filter(is_there));
        }
        Ok(inputs)
    }
}

/// The folders of the tables that hold a column: each concatenated table's for its own rows, or else the joined one's.
fn folders(input: &Input, column: &str) -> Result<Vec<(u64, PathBuf)>> {
    let folder = |table: &Path| table.parent().unwrap_or(Path::new("")).to_owned();
    if let ([table], []) = (&input.tables[..], &input.joins[..]) {
        return Ok(vec![(u64::MAX, folder(table))]);
    }
    let (mut end, mut folders) = (0, Vec::new());
    let joined = input.joins.iter().map(|join| (&join.table, true));
    for (table, is_joined) in input.tables.iter().map(|table| (table, false)).chain(joined) {
        let catalogue = Catalogue::open(&[table])?;
        // A joined column whose name was taken has a number added.
        let original = column
            .rsplit_once('_')
            .filter(|(_, number)| is_joined && number.parse::<u32>().is_ok());
        if catalogue.column(column).is_ok()
            || original.is_some_and(|(name, _)| catalogue.column(name).is_ok())
        {
            end = if is_joined { u64::MAX } else { end + catalogue.rows()? };
            folders.push((end, folder(table)));
        }
    }
    Ok(folders)
}

/// The cells of a carried column as text; `None` where they are empty or NaN.
pub(super) fn texts(carried: &RecordBatch, name: &str) -> Result<Vec<Option<String>>> {
    let unusable =
        |reason: String| galsort_io::Error::UnusableColumn { name: name.to_owned(), reason };
    let exact = carried.column_by_name(name);
    let any_case = || {
        carried.schema().fields().iter().position(|field| field.name().eq_ignore_ascii_case(name))
    };
    let column = exact
        .or_else(|| Some(carried.column(any_case()?)))
        .ok_or_else(|| unusable("it is a vector".into()))?;
    let texts =
        arrow_cast::cast(column, &DataType::Utf8).map_err(|error| unusable(error.to_string()))?;
    let texts = texts.as_string::<i32>();
    let cell = |row| {
        Some(texts.value(row).trim())
            .filter(|text| texts.is_valid(row) && !matches!(*text, "" | "NaN"))
    };
    Ok((0..texts.len()).map(|row| cell(row).map(str::to_owned)).collect())
}

/// Works on each listed spectrum in parallel. A row that fails keeps its reason, and the rest go on.
pub(super) fn each<T: Send>(
    rows: &[Listed],
    work: impl Fn(&SpectrumRow) -> Result<T> + Sync,
    monitor: &dyn galsort_math::Monitor,
) -> Result<Vec<Result<T, String>>> {
    let one = |row: &Listed| {
        if monitor.is_cancelled() {
            return Err(galsort_astro::Error::Cancelled.into());
        }
        let result = row
            .as_ref()
            .map_err(|reason| (*reason).to_owned())
            .and_then(|row| work(row).map_err(|error| error.to_string()));
        monitor.advance(1);
        Ok(result)
    };
    rows.par_iter().map(one).collect()
}

pub(super) fn status<T>(result: &Result<T, String>) -> &str {
    result.as_ref().err().map_or(super::report::OK, String::as_str)
}
