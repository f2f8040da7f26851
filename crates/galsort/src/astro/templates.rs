//! The user's own template spectra.

use std::path::{Path, PathBuf};

use galsort_astro::Template;
use galsort_io::{SpectrumFile, list_spectrum_files, spectrum_file};

use super::StepError;
use super::spectra::SpectrumTable;
use crate::Result;

/// Reads templates from spectrum files and folders of them, such as the Kennicutt and Kinney-Calzetti atlases.
///
/// Each is moved to its rest frame if its file gives a redshift. Also returns what the user should be told.
pub fn load_templates(paths: &[PathBuf]) -> Result<(Vec<Template>, Vec<String>)> {
    let (mut templates, mut notices) = (Vec::new(), Vec::new());
    for path in template_files(paths)? {
        let file = SpectrumFile::open(&path)?;
        notices.extend(file.notice().map(|notice| notice.to_string()));
        for index in file.indices() {
            let spectrum =
                file.spectrum_at(index)?.rest_frame(file.redshift(index).unwrap_or(0.0))?;
            templates
                .push(Template { name: file.name(index), spectrum: spectrum.without_replicates() });
        }
    }
    if templates.is_empty() && !paths.is_empty() {
        return Err(StepError::Setting {
            name: "the templates",
            expected: "spectrum files, or folders that hold some",
        }
        .into());
    }
    Ok((templates, notices))
}

fn template_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let files = |path: &PathBuf| {
        Ok(if path.is_dir() { list_spectrum_files(path)?.0 } else { vec![path.clone()] })
    };
    Ok(paths.iter().map(files).collect::<Result<Vec<_>>>()?.concat())
}

/// The inputs that writing to `output` must spare.
pub(super) fn inputs_with_templates(
    table: &SpectrumTable,
    templates: &[PathBuf],
    output: &Path,
) -> Result<Vec<PathBuf>> {
    let mut inputs = table.inputs_at(output)?;
    inputs.extend(template_files(templates)?.iter().map(|path| spectrum_file(path)));
    Ok(inputs)
}
