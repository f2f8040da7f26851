//! Reading the rows of a fit: screened, split, scaled and stored.

use galsort_io::arrow_array::builder::BooleanBufferBuilder;
use galsort_io::{Batch, Selection};
use galsort_math::{Monitor, Row, RowSource, Scaling, shuffled, stream};

use crate::features::Screen;
use crate::store::{Room, Slab, Store, StoreBuilder};
use crate::{Error, Features, Recipe, Result, RowCounts, Status};

/// Models number their random streams from 0, so the run's own count down from the top.
const HOLDOUT_STREAM: u64 = u64::MAX - 1;

/// The rows of a fit, in the scaled feature space.
pub(crate) struct Training {
    pub(crate) rows: Store,
    /// The rows that are kept out of the fit, if any.
    pub(crate) holdout: Option<Store>,
    /// For each usable row of the catalogue, whether it is in `holdout`; empty without one.
    pub(crate) held_out: Vec<bool>,
    pub(crate) scaling: Scaling,
    pub(crate) counts: RowCounts,
    /// For each row of the sample of `rows`, its number in the catalogue, from 0.
    pub(crate) numbers: Vec<u64>,
    /// For each row of the sample of `rows`, the value by which classes are ordered.
    pub(crate) order: Vec<f64>,
}

impl Training {
    pub(crate) fn read(
        recipe: &Recipe,
        selection: &Selection,
        room: Room<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (features, seed) = (&recipe.features, recipe.seed);
        let held_out = choose_holdout(recipe, selection, monitor)?;
        let share = |share: f64| Room { bytes: (room.bytes as f64 * share) as u64, ..room };
        let mut builders = [1.0 - recipe.holdout, recipe.holdout]
            .map(|s| StoreBuilder::new(Slab::new(features), share(s)));
        let (mut sides, mut weight, mut weighty) = (held_out.iter(), 0.0, 0u64);
        let mut is_usable = BooleanBufferBuilder::new(0);
        let counts = screen(features, selection, monitor, |Screen { statuses, usable }| {
            statuses.iter().for_each(|&status| is_usable.append(status == Status::OK));
            for row in usable.into_dataset()?.rows().iter() {
                let held = sides.next() == Some(&true);
                builders[usize::from(held)].push(row)?;
                if !held && row.weight > 0.0 {
                    (weight, weighty) = (weight + row.weight, weighty + 1);
                }
            }
            Ok(())
        })?;
        if weighty == 0 {
            return Err(Error::Settings(
                "no row is left to fit: each is held out, or has a weight of 0",
            ));
        }

        let [rows, holdout] = builders.map(|builder| builder.finish(seed));
        let (rows, holdout) = (rows?, Some(holdout?).filter(|_| !held_out.is_empty()));
        let numbers = sample_numbers(&rows, is_usable, &held_out);
        let scaling = Scaling::fit(features.scale, &rows)?;
        let mean_weight = if features.weight_counts { 1.0 } else { weight / weighty as f64 };
        let scale = |slab: &mut Slab| {
            slab.scale(&scaling, !features.errors.is_empty());
            slab.weights.iter_mut().flatten().for_each(|weight| *weight /= mean_weight);
        };
        let (rows, holdout) =
            (rows.change(scale)?, holdout.map(|rows| rows.change(scale)).transpose()?);
        let read = Self { rows, holdout, held_out, scaling, counts, numbers, order: Vec::new() };
        Ok(Self { order: read.order_values(features, selection, monitor)?, ..read })
    }

    /// The places in a batch of the rows of the sample.
    pub(crate) fn sampled_in(&self, batch: &Batch) -> impl Iterator<Item = usize> + Clone {
        let first = batch.first_row;
        let [start, end] = [first, first + batch.rows() as u64]
            .map(|row| self.numbers.partition_point(|&number| number < row));
        self.numbers[start..end].iter().map(move |number| (number - first) as usize)
    }

    /// The value by which classes are ordered, for each row of the sample.
    fn order_values(
        &self,
        features: &Features,
        selection: &Selection,
        monitor: &dyn Monitor,
    ) -> Result<Vec<f64>> {
        if features.order_by.is_none() {
            let first = |row: Row<'_>| if row.has(0) { row.values[0] } else { f64::NAN };
            return Ok(self.rows.sample().iter().map(first).collect());
        }
        let mut order = Vec::new();
        scan(selection, "reading columns", monitor, |batch| {
            order
                .extend(self.sampled_in(batch).map(|i| batch.values[features.order_position()][i]));
            Ok(())
        })?;
        Ok(order)
    }
}

/// Visits every batch, showing progress.
pub(super) fn scan(
    selection: &Selection,
    task: &str,
    monitor: &dyn Monitor,
    mut visit: impl FnMut(&Batch) -> Result<()>,
) -> Result<()> {
    monitor.begin(task, selection.rows());
    for batch in selection.scan() {
        monitor.check()?;
        let batch = batch?;
        visit(&batch)?;
        monitor.advance(batch.rows() as u64);
    }
    Ok(())
}

/// Screens every batch, and counts what becomes of its rows.
fn screen(
    features: &Features,
    selection: &Selection,
    monitor: &dyn Monitor,
    mut visit: impl FnMut(Screen) -> Result<()>,
) -> Result<RowCounts> {
    let (words, mut counts) = (features.statuses(), RowCounts::default());
    scan(selection, "reading rows", monitor, |batch| {
        let screen = Screen::new(features, batch);
        counts.count(&screen.statuses, &words);
        visit(screen)
    })?;
    counts.require_some()?;
    Ok(counts)
}

/// The fit takes the first rows of a seeded shuffle, and the rest are held out.
fn choose_holdout(
    recipe: &Recipe,
    selection: &Selection,
    monitor: &dyn Monitor,
) -> Result<Vec<bool>> {
    if recipe.holdout == 0.0 {
        return Ok(Vec::new());
    }
    let usable = screen(&recipe.features, selection, monitor, |_| Ok(()))?.used as usize;
    let held = ((usable as f64 * recipe.holdout).round() as usize).max(1);
    let mut held_out = vec![false; usable];
    shuffled(usable, &mut stream(recipe.seed, HOLDOUT_STREAM))[usable - held..]
        .iter()
        .for_each(|&i| held_out[i] = true);
    Ok(held_out)
}

/// The catalogue's number for each row of the sample, given which of its rows are usable.
fn sample_numbers(rows: &Store, mut usable: BooleanBufferBuilder, held_out: &[bool]) -> Vec<u64> {
    let (usable, mut sides) = (usable.finish(), held_out.iter());
    let fitted = usable.set_indices().filter(|_| sides.next() != Some(&true));
    let mut wanted = rows.sample_positions().into_iter().peekable();
    let sampled = fitted.enumerate().filter(|(at, _)| wanted.next_if_eq(at).is_some());
    sampled.map(|(_, number)| number as u64).collect()
}
