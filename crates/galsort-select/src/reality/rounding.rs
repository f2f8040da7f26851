//! Structure that comes only from the last printed digit of a table.

use galsort_fem::FemParameters;
use galsort_math::{Dataset, Rows, Stream, symmetric_eigen};
use rand::RngExt;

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
        // A flag or a grade has too few values to show many steps, but then all else is ties.
        let all_else_ties = i >= 20 && gaps[i - 1] <= 1e-5 * gaps[i] && i + whole == gaps.len();
        (whole >= 8 || all_else_ties) && whole as f64 >= 0.95 * ratios.count() as f64
    };
    let mut jumps = (1..gaps.len()).rev().filter(|&i| gaps[i] > 10.0 * gaps[i - 1]);
    jumps.find(is_step).map_or(0.0, |i| gaps[i])
}

/// Copies some rows with each value moved at random within its step, which undoes the lattice.
pub(super) fn dithered(
    rows: Rows<'_>,
    positions: &[usize],
    steps: &[f64],
    stream: &mut Stream,
) -> Result<Dataset, Error> {
    let (mut values, weights, _) = rows.select(positions).into_parts();
    for (value, step) in
        values.iter_mut().zip(steps.iter().cycle()).filter(|(_, step)| **step > 0.0)
    {
        *value += step * (stream.random::<f64>() - 0.5);
    }
    Ok(Dataset::new(values, steps.len(), weights, None)?)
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
