//! Spectrum files as a catalogue, with a row for each spectrum.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use rayon::prelude::*;

use super::metadata::Entry;
use super::{SpectrumFile, images, spectrum_file};
use crate::column::Columns;
use crate::parallel::map_in_parallel;
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Column, Error, Kind, Notice, Result};

/// The column of a catalogue of spectrum files that holds each spectrum's absolute path.
pub const SPECTRUM_COLUMN: &str = "file";
const EXTENSIONS: [&str; 12] =
    ["fits", "fit", "fts", "txt", "dat", "asc", "ascii", "csv", "tsv", "ecsv", "parquet", "vot"];
/// Files handled together.
const GROUP: usize = 16;

/// The files in a folder and below it that may be spectra, in order, and those that are not taken for spectra.
///
/// Hidden files, links to folders and VVDS's noise files are passed over.
pub fn list_spectrum_files(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut pending, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().map_err(Error::reading(&folder))? {
            let entry = entry.map_err(Error::reading(&folder))?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                let is_folder = entry.file_type().map_err(Error::reading(&folder))?.is_dir();
                if is_folder { &mut pending } else { &mut files }.push(entry.path());
            }
        }
    }
    files.sort();
    let noise: HashSet<PathBuf> =
        files.iter().filter_map(|path| images::noise_file(path)).collect();
    let may_be_spectrum = |path: &PathBuf| {
        let name = path.to_string_lossy().to_lowercase();
        name.trim_end_matches(".gz")
            .rsplit_once('.')
            .is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
    };
    Ok(files.into_iter().filter(|path| !noise.contains(path)).partition(may_be_spectrum))
}

/// Has every column that any of its files has. It keeps only their paths, and reads them again for each scan.
pub(crate) struct Folder {
    pub files: Vec<PathBuf>,
    columns: Columns,
    rows: u64,
    notices: Vec<Notice>,
}

impl Folder {
    /// Each path is a spectrum file or a folder of them.
    pub(crate) fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let first = paths.first().ok_or(Error::NoTable)?.as_ref();
        let mut folder =
            Self { files: Vec::new(), columns: Columns::new(first), rows: 0, notices: Vec::new() };
        for path in paths.iter().map(AsRef::as_ref) {
            let whole = std::path::absolute(path).map_err(Error::reading(path))?;
            if !path.is_dir() {
                spectrum_file(path).metadata().map_err(Error::reading(path))?;
                folder.files.push(whole);
                continue;
            }
            let (files, others) = list_spectrum_files(&whole)?;
            if files.is_empty() {
                return Err(Error::malformed(path, "it is a folder with no spectrum files in it"));
            }
            folder.files.extend(files);
            folder.note(
                path,
                others.len(),
                others.first().map(|path| path.display()),
                "files are passed over for their extensions",
            );
        }
        folder.find_columns()?;
        Ok(folder)
    }

    fn note(
        &mut self,
        path: &Path,
        count: usize,
        example: Option<impl std::fmt::Display>,
        what: &str,
    ) {
        let choice = example.map(|example| format!("{count} {what}, such as {example}"));
        self.notices.extend(choice.map(|choice| Notice::Layout { table: path.to_owned(), choice }));
    }

    fn find_columns(&mut self) -> Result<()> {
        let (mut list, mut places) = (Vec::<Column>::new(), HashMap::new());
        let (mut unreadable, mut example) = (0, None);
        for group in self.files.chunks(8 * GROUP) {
            for rows in group.par_iter().map(|path| Rows::of(path, &|_| false)).collect::<Vec<_>>()
            {
                self.rows += rows.indices.len() as u64;
                unreadable += usize::from(rows.problem.is_some());
                example = example.or(rows.problem);
                for (column, _) in rows.entries {
                    let place = *places.entry(column.name.to_lowercase()).or_insert(list.len());
                    match list.get_mut(place) {
                        // With no kind declared, the cells decide.
                        Some(known) => {
                            known.kind = known.kind.filter(|_| known.kind == column.kind)
                        }
                        None => list.push(column),
                    }
                }
            }
        }
        match example {
            Some(error) if unreadable == self.files.len() => return Err(error),
            _ => {
                self.note(&self.columns.table.clone(), unreadable, example, "files cannot be read")
            }
        }
        list.iter().try_for_each(|column| {
            self.columns.add(&column.name, column.kind, column.unit.as_deref(), None).map(drop)
        })
    }

    fn chunk(&self, files: &[PathBuf], picks: &[Pick]) -> Result<Chunk> {
        let columns: Vec<&Column> =
            picks.iter().map(|pick| &self.columns.list[pick.column()]).collect();
        let names: HashSet<String> =
            columns.iter().map(|column| column.name.to_lowercase()).collect();
        let files: Vec<Rows> = files
            .iter()
            .map(|path| Rows::of(path, &|name| names.contains(&name.to_lowercase())))
            .collect();
        let array = |(pick, column): (&Pick, &Column)| {
            let texts: StringArray =
                files.iter().flat_map(|rows| rows.cells(&column.name)).collect();
            pick.shape(&(Arc::new(texts) as ArrayRef), column.kind)
                .map_err(|bad| bad.after(&self.columns.table, 0, &column.name))
        };
        let arrays = picks.iter().zip(columns).map(array).collect::<Result<_>>()?;
        Ok(Chunk { rows: files.iter().map(|rows| rows.indices.len()).sum(), arrays })
    }
}

