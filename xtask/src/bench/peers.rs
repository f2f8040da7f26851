//! The programs that run the peers' scripts, and galsort's own other interfaces.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::places::root;

/// The interpreter that `GALSORT_PYTHON` names, or else one of our own with the peers and galsort installed.
pub(super) fn python() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("GALSORT_PYTHON") {
        return Ok(std::path::absolute(given)?);
    }
    let environment = root().join("target/peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (wanted, installed) = (
        fs::read_to_string(root().join("xtask/peers/requirements.txt"))?,
        environment.join("installed.txt"),
    );
    if fs::read_to_string(&installed).ok().as_ref() != Some(&wanted) {
        let made = Command::new("python3")
            .args(["-m", "venv"])
            .arg(&environment)
            .status()
            .context("running python3")?;
        ensure!(made.success(), "python3 could not make {}", environment.display());
        // A line at a time, so that a peer that cannot be installed is only "not run".
        for line in wanted.lines().filter(|line| !line.starts_with('#') && !line.is_empty()) {
            eprintln!("installing {line}");
            Command::new(&python)
                .args(["-m", "pip", "install", "--quiet"])
                .args(line.split(' '))
                .status()?;
        }
        fs::write(installed, wanted)?;
    }
    eprintln!("installing galsort");
    Command::new(&python)
        .args(["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps"])
        .arg(root().join("crates/galsort-py"))
        .status()?;
    Ok(python)
}

/// The command that `GALSORT` names, or else a fresh release build.
pub(super) fn galsort() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("GALSORT") {
        return Ok(given.into());
    }
    let mut cargo = Command::new(env!("CARGO"));
    let built = cargo.args(["build", "--release", "--quiet"]).current_dir(root()).status()?;
    ensure!(built.success(), "the galsort command could not be built");
    Ok(std::env::current_exe()?.with_file_name("galsort"))
}

/// The command that runs a script in `xtask/peers`.
pub(super) fn command(python: &Path, script: &str) -> Command {
    let mut command =
        Command::new(if script.ends_with(".R") { Path::new("Rscript") } else { python });
    // A pinned kernel type would keep OpenBLAS from using this processor's best instructions.
    command
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE")
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command.current_dir(root().join("xtask/peers")).arg(script);
    command
}

/// What keeps galsort, OpenBLAS, faiss and NumPy from using more than AVX2.
pub(super) const AVX2_ONLY: [(&str, &str); 5] = [
    ("GALSORT_SIMD", "avx2"),
    ("OPENBLAS_CORETYPE", "Haswell"),
    ("FAISS_OPT_LEVEL", "avx2"),
    ("FAISS_SIMD_LEVEL", "AVX2"),
    ("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR"),
];
