//! The workloads of choosing a number of classes.

use std::path::Path;

use anyhow::Result;
use galsort::kmeans::KMeans;
use galsort::math::{Matrix, Silent};
use galsort::select::{Partition, silhouettes};

use super::inputs::{gama, load, rows, save, survey_like};
use super::timing::Timing;
use super::workload::Workload;

pub(super) fn workloads() -> Vec<Workload> {
    let sweep = "k-means on GAMA, k = 2..15, 100 starts each, to full convergence";
    let (exact, scorers) = ("exact silhouettes on GAMA, k = 2..6", ["clusters.py sklearn-scores"]);
    let mut workloads = vec![
        Workload::new("S4", sweep, |folder| save(folder, "rows", &gama()?), kmeans_sweep)
            .against(10.0, &["clusters.py sklearn-sweep"]),
        Workload::new("S6", exact, |folder| label(folder, &gama()?, 2..=6), exact_silhouettes)
            .against(20.0, &scorers),
    ];
    workloads.extend([2, 13, 40, 200].map(|p| {
        let prepare = move |folder: &Path| label(folder, &survey_like(10_000, p)?, 6..=6);
        let title = format!("one exact silhouette, 10,000 rows x {p}");
        Workload::new(&format!("wide/silhouette/p{p}"), &title, prepare, exact_silhouettes)
            .against(1.0, &scorers)
    }));
    workloads
}

fn kmeans_sweep(folder: &Path) -> Result<Timing> {
    let data = load(folder, "rows")?;
    let inertia =
        |k| -> Result<f64> { Ok(KMeans::new(k).fit(&rows(&data)?, &Silent)?.record.inertia) };
    Timing::of(
        1,
        || (2..=15).map(inertia).sum(),
        |total: f64| Ok(format!("total inertia {total:.1}")),
    )
}

fn label(folder: &Path, data: &Matrix, counts: impl Iterator<Item = usize>) -> Result<()> {
    let label = |k| -> Result<Vec<u16>> {
        let fit = KMeans { starts: 10, ..KMeans::new(k) }.fit(&rows(data)?, &Silent)?;
        Ok(fit.model.predict(rows(data)?)?)
    };
    let labels = counts.map(label).collect::<Result<Vec<_>>>()?;
    save(
        folder,
        "labels",
        &Matrix::from_fn(labels.len(), data.rows(), |k, i| labels[k][i].into()),
    )?;
    save(folder, "rows", data)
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
