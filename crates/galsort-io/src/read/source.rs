//! The bytes of a table, wherever they are kept.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use crate::{Error, Result, limits};

/// Bytes that several threads can read from any offset. Files are read, not mapped, since mapped
/// pages count as resident memory; and opened for each read, so that thousands can be concatenated.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub len: u64,
    store: Store,
}

#[derive(Debug, Clone)]
enum Store {
    File,
    Memory(Bytes),
    /// A nameless temporary file, such as holds a pipe's or a gzip file's contents.
    Spool(Arc<Mutex<File>>),
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::reading(path))?;
        let metadata = file.metadata().map_err(Error::reading(path))?;
        let source = match metadata.is_file() {
            true => Self { path: path.to_owned(), len: metadata.len(), store: Store::File },
            false => Self::spool(path, file)?,
        };
        source.decompressed()
    }

    pub(crate) fn from_bytes(name: &Path, bytes: Bytes) -> Result<Self> {
        Self { path: name.to_owned(), len: bytes.len() as u64, store: Store::Memory(bytes) }
            .decompressed()
    }

    fn spool(path: &Path, mut reader: impl Read) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(Error::writing(&std::env::temp_dir()))?;
        let mut writer = io::BufWriter::with_capacity(1 << 18, &mut file);
        let len = io::copy(&mut reader, &mut writer).map_err(Error::reading(path))?;
        writer
            .into_inner()
            .map_err(|error| Error::writing(&std::env::temp_dir())(error.into_error()))?;
        Ok(Self::from_temporary(path, file, len))
    }

    /// The first `len` bytes of a nameless file.
    pub(crate) fn from_temporary(name: &Path, file: File, len: u64) -> Self {
        Self { path: name.to_owned(), len, store: Store::Spool(Arc::new(Mutex::new(file))) }
    }

    fn decompressed(self) -> Result<Self> {
        if self.bytes(0, 2)? != [0x1f, 0x8b] {
            return Ok(self);
        }
        let limit = limits::GZIP_BYTES.max(self.len.saturating_mul(limits::GZIP_RATIO));
        let source = Self::spool(
            &self.path,
            flate2::read::MultiGzDecoder::new(self.reader(0)?).take(limit + 1),
        )?;
        if source.len > limit {
            return Err(Error::Limit {
                path: self.path,
                what: "decompressed bytes for a gzip file of its size",
                limit,
            });
        }
        Ok(source)
    }

    pub(crate) fn reader(&self, offset: u64) -> Result<Box<dyn Read + Send>> {
        Ok(match &self.store {
            Store::File => {
                let mut file = File::open(&self.path).map_err(Error::reading(&self.path))?;
                file.seek(SeekFrom::Start(offset)).map_err(Error::reading(&self.path))?;
                Box::new(file)
            }
            Store::Memory(bytes) => {
                Box::new(io::Cursor::new(bytes.slice(offset.min(self.len) as usize..)))
            }
            Store::Spool(file) => Box::new(SpoolReader { file: file.clone(), offset }),
        })
    }

    /// `count` bytes from `offset`, or as many as there are.
    pub(crate) fn bytes(&self, offset: u64, count: usize) -> Result<Vec<u8>> {
        let count = self.len.saturating_sub(offset).min(count as u64);
        let mut bytes = Vec::with_capacity(count as usize);
        // Unlike `read_exact`, this does not clear the buffer first.
        let read = self.reader(offset.min(self.len))?.take(count).read_to_end(&mut bytes);
        match read.map_err(Error::reading(&self.path))? as u64 == count {
            true => Ok(bytes),
            false => Err(Error::reading(&self.path)(io::ErrorKind::UnexpectedEof.into())),
        }
    }

    /// The contents as UTF-8, without a byte-order mark.
    pub(crate) fn text(&self) -> Result<impl Read + Send + use<>> {
        Ok(encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.reader(0)?))
    }

    /// The first `count` bytes of [`Self::text`].
    pub(crate) fn text_start(&self, count: usize) -> Result<Vec<u8>> {
        let mut start = Vec::with_capacity(self.len.min(count as u64) as usize);
        self.text()?
            .take(count as u64)
            .read_to_end(&mut start)
            .map_err(Error::reading(&self.path))?;
        Ok(start)
    }

    pub(crate) fn malformed(&self, problem: impl ToString) -> Error {
        Error::malformed(&self.path, problem)
    }

    pub(crate) fn over_limit(&self, limit: usize, what: &'static str) -> Error {
        Error::Limit { path: self.path.clone(), what, limit: limit as u64 }
    }
}

struct SpoolReader {
    file: Arc<Mutex<File>>,
    offset: u64,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}