impl Table for Folder {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        Some(self.rows)
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        Ok(Box::new(map_in_parallel(self.files.chunks(GROUP).map(Ok), 32, move |files| {
            self.chunk(files, &picks)
        })))
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

/// One file's part of the catalogue. A file that cannot be read has a single row, which says why.
struct Rows {
    indices: std::ops::Range<usize>,
    /// No two names are the same but for case.
    entries: Vec<Entry>,
    problem: Option<Error>,
}

impl Rows {
    fn of(path: &Path, wanted: &dyn Fn(&str) -> bool) -> Self {
        let opened = SpectrumFile::open(path).and_then(|file| Ok((file.metadata(wanted)?, file)));
        let (metadata, file, problem) = match opened {
            Ok((metadata, file)) => (metadata, Some(file), None),
            Err(error) => (Vec::new(), None, Some(error)),
        };
        let (file, whole) = (file.as_ref(), spectrum_file(path));
        let count = file.map_or(1, SpectrumFile::count);
        let column = |name: &str, kind, cell: &dyn Fn(usize) -> Option<String>| {
            (
                Column { name: name.into(), kind: Some(kind), unit: None },
                (0..count).map(cell).collect(),
            )
        };
        let numbered = |i: usize| {
            if count > 1 {
                format!("{}#{}", whole.display(), i + 1)
            } else {
                path.display().to_string()
            }
        };
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut entries = vec![
            column("name", Kind::Text, &|i| Some(file.map_or_else(stem, |file| file.name(i)))),
            column(SPECTRUM_COLUMN, Kind::Text, &|i| Some(numbered(i))),
            column("layout", Kind::Text, &|_| Some(file?.survey().name().into())),
            column("redshift", Kind::Float64, &|i| {
                Some(file.filter(|_| wanted("redshift"))?.redshift(i)?.to_string())
            }),
            column("problem", Kind::Text, &|_| problem.as_ref().map(Error::to_string)),
        ];
        entries.extend(metadata);
        let mut taken = HashSet::new();
        entries.retain(|(column, _)| taken.insert(column.name.to_lowercase()));
        Self { indices: file.map_or(0..1, SpectrumFile::indices), entries, problem }
    }

    fn cells(&self, name: &str) -> impl Iterator<Item = Option<&str>> {
        let found = self.entries.iter().find(|(column, _)| column.name.eq_ignore_ascii_case(name));
        let cells = found.map_or(&[][..], |(_, cells)| cells);
        self.indices.clone().map(move |i| {
            cells.get(i).or(cells.first())?.as_deref().filter(|cell| !cell.is_empty())
        })
    }
}
