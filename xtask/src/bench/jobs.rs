//! What the three models are asked to do with rows in memory. A fit includes labelling its rows.

use std::fs;
use std::path::Path;

use anyhow::Result;
use galsort::fem::{FemFit, FemModel, FisherEm, Guard};
use galsort::kmeans::{KMeans, KMeansFit, KMeansModel};
use galsort::math::{Dataset, Matrix, Rows, Silent};
use galsort::som::{Grid, Quality, Rule, Som, SomModel};
use serde::{Deserialize, Serialize};

use super::inputs::{load, rows, save};
use super::timing::Timing;

/// The classes of k-means and Fisher-EM.
const CLASSES: usize = 12;

/// The settings that every runner reads, beside `rows` and perhaps `weights` and `precision`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Settings {
    /// Iterations, epochs or cycles.
    pub(super) steps: usize,
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    /// Whether each class has its own covariance (DkBk), or all share one (DBk).
    pub(super) own_covariances: bool,
}

impl Settings {
    pub(super) fn new(steps: usize, side: usize) -> Result<Self> {
        let grid = Grid::rectangular(side, side)?;
        Ok(Self { steps, grid, rule: Rule::Batch, own_covariances: false })
    }

    /// Writes the settings and their rows.
    pub(super) fn save(&self, folder: &Path, rows: &Matrix) -> Result<()> {
        fs::write(folder.join("settings.json"), serde_json::to_string(self)?)?;
        save(folder, "rows", rows)
    }

    fn load(folder: &Path) -> Result<(Self, Dataset)> {
        let settings = serde_json::from_slice(&fs::read(folder.join("settings.json"))?)?;
        let optional = |name: &str| {
            let read = || anyhow::Ok(load(folder, name)?.into_values());
            folder.join(name).exists().then(read).transpose()
        };
        let (values, weights) = (load(folder, "rows")?, optional("weights")?);
        let features = values.columns();
        Ok((
            settings,
            Dataset::new(values.into_values(), features, weights, optional("precision")?)?,
        ))
    }

    fn fem(&self) -> Result<FisherEm> {
        let variant = if self.own_covariances { "DkBk" } else { "DBk" }.parse()?;
        let (max_iterations, guard) = (self.steps, Guard::Never);
        Ok(FisherEm { tolerance: 0.0, max_iterations, guard, ..FisherEm::new(CLASSES, variant) })
    }
}

/// The rows as a caller who has only their numbers gets them, which includes checking them.
fn checked(data: &Dataset) -> Result<Rows<'_>> {
    let given = data.rows();
    let rows = Rows::new(given.values(), given.features())?;
    let rows = given.weights().map_or(Ok(rows), |weights| rows.with_weights(weights))?;
    Ok(given.precision().map_or(Ok(rows), |precision| rows.with_precision(precision))?)
}

/// k-means from the first rows.
fn lloyd(rows: Rows<'_>, iterations: usize) -> Result<(KMeansFit, Vec<u16>)> {
    let first = rows.slice(0..CLASSES).values().to_vec();
    let start = KMeansModel::new(Matrix::new(CLASSES, rows.features(), first)?)?;
    let kmeans = KMeans { max_iterations: iterations, ..KMeans::new(CLASSES) };
    let fit = kmeans.fit_from(&rows, &start, &Silent)?;
    let labels = fit.model.predict(rows)?;
    Ok((fit, labels))
}

pub(super) fn kmeans(folder: &Path) -> Result<Timing> {
    let (settings, data) = Settings::load(folder)?;
    Timing::of(
        1,
        || lloyd(checked(&data)?, settings.steps),
        |(fit, _)| Ok(format!("inertia {:.0}", fit.record.inertia)),
    )
}

/// Times an epoch, and judges the map on the rows in `held`.
pub(super) fn train_map(folder: &Path) -> Result<Timing> {
    let ((Settings { steps: epochs, grid, rule, .. }, data), held) =
        (Settings::load(folder)?, load(folder, "held")?);
    let som = Som { rule, epochs, ..Som::new(grid) };
    let work = || {
        let rows = checked(&data)?;
        let map = som.fit(&rows, &Silent)?.model;
        Ok((map.predict(rows)?, map))
    };
    Timing::of(epochs, work, |(_, map)| {
        let Quality { quantization_error: qe, topographic_error: te } =
            map.survey(&rows(&held)?)?.quality;
        Ok(format!("held-out QE {qe:.3}, TE {te:.3} after {epochs} epochs"))
    })
}

/// Trains the map that [`assign`] uses.
pub(super) fn save_codebook(folder: &Path, grid: Grid, training: &Matrix) -> Result<()> {
    save(folder, "codebook", Som::new(grid).fit(&rows(training)?, &Silent)?.model.codebook())
}

/// Times indexing a codebook and finding each row's cell.
pub(super) fn assign(folder: &Path) -> Result<Timing> {
    let ((settings, data), codebook) = (Settings::load(folder)?, load(folder, "codebook")?);
    Timing::of(
        1,
        || Ok(SomModel::new(settings.grid, &codebook)?.predict(checked(&data)?)?),
        |found| {
            let total: f64 = found.iter().map(|found| found.distance).sum();
            Ok(format!("mean distance {:.7}", total / found.len() as f64))
        },
    )
}

/// Writes the partition from which the mixtures start.
pub(super) fn save_partition(folder: &Path, data: &Matrix) -> Result<()> {
    let (_, labels) = lloyd(rows(data)?, 20)?;
    save(folder, "labels", &Matrix::from_fn(labels.len(), 1, |i, _| labels[i].into()))
}

fn mixture(fem: &FisherEm, rows: Rows<'_>, start: &[Vec<u16>]) -> Result<FemFit> {
    Ok(fem.fit_from(&rows, start, &Silent)?)
}

fn partition(folder: &Path) -> Result<[Vec<u16>; 1]> {
    Ok([load(folder, "labels")?.values().iter().map(|&label| label as u16).collect()])
}

/// Times a Fisher-EM cycle.
pub(super) fn cycles(folder: &Path) -> Result<Timing> {
    let ((settings, data), start) = (Settings::load(folder)?, partition(folder)?);
    let fem = settings.fem()?;
    let work = || {
        let rows = checked(&data)?;
        let fit = mixture(&fem, rows, &start)?;
        Ok((fit.model.classify(rows)?, fit.record))
    };
    Timing::of(settings.steps, work, |(_, record)| {
        Ok(format!(
            "log-likelihood {:.0} after {} cycles",
            record.log_likelihood, record.iterations
        ))
    })
}

/// Times classifying rows with a mixture that was fitted before any of their values were hidden.
pub(super) fn classify(folder: &Path) -> Result<Timing> {
    let (settings, data) = Settings::load(folder)?;
    let complete = Rows::new(data.rows().values(), data.rows().features())?;
    let model: FemModel = mixture(&settings.fem()?, complete, &partition(folder)?)?.model;
    Timing::of(
        1,
        || Ok(model.classify(checked(&data)?)?),
        |members| {
            let total: f64 = members.iter().map(|member| member.probability).sum();
            Ok(format!("mean probability {:.3}", total / members.len() as f64))
        },
    )
}
