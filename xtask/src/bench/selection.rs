//! The workloads of choosing a number of classes.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use galsort::fem::{FisherEm, Variant};
use galsort::kmeans::KMeans;
use galsort::math::{Matrix, Silent};
use galsort::select::{FemSweep, Partition, silhouettes};

use super::inputs::{gama, load, rows, save, vipers};
use super::{Timing, Workload, peak_mb};

pub(super) const WORKLOADS: &[Workload] = &[
    Workload {
        name: "S6",
        title: "exact silhouettes on GAMA, k = 2..6",
        target: 20.0,
        prepare: label_gama,
        ours: exact_silhouettes,
        peers: &[("clusters.py", "sklearn-scores")],
    },
    Workload {
        name: "sweep",
        title: "Fisher-EM on 14,847 VIPERS rows x 12, twelve models, K = 2..13, ten starts each",
        // No peer completes this grid.
        target: 0.0,
        prepare: |folder| save(folder, "rows", &vipers()?),
        ours: whole_grid,
        peers: &[],
    },
];

fn label_gama(folder: &Path) -> Result<()> {
    let data = gama()?;
    let label = |k| -> Result<Vec<u16>> {
        Ok(KMeans::new(k).fit(&rows(&data)?, &Silent)?.model.predict(rows(&data)?)?)
    };
    let labels = (2..=6).map(label).collect::<Result<Vec<_>>>()?;
    save(
        folder,
        "labels",
        &Matrix::from_fn(labels.len(), data.rows(), |k, i| labels[k][i].into()),
    )?;
    save(folder, "rows", &data)
}

fn exact_silhouettes(folder: &Path) -> Result<Timing> {
    let (data, labels) = (load(folder, "rows")?, load(folder, "labels")?);
    let partition = |line: &[f64]| Partition::from_labels(line.iter().map(|&l| l as u16).collect());
    let partitions: Vec<Partition> = labels.iter().map(partition).collect();
    let partitions: Vec<&Partition> = partitions.iter().collect();
    Timing::of(
        1,
        || Ok(silhouettes(rows(&data)?, &partitions, data.rows(), 0, &Silent)?),
        |found| Ok(format!("sum {:.9}", found.iter().flatten().map(|one| one.mean).sum::<f64>())),
    )
}

/// Long enough to be timed once.
fn whole_grid(folder: &Path) -> Result<Timing> {
    let (data, counts, start) = (load(folder, "rows")?, Vec::from_iter(2..=13), Instant::now());
    let settings = FisherEm::new(2, Variant::DBK);
    let sweep = FemSweep::run(&settings, &counts, &Variant::all(), &rows(&data)?, &Silent)?;
    let seconds = start.elapsed().as_secs_f64();
    let records = sweep.trials.iter().flat_map(|trial| &trial.fit).map(|fit| &fit.record);
    let sound = records.filter(|record| record.converged && !record.sizes.contains(&0)).count();
    let quality = format!("{sound} of {} fits converged with no empty class", sweep.trials.len());
    Ok(Timing { seconds, quality, peak_mb: peak_mb() })
}
