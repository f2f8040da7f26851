use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;

use crate::concat::Concatenated;
use crate::join::Joined;
use crate::memory::Numbers;
use crate::read::{self, Source};
use crate::spectra::Folder;
use crate::table::Table;
use crate::{Column, Error, Format, Notice, NullPolicy, Query, Result, Selection, Summary};

/// One or more table files seen as one table. Opening reads only headers, and a clone is cheap.
#[derive(Clone)]
pub struct Catalogue {
    pub(crate) table: Arc<dyn Table>,
    files: Vec<PathBuf>,
    format: Format,
    joins: usize,
}

impl Catalogue {
    /// Opens tables and puts their rows one after another, matching columns by name.
    ///
    /// A file's contents decide its format. `file.fits[2]` or `file.fits[NAME]` picks an HDU.
    /// A folder is read as by [`Self::of_spectra`].
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut parts, mut files, mut formats) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            if path.as_ref().is_dir() {
                let spectra = Self::of_spectra(&[path])?;
                parts.push(spectra.table);
                files.extend(spectra.files);
                formats.push(Format::default());
                continue;
            }
            let (file, part) = read::split_part(path.as_ref());
            let (table, format) = read::open(Source::open(&file)?, part)?;
            parts.push(table);
            files.push(file);
            formats.push(format);
        }
        let table = match parts.len() {
            0 => return Err(Error::NoTable),
            1 => parts.remove(0),
            _ => Arc::new(Concatenated::new(parts)),
        };
        Ok(Self { table, files, format: formats[0], joins: 0 })
    }

    /// Opens [spectrum files](crate::SpectrumFile), and folders of them, as a table with a row for each spectrum.
    ///
    /// Its columns are `name`, `file`, `layout`, `redshift` and `problem`, then all that the files' own tables
    /// and headers hold. A file that cannot be read has a row whose `problem` says why.
    pub fn of_spectra(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let folder = Folder::open(paths)?;
        let files = folder.files.iter().map(|path| crate::spectrum_file(path)).collect();
        Ok(Self { table: Arc::new(folder), files, format: Format::default(), joins: 0 })
    }

    /// Opens a table in memory, from a `&'static [u8]` or a `Vec<u8>`. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        let (table, format) = read::open(
            Source::from_bytes(Path::new(name), bytes::Bytes::from_owner(bytes))?,
            None,
        )?;
        Ok(Self { table, files: Vec::new(), format, joins: 0 })
    }

    /// A table of named columns of numbers, in which NaN is missing. Messages call it `name`.
    pub fn from_numbers(name: &str, columns: Vec<(String, Vec<f64>)>) -> Result<Self> {
        let table = Arc::new(Numbers::new(Path::new(name), columns)?);
        Ok(Self { table, files: Vec::new(), format: Format::default(), joins: 0 })
    }

    /// Adds the columns of `other`, from its first row whose `other_key` equals this catalogue's `key`.
    ///
    /// Every row stays, in order; one with no partner has the new columns missing. [`Self::notices`]
    /// has the counts. A name already taken gets `_2` in the first join, `_3` in the second, and so on.
    pub fn join(mut self, other: Self, key: &str, other_key: &str) -> Result<Self> {
        self.joins += 1;
        self.table =
            Arc::new(Joined::new(self.table, other.table, key, other_key, self.joins + 1)?);
        self.files.extend(other.files);
        Ok(self)
    }

    /// The columns that can be read.
    pub fn columns(&self) -> &[Column] {
        &self.table.columns().list
    }

    /// The column with exactly this name or, failing that, the only one with it in another letter case.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns()[self.table.columns().find(name)?])
    }

    /// The files behind the catalogue, which no output may replace.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The format to write results in by default: the first table's, or CSV if that cannot be written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The number of rows. A text file or a VOTable is read through to count them.
    pub fn rows(&self) -> Result<u64> {
        match self.table.rows() {
            Some(rows) => Ok(rows),
            None => self.table.scan(Vec::new())?.map(|chunk| Ok(chunk?.rows as u64)).sum(),
        }
    }

    /// What the user should know about the files. [`Selection::notices`] includes these.
    pub fn notices(&self) -> Vec<Notice> {
        self.table.notices()
    }

    /// Resolves a query's names, and passes over the columns that it uses to find their sentinels.
    pub fn select(&self, query: &Query) -> Result<Selection> {
        Selection::new(self.table.clone(), query)
    }

    /// The named columns as the file has them, sentinels and all, whole and in memory.
    pub fn read(&self, names: &[impl AsRef<str>]) -> Result<RecordBatch> {
        let carry = names.iter().map(|name| name.as_ref().to_owned()).collect();
        Ok(self.select(&Query { carry, ..Query::default() })?.collect()?.carried)
    }

    /// Describes every column: its type, unit, nulls, sentinels and range.
    pub fn inspect(&self, nulls: &NullPolicy) -> Result<Summary> {
        Summary::new(&*self.table, nulls)
    }
}

impl std::fmt::Debug for Catalogue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalogue")
            .field("files", &self.files)
            .field("columns", &self.columns().len())
            .finish()
    }
}
