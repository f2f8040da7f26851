//! Outputs that appear whole or not at all.

mod dir;
mod file;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub use self::dir::OutputDir;
pub use self::file::AtomicFile;

/// Files that no output may replace, however their paths are spelled.
#[derive(Debug)]
struct Inputs(Vec<PathBuf>);

impl Inputs {
    fn new(paths: &[impl AsRef<Path>]) -> Self {
        Self(
            paths
                .iter()
                .filter_map(|path| fs::canonicalize(crate::read::split_part(path.as_ref()).0).ok())
                .collect(),
        )
    }

    fn contains(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|path| self.0.contains(&path))
    }
}

/// Puts `staged` on the disk if it is about to replace `target`, so that a power cut cannot lose both.
fn sync_if_replacing(staged: &Path, target: &Path) -> io::Result<()> {
    if target.exists() { File::options().write(true).open(staged)?.sync_data() } else { Ok(()) }
}
