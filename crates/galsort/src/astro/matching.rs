//! `galsort match`.

use std::path::{Path, PathBuf};

use galsort_astro::{Match, MatchSettings, Matches, Template, match_templates, sdss_composites};
use galsort_io::arrow_array::{RecordBatch, UInt32Array};
use galsort_math::Monitor;
use serde::{Deserialize, Serialize};

use super::spectra::{Loader, SpectrumTable, each, status};
use super::tables::{Columns, TableFile};
use super::templates::inputs_with_templates;
use super::{Report, SpectrumColumns, SpectrumRow, StepError, load_templates};
use crate::input::rebased;
use crate::{Input, Result};

/// Spectra whose whole rankings are held at once.
const GROUP: usize = 16;
/// The most spectra, and templates for each, whose matches are returned as well as written.
const SHOWN: [usize; 2] = [100, 5];

/// Ranks templates by how well they fit each row's spectrum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MatchStep {
    /// Where the spectra are.
    pub spectra: SpectrumColumns,
    /// As for [`load_templates`]; by default, the [`sdss_composites`].
    pub templates: Vec<PathBuf>,
    /// Redshifts to try, instead of each spectrum's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<RedshiftGrid>,
    /// How to compare.
    pub method: MatchSettings,
}

/// Evenly spaced trial redshifts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RedshiftGrid {
    /// The first, and the limit of the last.
    pub range: [f64; 2],
    /// Their spacing.
    pub step: f64,
}

impl RedshiftGrid {
    fn redshifts(self) -> Result<Vec<f64>, StepError> {
        let steps = (self.range[1] - self.range[0]) / self.step + 1e-9;
        if !(self.step >= 1e-7 && self.range[0] >= -0.1 && (0.0..1e5).contains(&steps)) {
            return Err(StepError::Setting {
                name: "the trial redshifts",
                expected: "from -0.1 upwards, in at most 100,000 rising steps",
            });
        }
        Ok((0..=steps as usize)
            .map(|i| ((self.range[0] + self.step * i as f64) * 1e9).round() / 1e9)
            .collect())
    }
}

/// The templates that fit one spectrum best.
#[derive(Debug, Clone, PartialEq)]
pub struct BestMatches {
    /// The spectrum's file.
    pub path: PathBuf,
    /// Up to five templates, best first, each with its name and at its best redshift.
    pub best: Vec<(String, Match)>,
}

impl MatchStep {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<()> {
        if self.search.is_some() && self.spectra.redshift.is_some() {
            return Err(StepError::Setting {
                name: "the redshift",
                expected: "either given or searched for",
            }
            .into());
        }
        self.search.map(RedshiftGrid::redshifts).transpose()?;
        Ok(self.method.check()?)
    }

    /// Moves the paths of the templates, like [`Input::rebase`].
    pub fn rebase(&mut self, from: &Path, to: &Path) {
        self.templates.iter_mut().for_each(|path| *path = rebased(path, from, to));
    }

