//! `galsort pca`.

use std::path::{Path, PathBuf};

use galsort_astro::{Angles, PcaSettings, SpectralPca};
use galsort_io::{Format, OutputDir};
use galsort_math::Monitor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::spectra::{Loader, SpectrumTable, each, status};
use super::tables::Columns;
use super::templates::inputs_with_templates;
use super::{Report, SpectrumColumns, load_templates};
use crate::input::rebased;
use crate::{Input, Result};

/// Finds the eigenspectra of the rows' spectra, and each spectrum's angles θ and φ.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PcaStep {
    /// Where the spectra are.
    pub spectra: SpectrumColumns,
    /// Templates to place on the same diagram, as for [`load_templates`]. They take no part in the fit.
    pub templates: Vec<PathBuf>,
    /// The grid and the number of components.
    pub method: PcaSettings,
    /// The format of the tables.
    pub format: Format,
}

/// What a [`PcaStep`] found.
#[derive(Debug, Clone)]
pub struct PcaOutcome {
    /// The eigenspectra.
    pub pca: SpectralPca,
    /// For each row, its angles or why it has none.
    pub rows: Vec<Result<Angles, String>>,
    /// The same for each template, with its name.
    pub templates: Vec<(String, Result<Angles, String>)>,
    /// What became of the rows.
    pub report: Report,
}

impl PcaStep {
    /// Moves the paths of the templates, like [`Input::rebase`].
    pub fn rebase(&mut self, from: &Path, to: &Path) {
        self.templates.iter_mut().for_each(|path| *path = rebased(path, from, to));
    }

    /// Writes what [`stage`](Self::stage) does, and `summary.json`, to a folder.
    pub fn run(&self, input: &Input, folder: &Path, monitor: &dyn Monitor) -> Result<PcaOutcome> {
        let table = SpectrumTable::open(input, &self.spectra, input.query())?;
        let mut output =
            OutputDir::begin(folder, &inputs_with_templates(&table, &self.templates, folder)?)?;
        output.stage("summary.json")?;
        let outcome = self.stage_table(&table, &mut output, monitor)?;
        let PcaOutcome { pca, report, .. } = &outcome;
        let summary = serde_json::json!({
            "rows": { "read": report.rows.read, "used": report.rows.used },
            "spectral_pca": { "shares": pca.shares, "iterations": pca.iterations, "converged": pca.converged },
        });
        output.write("summary.json", format!("{summary:#}\n"))?;
        output.commit()?;
        Ok(outcome)
    }

    /// Stages the tables `angles`, `eigenspectra` and, if there are templates, `template_angles`.
    pub fn stage(
        &self,
        input: &Input,
        output: &mut OutputDir,
        monitor: &dyn Monitor,
    ) -> Result<PcaOutcome> {
        self.stage_table(
            &SpectrumTable::open(input, &self.spectra, input.query())?,
            output,
            monitor,
        )
    }

    fn stage_table(
        &self,
        table: &SpectrumTable,
        output: &mut OutputDir,
        monitor: &dyn Monitor,
    ) -> Result<PcaOutcome> {
        self.method.check()?;
        let batch = table.selection.collect()?;
        let mut outcome = self.fit(table, &batch, monitor)?;
        let mut write = |name: &str, columns: Columns| {
            columns
                .write(&output.stage(&format!("{name}.{}", self.format.extension()))?, self.format)
        };
        write(
            "angles",
            self.with_angles(
                Columns::after(&batch.carried),
                &outcome.rows.iter().collect::<Vec<_>>(),
            ),
        )?;
        let mut columns = Columns::default();
        columns.numbers(
            "rest_wavelength_vac",
            Some("Angstrom"),
            outcome.pca.wavelength.iter().copied(),
        );
        (1..)
            .zip(&outcome.pca.eigenspectra)
            .for_each(|(k, flux)| columns.numbers(&format!("e{k}"), None, flux.iter().copied()));
        write("eigenspectra", columns)?;
        if !outcome.templates.is_empty() {
            let mut columns = Columns::default();
            columns.texts("template", outcome.templates.iter().map(|(name, _)| Some(name)));
            write(
                "template_angles",
                self.with_angles(
                    columns,
                    &outcome.templates.iter().map(|(_, angles)| angles).collect::<Vec<_>>(),
                ),
            )?;
        }
        if !outcome.pca.converged {
            outcome.report.notices.push(format!("the eigenspectra were still changing after {} rounds; ask for fewer components, or more rounds", outcome.pca.iterations));
        }
        Ok(outcome)
    }

    fn fit(
        &self,
        table: &SpectrumTable,
        batch: &galsort_io::Batch,
        monitor: &dyn Monitor,
    ) -> Result<PcaOutcome> {
        let (templates, notices) = load_templates(&self.templates)?;
        let (mut report, loader) =
            (Report::with_notices(table.selection.notices()), Loader::default());
        report.notices.extend(notices);
        monitor.begin("reading spectra", table.selection.rows());
        let prepare = |row: &_| {
            loader.load(row).and_then(|(spectrum, z)| Ok(self.method.prepare(spectrum, z)?))
        };
        let mut prepared = each(&table.rows(batch)?, prepare, monitor)?;
        prepared.iter().for_each(|row| report.count(status(row)));
        report.rows.require_some()?;
        loader.tell(&mut report);

        monitor.begin("finding eigenspectra", self.method.max_iterations as u64);
        let spectra: Vec<Vec<f64>> = prepared.iter_mut().flatten().map(std::mem::take).collect();
        let pca = SpectralPca::fit(&spectra, &self.method, monitor)?;
        let angles: Vec<_> = spectra
            .par_iter()
            .map(|flux| pca.project(flux).map_err(|error| error.to_string()))
            .collect();
        let mut angles = angles.into_iter();
        let rows = prepared
            .into_iter()
            .filter_map(|row| row.map_or_else(|reason| Some(Err(reason)), |_| angles.next()))
            .collect();
        let place = |spectrum| {
            self.method
                .prepare(spectrum, 0.0)
                .and_then(|flux| pca.project(&flux))
                .map_err(|error| error.to_string())
        };
        let templates = templates
            .into_iter()
            .map(|template| (template.name, place(template.spectrum)))
            .collect();
        Ok(PcaOutcome { pca, rows, templates, report })
    }

    fn with_angles(&self, mut columns: Columns, rows: &[&Result<Angles, String>]) -> Columns {
        columns.texts("status", rows.iter().map(|row| Some(status(row))));
        let mut add = |name: &str, unit, part: &dyn Fn(&Angles) -> f64| {
            columns.numbers(name, unit, rows.iter().map(|row| row.as_ref().map_or(f64::NAN, part)));
        };
        add("theta", Some("rad"), &|angles| angles.theta);
        add("phi", Some("rad"), &|angles| angles.phi);
        (0..self.method.components)
            .for_each(|k| add(&format!("a{}", k + 1), None, &|angles| angles.coefficients[k]));
        columns
    }
}
