//! The rows that the workloads run on, and the plain files in which runners get them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use galsort::io::{Catalogue, Query};
use galsort::math::{Matrix, Rows, Scale, Scaling, Spread, product, shuffled, stream};
use rand::RngExt;

/// The five features of Turner et al. 2019, shuffled.
pub(super) fn gama() -> Result<Matrix> {
    let all = read(
        "catalogues/gama_turner2019/gal.txt",
        (2..=6).map(|column| format!("col{column}")),
        "1",
    )?;
    Ok(all.select_rows(&shuffled(all.rows(), &mut stream(0, 0))))
}

/// The eleven colours and the redshift of Siudek et al. 2018.
pub(super) fn vipers() -> Result<Matrix> {
    let colours = "FUV NUV u g r z B V J H Ks".split(' ').map(|band| format!("M_{band} - M_i"));
    read(
        "catalogues/vipers_w4/restframe_kcorrect.csv",
        colours.chain(["zspec".to_owned()]),
        "zspec > 0.4 || zflg > 10",
    )
}

pub(super) fn read(
    file: &str,
    features: impl Iterator<Item = String>,
    filter: &str,
) -> Result<Matrix> {
    let values = features.map(|feature| feature.parse()).collect::<Result<_, _>>()?;
    let catalogue = Catalogue::open(&[crate::places::data().join(file)])
        .context("GALSORT_DATA must hold the survey data")?;
    let table = catalogue
        .select(&Query { values, filter: Some(filter.parse()?), ..Query::default() })?
        .collect()?;
    let kept: Vec<usize> = (0..table.rows()).filter(|&i| table.passes[i] == Some(true)).collect();
    Ok(Matrix::from_fn(kept.len(), table.values.len(), |i, j| table.values[j][kept[i]]))
}

pub(super) fn rows(matrix: &Matrix) -> Result<Rows<'_>> {
    Ok(Rows::new(matrix.values(), matrix.columns())?)
}

pub(super) fn zscored(mut matrix: Matrix) -> Result<Matrix> {
    Scaling::fit(Scale::Zscore, &rows(&matrix)?)?.apply(matrix.values_mut());
    Ok(matrix)
}

/// `count` rows drawn from real ones, each feature with noise of 5% of its spread.
pub(super) fn resampled(real: &Matrix, count: usize, seed: u64) -> Result<Matrix> {
    let (variance, mut stream, mut drawn) =
        (Spread::of(&rows(real)?)?.variance(), stream(seed, 1), 0);
    Ok(Matrix::from_fn(count, real.columns(), |_, j| {
        if j == 0 {
            drawn = stream.random_range(0..real.rows());
        }
        real[(drawn, j)]
            + 0.05 * variance[j].sqrt() * stream.sample::<f64, _>(rand_distr::StandardNormal)
    }))
}

/// Simulated rows of any width, shaped like a survey's: resampled VIPERS galaxies, seen through
/// random mixtures of their twelve features, each with noise of 5% of its spread.
pub(super) fn survey_like(count: usize, features: usize) -> Result<Matrix> {
    let real = zscored(vipers()?)?;
    let mixed = product(real.view(), noise(real.columns(), features).view());
    resampled(&zscored(mixed)?, count, 0)
}

/// Independent unit Gaussians.
pub(super) fn noise(count: usize, features: usize) -> Matrix {
    let mut stream = stream(0, 2);
    Matrix::from_fn(count, features, |_, _| stream.sample(rand_distr::StandardNormal))
}

/// Writes a matrix as native doubles: its number of columns, then its rows.
pub(super) fn save(folder: &Path, name: &str, matrix: &Matrix) -> Result<()> {
    let numbers = [&[matrix.columns() as f64], matrix.values()].concat();
    Ok(fs::write(folder.join(name), bytemuck::cast_slice(&numbers))?)
}

pub(super) fn load(folder: &Path, name: &str) -> Result<Matrix> {
    let (mut file, mut columns) = (File::open(folder.join(name))?, 0.0f64);
    let mut values = vec![0.0; file.metadata()?.len() as usize / size_of::<f64>() - 1];
    file.read_exact(bytemuck::bytes_of_mut(&mut columns))?;
    file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(Matrix::new(values.len() / columns as usize, columns as usize, values)?)
}
