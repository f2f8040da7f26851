//! Which rows can be used, and why the others cannot.

use galsort_io::Batch;
use galsort_math::LARGEST_VALUE;
use rayon::prelude::*;

use super::Features;
use crate::store::Slab;

/// Fewer values than this are not worth handing to another thread.
const TASK_VALUES: usize = 1 << 15;

/// Whether a row is used, or why not. [`Features::statuses`] has the words for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Status(pub(crate) u16);

impl Status {
    /// The row is used.
    pub(crate) const OK: Self = Self(0);
    const FILTERED: Self = Self(1);
    const UNDECIDED: Self = Self(2);
    const BAD_WEIGHT: Self = Self(3);
    const NOTHING_MEASURED: Self = Self(4);
    pub(crate) const OK_WORD: &str = "ok";
    /// The words for the statuses above. Those that concern one feature follow, three for each.
    pub(crate) const GENERAL_WORDS: [&str; 5] = [
        Self::OK_WORD,
        "fails the condition",
        "a value in the condition is missing",
        "the weight is missing or negative",
        "every feature is missing",
    ];

    pub(crate) fn of_condition(passes: Option<bool>) -> Self {
        match passes {
            Some(true) => Self::OK,
            Some(false) => Self::FILTERED,
            None => Self::UNDECIDED,
        }
    }

    fn of_feature(feature: usize, value: f64) -> Self {
        let kind = if value.is_nan() {
            0
        } else if value.abs() > LARGEST_VALUE {
            1
        } else {
            2
        };
        Self((Self::GENERAL_WORDS.len() + 3 * feature + kind) as u16)
    }
}

impl Features {
    /// The words for each [`Status`], by its number.
    pub(crate) fn statuses(&self) -> Vec<String> {
        let of_features = self.values.iter().flat_map(|feature| {
            [
                format!("missing {feature}"),
                format!("infinite {feature}"),
                format!("no usable error for {feature}"),
            ]
        });
        Status::GENERAL_WORDS.into_iter().map(str::to_owned).chain(of_features).collect()
    }
}

/// A batch of the features' query, sorted into rows that can be used and rows that cannot.
pub(crate) struct Screen {
    /// One per row of the batch.
    pub(crate) statuses: Vec<Status>,
    /// The usable rows, not yet scaled.
    pub(crate) usable: Slab,
}

impl Screen {
    pub(crate) fn new(features: &Features, batch: &Batch) -> Self {
        let p = features.values.len();
        let mut statuses: Vec<Status> =
            batch.passes.iter().copied().map(Status::of_condition).collect();
        let weights = features.weight.as_ref().map(|_| &batch.values[p]);
        let precision_at = |j: usize, i: usize| {
            let precision = batch.errors.get(j).map_or(1.0, |errors| errors[i].powi(-2));
            let usable = batch.values[j][i].abs() <= LARGEST_VALUE && precision <= LARGEST_VALUE;
            if usable { precision } else { 0.0 }
        };
        if features.gaps {
            refuse(&mut statuses, |i| {
                (0..p).all(|j| precision_at(j, i) == 0.0).then_some(Status::NOTHING_MEASURED)
            });
        } else {
            let finite = |values: &Vec<f64>| {
                values.iter().fold(true, |all, value| all & (value.abs() <= LARGEST_VALUE))
            };
            let columns =
                batch.values[..p].par_iter().with_min_len(TASK_VALUES / batch.rows().max(1));
            let all_finite: Vec<bool> = columns.map(finite).collect();
            for (j, (values, all_finite)) in batch.values.iter().zip(all_finite).enumerate() {
                if !all_finite || !batch.errors.is_empty() {
                    refuse(&mut statuses, |i| {
                        (precision_at(j, i) == 0.0).then(|| Status::of_feature(j, values[i]))
                    });
                }
            }
        }
        if let Some(weights) = weights {
            refuse(&mut statuses, |i| {
                (!(0.0..=LARGEST_VALUE).contains(&weights[i])).then_some(Status::BAD_WEIGHT)
            });
        }

        let rows: Vec<usize> = (0..statuses.len()).filter(|&i| statuses[i] == Status::OK).collect();
        let mut usable = Slab::new(features);
        usable.values = interleave(&rows, p, |j| {
            let column = &batch.values[j][..];
            move |i| column[i]
        });
        usable.weights = weights.map(|weights| rows.iter().map(|&i| weights[i]).collect());
        if let Some(precision) = &mut usable.precision {
            *precision = interleave(&rows, p, |j| move |i| precision_at(j, i));
            usable
                .values
                .iter_mut()
                .zip(precision)
                .filter(|entry| *entry.1 == 0.0)
                .for_each(|entry| *entry.0 = 0.0);
        }
        Self { statuses, usable }
    }
}

/// Gives each row that is still usable the reason, if any, for which it is not.
fn refuse(statuses: &mut [Status], reason: impl Fn(usize) -> Option<Status>) {
    for (i, status) in statuses.iter_mut().enumerate().filter(|(_, status)| **status == Status::OK)
    {
        *status = reason(i).unwrap_or(Status::OK);
    }
}

/// `column(feature)(row)`, row after row.
fn interleave<C: Fn(usize) -> f64>(
    rows: &[usize],
    features: usize,
    column: impl Fn(usize) -> C + Sync,
) -> Vec<f64> {
    // A run of rows at a time, so that what is written stays in cache.
    let run = (4096 / features).clamp(64, 256);
    let mut table = vec![0.0; rows.len() * features];
    let runs = table.par_chunks_mut(run * features).zip(rows.par_chunks(run));
    runs.with_min_len(TASK_VALUES / (run * features)).for_each(|(table, rows)| {
        for j in 0..features {
            let column = column(j);
            table[j..]
                .iter_mut()
                .step_by(features)
                .zip(rows)
                .for_each(|(slot, &i)| *slot = column(i));
        }
    });
    table
}
