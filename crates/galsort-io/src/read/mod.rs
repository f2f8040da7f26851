//! The readers, and the choice among them, which goes by a file's contents.

mod astropy;
mod fits;
pub(crate) mod parquet;
mod source;
mod text;
mod votable;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use fits::{FitsFile, Hdu};
pub(crate) use source::Source;
pub(crate) use text::is_guarded;

use crate::table::Table;
use crate::{Format, Result};

/// Bytes of a file that one thread decodes at a time: few enough to stay in its cache.
const CHUNK_BYTES: usize = 1 << 19;
/// Chunks decoded side by side, at most. As many again are read ahead.
const CHUNKS_AT_ONCE: usize = 16;

/// Splits `file.fits[2]` into the file and the part of it that is wanted.
pub(crate) fn split_part(path: &Path) -> (PathBuf, Option<&str>) {
    match path.to_str().and_then(|text| text.strip_suffix(']')?.rsplit_once('[')) {
        Some((file, part)) if !path.exists() => (file.into(), Some(part.trim())),
        _ => (path.to_owned(), None),
    }
}

/// Opens a table, and gives the nearest format that can be written.
pub(crate) fn open(source: Source, part: Option<&str>) -> Result<(Arc<dyn Table>, Format)> {
    let start = source.text_start(1024)?;
    let (table, format): (Arc<dyn Table>, _) = if start.starts_with(b"SIMPLE  =") {
        (Arc::new(fits::FitsTable::open(source, part)?), Format::Fits)
    } else if start.trim_ascii_start().starts_with(b"<") {
        (Arc::new(votable::VoTable::open(source, part)?), Format::Csv)
    } else if let Some(part) = part {
        return Err(source.malformed(format!("it holds one table only; leave out [{part}]")));
    } else if start.starts_with(b"PAR1") {
        (Arc::new(parquet::ParquetTable::open(source)?), Format::Parquet)
    } else if start.starts_with(b"# %ECSV") {
        (Arc::new(text::TextTable::open_ecsv(source)?), Format::Ecsv)
    } else if start.contains(&0) {
        return Err(source
            .malformed("it is not FITS, Parquet, VOTable or UTF-8 text; save it as one of these"));
    } else {
        (Arc::new(text::TextTable::open(source)?), Format::Csv)
    };
    Ok((astropy::Masked::wrap(table), format))
}
