//! Where things are.

use std::path::{Path, PathBuf};

/// The top of the repository.
pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The folder of real survey data.
pub(crate) fn data() -> PathBuf {
    std::env::var_os("GALSORT_DATA").map_or_else(|| root().join("datasets/files"), PathBuf::from)
}
