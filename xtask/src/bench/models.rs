//! The numbered workloads of the three models.

use std::path::Path;

use anyhow::Result;
use galsort::math::Matrix;
use galsort::som::{Rule, Som};

use super::inputs::{gama, resampled, save, vipers, zscored};
use super::jobs::{self, Settings};
use super::workload::Workload;

const MILLION: usize = 1_000_000;

pub(super) fn workloads() -> Result<Vec<Workload>> {
    let batch = Settings::new(Som::DEFAULT_EPOCHS, 100)?;
    let online = Settings { rule: Rule::Online, steps: 3, ..batch };
    let lloyd = Settings::new(30, 1)?;
    let large =
        move |folder: &Path| lloyd.save(folder, &resampled(&zscored(vipers()?)?, MILLION, 0)?);
    let large =
        Workload::new("S5", "k-means, 1M rows x 12, k = 12, 30 iterations", large, jobs::kmeans);
    let (scaled, same) = (|| zscored(vipers()?), Matrix::clone);
    Ok(vec![
        map("S1", "one batch epoch, 5,870 GAMA rows x 5, 100x100 map", batch)
            .against(500.0, &["maps.py somoclu", "maps.py xpysom", "kohonen.R kohonen"]),
        map("S2", "one online epoch, the same", online)
            .against(20.0, &["maps.py minisom", "kohonen.R kohonen"]),
        search("S3a", "5", 100, gama, same, 3.0),
        search("S3b", "12", 100, scaled, same, 5.0),
        search("S3c", "37 of rank 9", 101, vipers, all_colours, 30.0),
        search("S3d", "12", 32, scaled, same, 2.0),
        Workload { python: Some("kmeans"), ..large }
            .against(3.0, &["clusters.py sklearn", "clusters.py sklearn-f32", "clusters.py faiss"]),
        mixture("S7a", "one Fisher-EM cycle, 52,114 rows x 12, K = 12, DBk", lloyd),
        mixture("S7b", "the same, DkBk", Settings { own_covariances: true, ..lloyd }),
    ])
}

fn map(name: &str, title: &str, settings: Settings) -> Workload {
    let prepare = move |folder: &Path| {
        let all = gama()?;
        save(folder, "held", &all.select_rows(&Vec::from_iter(5870..all.rows())))?;
        settings.save(folder, &all.select_rows(&Vec::from_iter(0..5870)))
    };
    Workload { python: Some("map"), ..Workload::new(name, title, prepare, jobs::train_map) }
}

/// The map is trained on the `features` of the `real` rows, and meets those of a million resampled ones.
fn search(
    name: &str,
    width: &str,
    side: usize,
    real: fn() -> Result<Matrix>,
    features: fn(&Matrix) -> Matrix,
    target: f64,
) -> Workload {
    let prepare = move |folder: &Path| {
        let (real, settings) = (real()?, Settings::new(1, side)?);
        jobs::save_codebook(folder, settings.grid, &features(&real))?;
        settings.save(folder, &features(&resampled(&real, MILLION, 0)?))
    };
    let title = format!("assign 1M rows x {width} to a {side}x{side} map");
    Workload { python: Some("assign"), ..Workload::new(name, &title, prepare, jobs::assign) }
        .against(target, &["search.py faiss", "search.py scipy"])
}

/// The 36 colours between nine bands, and the redshift.
fn all_colours(vipers: &Matrix) -> Matrix {
    let pairs: Vec<(usize, usize)> = (0..9).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    let band = |i: usize, band: usize| if band == 8 { 0.0 } else { vipers[(i, band)] };
    Matrix::from_fn(vipers.rows(), 37, |i, j| {
        pairs.get(j).map_or(vipers[(i, 11)], |&(a, b)| band(i, a) - band(i, b))
    })
}

fn mixture(name: &str, title: &str, settings: Settings) -> Workload {
    let prepare = move |folder: &Path| {
        let data = resampled(&vipers()?, 52_114, 0)?;
        jobs::save_partition(folder, &data)?;
        settings.save(folder, &data)
    };
    Workload { python: Some("mixture"), ..Workload::new(name, title, prepare, jobs::cycles) }
        .against(30.0, &["clusters.py sklearn-mixture"])
}
