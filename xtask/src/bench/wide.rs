//! Each job on inputs that differ in one or two ways from a common one. None may be slower than a peer.

use std::path::Path;

use anyhow::Result;
use galsort::math::{Matrix, stream};
use galsort::som::{Grid, Lattice};
use rand::RngExt;

use super::inputs::{noise, save, survey_like};
use super::jobs::{self, Settings};
use super::workload::Workload;

/// The rows that judge a map, or train the one that rows are assigned to.
const OTHER_ROWS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Job {
    KMeans,
    Map,
    Assign,
    Mixture,
    Classify,
}

/// What rows carry besides their values.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Nothing,
    Weights,
    Errors,
    /// A fifth of the values after the first feature's are hidden.
    Gaps,
}

#[derive(Clone, Copy)]
struct Case {
    rows: usize,
    features: usize,
    structureless: bool,
    extra: Extra,
    grid: Grid,
    avx2: bool,
}

pub(super) fn workloads() -> Result<Vec<Workload>> {
    use Job::*;
    let (grid, extra) = (Grid::rectangular(32, 32)?, Extra::Nothing);
    let base = Case { rows: 100_000, features: 13, structureless: false, extra, grid, avx2: false };
    let (noise, all) =
        (Case { structureless: true, ..base }, [KMeans, Map, Assign, Mixture, Classify]);
    let shaped = |width, height, lattice, torus| {
        anyhow::Ok(Case { grid: Grid::new(width, height, lattice, torus)?, ..base })
    };
    let cases: &[(&str, Case, &[Job])] = &[
        ("base", base, &all),
        ("n100", Case { rows: 100, ..base }, &all),
        ("n1k", Case { rows: 1000, ..base }, &all),
        ("n1M", Case { rows: 1_000_000, ..base }, &all),
        ("n5M", Case { rows: 5_000_000, ..base }, &all),
        ("p2", Case { features: 2, ..base }, &all),
        ("p40", Case { features: 40, ..base }, &all),
        ("p200", Case { features: 200, ..base }, &all),
        ("noise", noise, &all[..4]),
        ("noise-p200", Case { features: 200, ..noise }, &all[..4]),
        ("avx2", Case { avx2: true, ..base }, &all),
        ("avx2-noise", Case { avx2: true, ..noise }, &[KMeans, Assign]),
        ("avx2-noise-p200", Case { avx2: true, features: 200, ..noise }, &[KMeans, Assign]),
        ("hexagonal", shaped(32, 32, Lattice::Hexagonal, false)?, &[Map]),
        ("torus", shaped(32, 32, Lattice::Rectangular, true)?, &[Map, Assign]),
        ("odd", shaped(53, 19, Lattice::Rectangular, false)?, &[Map, Assign]),
        ("weights", Case { extra: Extra::Weights, ..base }, &[KMeans, Map, Mixture]),
        ("errors", Case { extra: Extra::Errors, ..base }, &[KMeans, Map, Assign]),
        ("gaps", Case { extra: Extra::Gaps, ..base }, &[KMeans, Map, Assign, Classify]),
    ];
    let of_job = |job: Job| {
        let cases = cases.iter().filter(move |(_, _, jobs)| jobs.contains(&job));
        cases.map(move |(name, case, _)| case.workload(name, job))
    };
    Ok(all.into_iter().flat_map(of_job).collect())
}

impl Case {
    fn workload(self, case: &str, job: Job) -> Workload {
        let (name, what, crates): (_, _, fn(&Path) -> _) = match job {
            Job::KMeans => ("kmeans", "k-means, k = 12, 20 iterations", jobs::kmeans),
            Job::Map => ("map", "one batch epoch", jobs::train_map),
            Job::Assign => ("assign", "assign to a map", jobs::assign),
            Job::Mixture => ("mixture", "one Fisher-EM cycle, K = 12, DBk", jobs::cycles),
            Job::Classify => ("classify", "classify with that mixture", jobs::classify),
        };
        let title = format!("{what}, {} rows x {}", self.rows, self.features);
        let prepare = move |folder: &Path| self.prepare(job, folder);
        let workload = Workload::new(&format!("wide/{name}/{case}"), &title, prepare, crates);
        Workload { python: Some(name), avx2: self.avx2, ..workload }.against(1.0, self.peers(job))
    }

    /// The peers that can do the job, without those that would take minutes and lose anyway.
    fn peers(&self, job: Job) -> &'static [&'static str] {
        let (large, narrow) = (self.rows * self.features > 5_000_000, self.features <= 13);
        match (job, self.extra) {
            (Job::KMeans, Extra::Nothing | Extra::Weights) => {
                &["clusters.py sklearn-f32", "clusters.py faiss"]
            }
            (Job::Map, Extra::Nothing) if self.grid.is_torus() => {
                &["maps.py somoclu", "kohonen.R kohonen"]
            }
            (Job::Map, Extra::Nothing) if large => &["maps.py xpysom"],
            (Job::Map, Extra::Nothing) => &["maps.py xpysom", "kohonen.R kohonen"],
            (Job::Map, Extra::Gaps) => &["kohonen.R kohonen"],
            (Job::Assign, Extra::Nothing) if narrow && !large && !self.structureless => {
                &["search.py faiss", "search.py scipy"]
            }
            (Job::Assign, _) => &["search.py faiss"],
            (Job::Mixture, Extra::Nothing) => &["clusters.py sklearn-mixture"],
            (Job::Classify, Extra::Nothing) => &["clusters.py sklearn-predict"],
            _ => &[],
        }
    }

    fn prepare(&self, job: Job, folder: &Path) -> Result<()> {
        let (count, p) = (self.rows + OTHER_ROWS, self.features);
        let drawn = if self.structureless { noise(count, p) } else { survey_like(count, p)? };
        let mut values = drawn.into_values();
        let others = Matrix::new(OTHER_ROWS, p, values.split_off(self.rows * p))?;
        let data = Matrix::new(self.rows, p, values)?;
        let large = self.rows * p > 15_000_000;
        let steps = match job {
            Job::KMeans => 20,
            _ if large => 2,
            _ => 5,
        };
        match job {
            Job::KMeans => {}
            Job::Map => save(folder, "held", &others)?,
            Job::Assign => jobs::save_codebook(folder, self.grid, &others)?,
            Job::Mixture | Job::Classify => jobs::save_partition(folder, &data)?,
        }
        let mut stream = stream(0, 3);
        let mut random = |name: &str, columns, entry: fn(usize, f64) -> f64| {
            save(
                folder,
                name,
                &Matrix::from_fn(self.rows, columns, |_, j| entry(j, stream.random())),
            )
        };
        match self.extra {
            Extra::Nothing => {}
            Extra::Weights => random("weights", 1, |_, u| 0.5 + u)?,
            Extra::Errors => random("precision", p, |_, u| (0.05 + 0.25 * u).powi(-2))?,
            Extra::Gaps => random("precision", p, |j, u| f64::from(j == 0 || u > 0.2))?,
        }
        Settings { grid: self.grid, ..Settings::new(steps, 1)? }.save(folder, &data)
    }
}
