//! The workloads of the three models, on rows in memory.

use std::path::Path;

use anyhow::Result;
use galsort::fem::{FisherEm, Guard};
use galsort::kmeans::{KMeans, KMeansModel};
use galsort::math::{CentreIndex, Matrix, Silent};
use galsort::som::{Grid, Quality, Rule, Som};

use super::inputs::{gama, load, resampled, rows, save, vipers, zscored};
use super::{Timing, Workload};

const MILLION: usize = 1_000_000;
const SEARCHERS: &[(&str, &str)] = &[("search.py", "faiss"), ("search.py", "scipy")];

pub(super) const WORKLOADS: &[Workload] = &[
    Workload {
        name: "S1",
        title: "one batch epoch, 5,870 GAMA rows x 5, 100x100 map",
        target: 500.0,
        prepare: split_gama,
        ours: |folder| train(folder, Rule::Batch, Som::DEFAULT_EPOCHS),
        peers: &[("maps.py", "somoclu"), ("maps.py", "xpysom"), ("kohonen.R", "kohonen-batch")],
    },
    Workload {
        name: "S2",
        title: "one online epoch, the same",
        target: 20.0,
        prepare: split_gama,
        ours: |folder| train(folder, Rule::Online, 3),
        peers: &[("maps.py", "minisom"), ("kohonen.R", "kohonen-online")],
    },
    Workload {
        name: "S3a",
        title: "assign 1M rows x 5 to a 100x100 map",
        target: 3.0,
        prepare: |folder| map_and_rows(folder, &gama()?, 100, Matrix::clone),
        ours: assign,
        peers: SEARCHERS,
    },
    Workload {
        name: "S3b",
        title: "assign 1M rows x 12 to a 100x100 map",
        target: 5.0,
        prepare: |folder| map_and_rows(folder, &zscored(vipers()?)?, 100, Matrix::clone),
        ours: assign,
        peers: SEARCHERS,
    },
    Workload {
        name: "S3c",
        title: "assign 1M rows x 37 of rank 9 to a 101x101 map",
        target: 30.0,
        prepare: |folder| map_and_rows(folder, &vipers()?, 101, all_colours),
        ours: assign,
        peers: SEARCHERS,
    },
    Workload {
        name: "S3d",
        title: "assign 1M rows x 12 to a 32x32 map",
        target: 2.0,
        prepare: |folder| map_and_rows(folder, &zscored(vipers()?)?, 32, Matrix::clone),
        ours: assign,
        peers: SEARCHERS,
    },
    Workload {
        name: "S4",
        title: "k-means on GAMA, k = 2..15, 100 starts each, to full convergence",
        target: 10.0,
        prepare: |folder| save(folder, "rows", &gama()?),
        ours: kmeans_sweep,
        peers: &[("clusters.py", "sklearn-sweep")],
    },
    Workload {
        name: "S5",
        title: "k-means, 1M rows x 12, k = 12, 30 iterations from one start",
        target: 3.0,
        prepare: |folder| save(folder, "rows", &resampled(&zscored(vipers()?)?, MILLION, 0)?),
        ours: kmeans_large,
        peers: &[("clusters.py", "sklearn"), ("clusters.py", "faiss")],
    },
    Workload {
        name: "S7a",
        title: "one Fisher-EM cycle, 52,114 rows x 12, K = 12, DBk",
        target: 30.0,
        prepare: |folder| save(folder, "rows", &resampled(&vipers()?, 52_114, 0)?),
        ours: |folder| cycles(folder, "DBk"),
        peers: &[("clusters.py", "sklearn-tied")],
    },
    Workload {
        name: "S7b",
        title: "the same, DkBk",
        target: 30.0,
        prepare: |folder| save(folder, "rows", &resampled(&vipers()?, 52_114, 0)?),
        ours: |folder| cycles(folder, "DkBk"),
        peers: &[("clusters.py", "sklearn-full")],
    },
];

fn split_gama(folder: &Path) -> Result<()> {
    let all = gama()?;
    save(folder, "rows", &all.select_rows(&Vec::from_iter(0..5870)))?;
    save(folder, "held", &all.select_rows(&Vec::from_iter(5870..all.rows())))
}

fn train(folder: &Path, rule: Rule, epochs: usize) -> Result<Timing> {
    let (data, held) = (load(folder, "rows")?, load(folder, "held")?);
    let som = Som { rule, epochs, ..Som::new(Grid::rectangular(100, 100)?) };
    Timing::of(
        epochs,
        || Ok(som.fit(&rows(&data)?, &Silent)?),
        |fit| {
            let Quality { quantization_error, topographic_error } =
                fit.model.survey(&rows(&held)?)?.quality;
            Ok(format!(
                "held-out QE {quantization_error:.3}, TE {topographic_error:.3} after {epochs} epochs"
            ))
        },
    )
}

/// The 36 colours between nine bands, and the redshift.
fn all_colours(vipers: &Matrix) -> Matrix {
    let pairs: Vec<(usize, usize)> = (0..9).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    let band = |i: usize, band: usize| if band == 8 { 0.0 } else { vipers[(i, band)] };
    Matrix::from_fn(vipers.rows(), 37, |i, j| {
        pairs.get(j).map_or(vipers[(i, 11)], |&(a, b)| band(i, a) - band(i, b))
    })
}

fn map_and_rows(
    folder: &Path,
    real: &Matrix,
    side: usize,
    features: fn(&Matrix) -> Matrix,
) -> Result<()> {
    let fit = Som::new(Grid::rectangular(side, side)?).fit(&rows(&features(real))?, &Silent)?;
    save(folder, "codebook", fit.model.codebook())?;
    save(folder, "rows", &features(&resampled(real, MILLION, 0)?))
}

fn assign(folder: &Path) -> Result<Timing> {
    let (codebook, data) = (load(folder, "codebook")?, load(folder, "rows")?);
    let checked = rows(&data)?;
    Timing::of(
        1,
        || Ok(CentreIndex::new(&codebook)?.nearest(checked)?),
        |found| {
            Ok(format!(
                "mean distance {:.7}",
                found.iter().map(|found| found.distance).sum::<f64>() / found.len() as f64
            ))
        },
    )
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

fn kmeans_large(folder: &Path) -> Result<Timing> {
    let data = load(folder, "rows")?;
    let start = KMeansModel::new(data.select_rows(&Vec::from_iter(0..12)))?;
    let kmeans = KMeans { max_iterations: 30, ..KMeans::new(12) };
    Timing::of(
        1,
        || Ok(kmeans.fit_from(&rows(&data)?, &start, &Silent)?),
        |fit| Ok(format!("inertia {:.0}", fit.record.inertia)),
    )
}

fn cycles(folder: &Path, variant: &str) -> Result<Timing> {
    const CYCLES: usize = 30;
    let data = load(folder, "rows")?;
    let fem = FisherEm {
        starts: 1,
        tolerance: 0.0,
        max_iterations: CYCLES,
        guard: Guard::Never,
        ..FisherEm::new(12, variant.parse()?)
    };
    let start = fem.partitions(&rows(&data)?, &Silent)?;
    Timing::of(
        CYCLES,
        || Ok(fem.fit_from(&rows(&data)?, &start, &Silent)?),
        |fit| Ok(format!("log-likelihood {:.0} after {CYCLES} cycles", fit.record.log_likelihood)),
    )
}