    /// Writes a row for every spectrum, template and redshift, if there is an `output`.
    ///
    /// Returns the best matches of the first hundred spectra. [`match_templates`] gives a fit to draw.
    pub fn run(
        &self,
        input: &Input,
        output: Option<&Path>,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<BestMatches>, Report)> {
        self.check()?;
        let trials = self.search.map(RedshiftGrid::redshifts).transpose()?;
        let (templates, notices) = if self.templates.is_empty() {
            (sdss_composites(), Vec::new())
        } else {
            load_templates(&self.templates)?
        };
        let table = SpectrumTable::open(input, &self.spectra, input.query())?;
        let create =
            |path| TableFile::new(path, &inputs_with_templates(&table, &self.templates, path)?);
        let mut file = output.map(create).transpose()?;
        let (mut report, loader, mut shown) =
            (Report::with_notices(table.selection.notices()), Loader::default(), Vec::new());
        report.notices.extend(notices);
        let fit = |row: &SpectrumRow| {
            let (spectrum, own) = loader.load(&SpectrumRow {
                redshift: row.redshift.or(trials.as_ref().map(|_| 0.0)),
                ..row.clone()
            })?;
            Ok(match_templates(
                &spectrum,
                trials.as_deref().unwrap_or(&[own]),
                &templates,
                &self.method,
            )?)
        };
        let mut uneven = 0;
        monitor.begin("matching templates", table.selection.rows());
        for batch in table.selection.scan() {
            let batch = batch?;
            for (group, rows) in table.rows(&batch)?.chunks(GROUP).enumerate() {
                let results = each(rows, fit, monitor)?;
                uneven += results.iter().flatten().filter(|matches| !matches.same_pixels).count();
                results.iter().for_each(|result| report.count(status(result)));
                let fitted = rows
                    .iter()
                    .zip(&results)
                    .filter_map(|(row, result)| Some((row.as_ref().ok()?, result.as_ref().ok()?)));
                shown.extend(
                    fitted
                        .take(SHOWN[0] - shown.len())
                        .map(|(row, matches)| best_of(row, matches, &templates)),
                );
                if let Some(file) = &mut file {
                    file.append(&ranked(
                        &batch.carried.slice(group * GROUP, rows.len()),
                        &results,
                        &templates,
                    ))?;
                }
            }
        }
        loader.tell(&mut report);
        let wide = || {
            format!(
                "for {uneven} spectra the search is too wide for its redshifts to share pixels; confirm the best with a narrower one"
            )
        };
        report.notices.extend((uneven > 0).then(wide));
        report.rows.require_some()?;
        file.map(|file| file.commit(&report)).transpose()?;
        Ok((shown, report))
    }
}

fn best_of(row: &SpectrumRow, matches: &Matches, templates: &[Template]) -> BestMatches {
    let mut seen = std::collections::HashSet::new();
    let best = matches
        .ranked
        .iter()
        .filter(|fit| fit.pixels > 0 && seen.insert(fit.template))
        .take(SHOWN[1]);
    BestMatches {
        path: row.path.clone(),
        best: best.map(|fit| (templates[fit.template].name.clone(), *fit)).collect(),
    }
}

/// A row for each fit, and a single one for a spectrum that has none.
fn ranked(
    carried: &RecordBatch,
    results: &[Result<Matches, String>],
    templates: &[Template],
) -> Columns {
    let mut rows: Vec<(usize, Option<(usize, &Match)>)> = Vec::new();
    for (spectrum, result) in results.iter().enumerate() {
        match result {
            Ok(matches) => {
                rows.extend(matches.ranked.iter().enumerate().map(|fit| (spectrum, Some(fit))))
            }
            Err(_) => rows.push((spectrum, None)),
        }
    }
    let spectra = UInt32Array::from_iter_values(rows.iter().map(|row| row.0 as u32));
    let mut columns = Columns::after(
        &arrow_select::take::take_record_batch(carried, &spectra)
            .expect("the rows are the batch's own"),
    );
    let status = |(spectrum, fit): &(usize, Option<(usize, &Match)>)| match fit {
        Some((_, Match { pixels: 0, .. })) => Some("too few shared pixels"),
        _ => Some(status(&results[*spectrum])),
    };
    columns.texts("status", rows.iter().map(status));
    columns.counts(
        "rank",
        rows.iter().map(|row| row.1.filter(|(_, fit)| fit.pixels > 0).map(|(rank, _)| rank + 1)),
    );
    let fits = || rows.iter().map(|row| row.1.map(|(_, fit)| fit));
    let column = |part: fn(&Match) -> f64| fits().map(move |fit| fit.map_or(f64::NAN, part));
    columns.texts("template", fits().map(|fit| Some(&templates[fit?.template].name)));
    columns.numbers("trial_redshift", None, column(|fit| fit.redshift));
    columns.numbers("reduced_chi2", None, column(|fit| fit.reduced_chi_square));
    columns.numbers("residual", None, column(|fit| fit.residual));
    columns.numbers("scale", None, column(|fit| fit.scale));
    columns.counts("pixels", fits().map(|fit| Some(fit?.pixels)));
    columns.numbers(
        "fwhm",
        Some("Angstrom"),
        rows.iter().map(|row| results[row.0].as_ref().map_or(f64::NAN, |all| all.resolution)),
    );
    columns
}
