//! Kohonen's online rule: after each row, every cell moves toward it by rate x neighbourhood.

use galsort_math::{
    Error, Matrix, Monitor, OnlineCodebook, Rows, Spread, Stream, shuffled, stream,
};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Som;
use crate::neighbourhood::spread_from;

/// The codebook after one more epoch.
pub(crate) fn epoch(
    som: &Som,
    epoch: usize,
    codebook: &Matrix,
    rows: Rows<'_>,
    monitor: &dyn Monitor,
) -> Result<Matrix, Error> {
    let order = visits(rows, &mut stream(som.seed, 1 + epoch as u64));
    let typical = typical_precision(rows)?;
    let mut codebook = OnlineCodebook::new(codebook);
    let mut rates = vec![0.0; rows.features()];
    let mut winner = order.first().map_or(0, |&i| codebook.step(&rates, &rates, rows.row(i)));
    for (step, &i) in order.iter().enumerate() {
        monitor.check()?;
        let progress = (epoch as f64 + step as f64 / order.len() as f64) / som.epochs as f64;
        spread_from(
            &som.grid,
            winner,
            som.sigma_at(progress),
            som.rate_at(progress),
            codebook.pull_mut(),
        );
        let (row, next) = (rows.row(i), rows.row(order[(step + 1) % order.len()]));
        // A poorly measured feature pulls less, and a missing one not at all.
        for (j, (rate, typical)) in rates.iter_mut().zip(&typical).enumerate() {
            *rate = if row.has(j) { (row.precision_of(j) / typical).min(1.0) } else { 0.0 };
        }
        winner = codebook.step(row.values, &rates, next);
    }
    Ok(codebook.centres())
}

/// As many visits as rows, in random order. Systematic resampling gives each row its share by
/// weight, and so exactly one visit when the weights are equal.
fn visits(rows: Rows<'_>, stream: &mut Stream) -> Vec<usize> {
    let per_weight = rows.len() as f64 / rows.total_weight();
    let (mut order, mut owed) = (Vec::with_capacity(rows.len()), stream.random::<f64>());
    // In the table's own order, a regular pattern of weights would beat against the step.
    for i in shuffled(rows.len(), stream) {
        owed += rows.row(i).weight * per_weight;
        order.extend(std::iter::repeat_n(i, owed as usize));
        owed = owed.fract();
    }
    order.shuffle(stream);
    order
}

/// The mean precision of each feature, where it is measured.
fn typical_precision(rows: Rows<'_>) -> Result<Vec<f64>, Error> {
    let Some(precision) = rows.precision() else { return Ok(vec![1.0; rows.features()]) };
    let measured = Rows::new(precision, rows.features())?.with_precision(precision)?;
    Ok(Spread::of(&measured)?.mean().to_vec())
}
