//! Each paper's whole analysis, without its figures.

use std::path::Path;

use anyhow::Result;
use galsort::fem::{FisherEm, Variant};
use galsort::kmeans::KMeans;
use galsort::math::Silent;
use galsort::select::{FemSweep, Partition, silhouettes};
use galsort::som::{Grid, Som};

use super::inputs::{gama, load, rows, save, vipers};
use super::timing::Timing;
use super::workload::Workload;

pub(super) fn workloads() -> Vec<Workload> {
    let holwerda = "GAMA: k = 2..6 with 100 starts and silhouettes, and every row's cell on a 100x100 map of 50 epochs";
    let siudek =
        "VIPERS, 14,847 rows x 12: DBk and DkBk, K = 2..13, one start each, to convergence";
    let grid = "the same with all twelve models and ten starts, which no peer has";
    let save_vipers = |folder: &Path| save(folder, "rows", &vipers()?);
    let two_models = |folder: &Path| sweep(folder, &["DBk".parse()?, "DkBk".parse()?], 1);
    vec![
        Workload::new(
            "paper/gama",
            holwerda,
            |folder| save(folder, "rows", &gama()?),
            analyse_gama,
        )
        .against(1.0, &["papers.py sklearn+xpysom"]),
        Workload::new("paper/vipers", siudek, save_vipers, two_models)
            .against(1.0, &["papers.py sklearn-mixtures", "fisherem.R FisherEM"]),
        Workload::new("paper/grid", grid, save_vipers, |folder| sweep(folder, &Variant::all(), 10)),
    ]
}

fn analyse_gama(folder: &Path) -> Result<Timing> {
    let data = load(folder, "rows")?;
    let work = || {
        let rows = rows(&data)?;
        let classes =
            |k| Ok(Partition::of_kmeans(&KMeans::new(k).fit(&rows, &Silent)?.model, rows)?);
        let partitions = (2..=6).map(classes).collect::<Result<Vec<_>>>()?;
        let scores = silhouettes(rows, &Vec::from_iter(&partitions), rows.len(), 0, &Silent)?;
        let map = Som::new(Grid::rectangular(100, 100)?).fit(&rows.slice(0..5870), &Silent)?.model;
        Ok((scores, map.predict(rows)?))
    };
    Timing::of(1, work, |(scores, cells)| {
        let sum: f64 = scores.iter().flatten().map(|score| score.mean).sum();
        let held = &cells[5870..];
        let error = held.iter().map(|cell| cell.distance).sum::<f64>() / held.len() as f64;
        Ok(format!("silhouettes sum to {sum:.3}, held-out QE {error:.3}"))
    })
}

fn sweep(folder: &Path, variants: &[Variant], starts: usize) -> Result<Timing> {
    let (data, counts) = (load(folder, "rows")?, Vec::from_iter(2..=13));
    let settings = FisherEm { starts, ..FisherEm::new(2, Variant::DBK) };
    let work = || Ok(FemSweep::run(&settings, &counts, variants, &rows(&data)?, &Silent)?);
    Timing::of(1, work, |FemSweep { trials, .. }| {
        let records = trials.iter().flat_map(|trial| &trial.fit).map(|fit| &fit.record);
        let sound = records.clone().filter(|fit| fit.converged && !fit.sizes.contains(&0)).count();
        let cycles: usize = records.map(|fit| fit.iterations).sum();
        Ok(format!(
            "{sound} of {} fits converged with no empty class; {cycles} cycles",
            trials.len()
        ))
    })
}
