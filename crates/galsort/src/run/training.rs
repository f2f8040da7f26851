//! Reading the rows of a fit: screened, split, scaled and stored.

use arrow_cast::display::array_value_to_string;
use galsort_io::{Batch, Selection};
use galsort_math::{Monitor, RowSource, Scaling, shuffled, stream};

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
        let counts = screen(features, selection, monitor, |Screen { usable, .. }, _| {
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
        let order = order_values(features, selection, &rows, &held_out, monitor)?;
        let scaling = Scaling::fit(features.scale, &rows)?;
        let mean_weight = if features.weight_counts { 1.0 } else { weight / weighty as f64 };
        let scale = |slab: &mut Slab| {
            slab.scale(&scaling, !features.errors.is_empty());
            slab.weights.iter_mut().flatten().for_each(|weight| *weight /= mean_weight);
        };
        let (rows, holdout) =
            (rows.change(scale)?, holdout.map(|rows| rows.change(scale)).transpose()?);
        Ok(Self { rows, holdout, held_out, scaling, counts, order })
    }

    /// For each row of the sample, its number in the catalogue, from 0.
    pub(crate) fn sample_numbers(
        &self,
        features: &Features,
        selection: &Selection,
        monitor: &dyn Monitor,
    ) -> Result<Vec<u64>> {
        let number = |batch: &Batch, i: usize| batch.first_row + i as u64;
        of_sample(features, selection, &self.rows, &self.held_out, monitor, number)
    }

    /// For each row of the sample, what the labels call it: its id, or its number from 1.
    pub(crate) fn sample_ids(
        &self,
        recipe: &Recipe,
        selection: &Selection,
        monitor: &dyn Monitor,
    ) -> Result<Vec<String>> {
        let id = |batch: &Batch, i: usize| match recipe.input.id {
            Some(_) => array_value_to_string(batch.carried.column(0), i)
                .unwrap_or_else(|error| error.to_string()),
            None => (batch.first_row + i as u64 + 1).to_string(),
        };
        of_sample(&recipe.features, selection, &self.rows, &self.held_out, monitor, id)
    }
}

/// Screens every batch, and hands it on with its values.
fn screen(
    features: &Features,
    selection: &Selection,
    monitor: &dyn Monitor,
    mut visit: impl FnMut(Screen, &Batch) -> Result<()>,
) -> Result<RowCounts> {
    monitor.begin("reading rows", selection.rows());
    let (words, mut counts) = (features.statuses(), RowCounts::default());
    for batch in selection.scan() {
        monitor.check()?;
        let batch = batch?;
        let screen = Screen::new(features, &batch);
        counts.count(&screen.statuses, &words);
        visit(screen, &batch)?;
        monitor.advance(batch.rows() as u64);
    }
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
    let usable = screen(&recipe.features, selection, monitor, |_, _| Ok(()))?.used as usize;
    let held = ((usable as f64 * recipe.holdout).round() as usize).max(1);
    let mut held_out = vec![false; usable];
    shuffled(usable, &mut stream(recipe.seed, HOLDOUT_STREAM))[usable - held..]
        .iter()
        .for_each(|&i| held_out[i] = true);
    Ok(held_out)
}

/// The value by which classes are ordered, for each row of the sample.
fn order_values(
    features: &Features,
    selection: &Selection,
    rows: &Store,
    held_out: &[bool],
    monitor: &dyn Monitor,
) -> Result<Vec<f64>> {
    if features.order_by.is_none() {
        return Ok(rows
            .sample()
            .iter()
            .map(|row| if row.has(0) { row.values[0] } else { f64::NAN })
            .collect());
    }
    let value = |batch: &Batch, i: usize| batch.values[features.order_position()][i];
    of_sample(features, selection, rows, held_out, monitor, value)
}

/// Reads the catalogue again, for what `pick` takes from each row of the sample.
fn of_sample<T>(
    features: &Features,
    selection: &Selection,
    rows: &Store,
    held_out: &[bool],
    monitor: &dyn Monitor,
    pick: impl Fn(&Batch, usize) -> T,
) -> Result<Vec<T>> {
    let (mut wanted, mut sides) = (rows.sample_positions().into_iter().peekable(), held_out.iter());
    let (mut positions, mut picked) = (0.., Vec::new());
    screen(features, selection, monitor, |Screen { statuses, .. }, batch| {
        let usable = (0..statuses.len()).filter(|&i| statuses[i] == Status::OK);
        let fitted = usable.filter(|_| sides.next() != Some(&true)).zip(&mut positions);
        picked.extend(
            fitted.filter(|(_, at)| wanted.next_if_eq(at).is_some()).map(|(i, _)| pick(batch, i)),
        );
        Ok(())
    })?;
    Ok(picked)
}
