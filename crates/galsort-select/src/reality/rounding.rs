//! Whether a mixture has fitted the last printed digit of a table.

use galsort_fem::FemParameters;
use galsort_math::{Rows, symmetric_eigen};

use crate::Error;
use crate::sample::{Sample, is_placed};

/// For each feature, the spacing of the lattice that its values lie on, or 0 if none is seen.
pub fn rounding_steps(rows: Rows<'_>) -> Vec<f64> {
    let sample = Sample::draw(rows, 20_000, 0, is_placed).positions;
    let step = |j: usize| lattice_step(sample.iter().map(|&i| rows.row(i).values[j]).collect());
    (0..rows.features()).map(step).collect()
}

/// On a lattice, neighbouring values differ by whole steps, or by floating-point noise that is far
/// smaller. So the step is a difference with nothing just under it, and only multiples just over it.
fn lattice_step(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let mut gaps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.push(0.0);
    gaps.sort_unstable_by(f64::total_cmp);
    let is_step = |&i: &usize| {
        let ratios = gaps[i..].iter().map(|gap| gap / gaps[i]).take_while(|&ratio| ratio < 10.5);
        let whole = ratios.clone().filter(|ratio| (ratio - ratio.round()).abs() < 0.05).count();
        whole >= 8 && whole as f64 >= 0.95 * ratios.count() as f64
    };
    let mut jumps = (1..gaps.len()).rev().filter(|&i| gaps[i] > 10.0 * gaps[i - 1]);
    jumps.find(is_step).map_or(0.0, |i| gaps[i])
}

/// Whether a class, along one of its axes, is less than twice as wide as rounding alone would make
/// it. A step s adds a variance of s^2 / 12.
pub(crate) fn rests_on_rounding(mixture: &FemParameters, steps: &[f64]) -> Result<bool, Error> {
    for class in 0..mixture.classes() {
        let eigen = symmetric_eigen(&mixture.covariance(class))?;
        for (axis, &variance) in eigen.vectors.iter().zip(&eigen.values) {
            let terms =
                axis.iter().zip(&mixture.kept).map(|(along, &j)| (along * steps[j]).powi(2));
            if variance < 4.0 * terms.sum::<f64>() / 12.0 {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
