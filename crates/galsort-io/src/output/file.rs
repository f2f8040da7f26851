use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Inputs, sync_if_replacing};
use crate::{Error, Result};

/// One output file, which gets its name only when it is complete. Dropped before
/// [`commit`](Self::commit), it leaves nothing, and an earlier file of that name is untouched.
#[derive(Debug)]
pub struct AtomicFile {
    target: PathBuf,
    staged: PathBuf,
    _folder: TempDir,
}

impl AtomicFile {
    /// Prepares to write `target`, which must not be one of `inputs`. Its folder is made if need be.
    pub fn new(target: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        if Inputs::new(inputs).contains(target) {
            return Err(Error::OutputIsInput { path: target.to_owned() });
        }
        // Write through a symbolic link, as a shell would.
        let resolved = fs::canonicalize(target)
            .or_else(|_| std::path::absolute(target))
            .map_err(Error::writing(target))?;
        let replaceable = resolved.is_file() || !target.exists();
        let Some((parent, name)) =
            resolved.parent().zip(resolved.file_name()).filter(|_| replaceable)
        else {
            return Err(Error::writing(target)(std::io::Error::other(
                "it is not an ordinary file",
            )));
        };
        fs::create_dir_all(parent).map_err(Error::writing(target))?;
        let folder = tempfile::Builder::new()
            .prefix(".galsort-")
            .tempdir_in(parent)
            .map_err(Error::writing(target))?;
        Ok(Self { staged: folder.path().join(name), target: resolved, _folder: folder })
    }

    /// Where to write the contents.
    pub fn path(&self) -> &Path {
        &self.staged
    }

    /// Gives the finished file its name.
    pub fn commit(self) -> Result<()> {
        let replace = || {
            if let Ok(earlier) = fs::metadata(&self.target) {
                sync_if_replacing(&self.staged, &self.target)?;
                fs::set_permissions(&self.staged, earlier.permissions())?;
            }
            fs::rename(&self.staged, &self.target)
        };
        replace().map_err(Error::writing(&self.target))
    }
}
