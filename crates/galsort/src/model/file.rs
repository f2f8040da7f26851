//! The envelope of a model file: a magic, a version, the bincode of that version's struct, and a CRC-32.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use bincode::config;

use super::Model;
use super::v1::ModelFileV1;
use crate::{Error, Result};

/// The high bit and the line end show up a transfer in text mode, as in PNG.
const MAGIC: &[u8; 12] = b"\x89GALSORT\r\n\x1a\n";
const VERSION: u32 = 1;
/// No length in a file may claim more memory than this.
const MOST_BYTES: usize = 1 << 31;

impl Model {
    /// Reads a model file.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes =
            if Self::is_file(path) { fs::read(path) } else { File::open(path).map(|_| Vec::new()) };
        Self::from_bytes(&bytes.map_err(Error::reading(path))?, path)
    }

    /// Whether a file starts as a model file does.
    pub fn is_file(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
    }

    /// Reads the bytes of a model file. Messages call it `name`.
    pub fn from_bytes(bytes: &[u8], name: &Path) -> Result<Self> {
        let damaged = |problem: &dyn ToString| Error::DamagedModel {
            path: name.to_owned(),
            problem: problem.to_string(),
        };
        let rest =
            bytes.strip_prefix(MAGIC).ok_or_else(|| Error::NotAModel { path: name.to_owned() })?;
        let parts = rest
            .split_first_chunk()
            .and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let (&version, (body, &checksum)) = parts.ok_or_else(|| damaged(&"it is cut short"))?;
        match u32::from_le_bytes(version) {
            version if version > VERSION => {
                return Err(Error::Newer { path: name.to_owned(), version });
            }
            VERSION if crc32fast::hash(body) == u32::from_le_bytes(checksum) => {}
            _ => return Err(damaged(&"its checksum does not match")),
        }
        let decoded =
            bincode::serde::decode_from_slice(body, config::standard().with_limit::<MOST_BYTES>());
        let (stored, _): (ModelFileV1, usize) = decoded.map_err(|error| damaged(&error))?;
        Self::try_from(stored).map_err(|error| damaged(&error))
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let body = bincode::serde::encode_to_vec(ModelFileV1::from(self), config::standard())?;
        Ok([MAGIC, &VERSION.to_le_bytes()[..], &body, &crc32fast::hash(&body).to_le_bytes()]
            .concat())
    }
}
