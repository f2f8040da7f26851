//! Finding the values that stand for "not measured". The rule is set out in `docs/formats.md`.

use std::borrow::Cow;

use crate::Notice;
use crate::nulls::blank_out;

const CANDIDATES: [f64; 34] = [
    99.0,
    99.9,
    99.99,
    99.999,
    999.0,
    999.9,
    999.99,
    9999.0,
    9999.9,
    9999.99,
    99999.0,
    999999.0,
    1e20,
    1e30, //
    -99.0,
    -99.9,
    -99.99,
    -99.999,
    -999.0,
    -999.9,
    -999.99,
    -9999.0,
    -9999.9,
    -9999.99,
    -99999.0,
    -999999.0,
    -1e20,
    -1e30, //
    -9.0,
    -9.9,
    -9.99,
    -9.999,
    -32768.0,
    -2147483648.0,
];

/// What one pass over a column counts.
#[derive(Debug, Clone)]
pub(crate) struct Tally {
    rows: u64,
    /// Nulls and NaNs in the file.
    absent: u64,
    /// Each value that the policy lists, with its count.
    declared: Vec<(f64, u64)>,
    candidates: [u64; CANDIDATES.len()],
    zeros: u64,
    /// Whether some value is not a whole number.
    continuous: bool,
    /// The extremes of the finite values that are not candidates.
    min: f64,
    max: f64,
}

/// The count of NaNs and of zeros, and the extremes of the rest, in a form that vectorises.
fn overview(values: &[f64]) -> (u64, u64, f64, f64) {
    const LANES: usize = 8;
    let (mut min, mut max) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let mut widen = |group: &[f64]| {
        for (lane, &value) in group.iter().enumerate() {
            min[lane] = if value < min[lane] { value } else { min[lane] };
            max[lane] = if value > max[lane] { value } else { max[lane] };
        }
    };
    let (groups, rest) = values.as_chunks::<LANES>();
    groups.iter().for_each(|group| widen(group));
    widen(rest);
    let absent = values.iter().map(|value| u64::from(value.is_nan())).sum();
    let zeros = values.iter().map(|&value| u64::from(value == 0.0)).sum();
    (
        absent,
        zeros,
        min.into_iter().fold(f64::INFINITY, f64::min),
        max.into_iter().fold(f64::NEG_INFINITY, f64::max),
    )
}

impl Tally {
    /// Counts part of a column. Values in `declared` are missing, and take no part in detection.
    pub(crate) fn of(values: &[f64], declared: &[f64]) -> Self {
        let mut values = Cow::Borrowed(values);
        let mut tally = Self {
            rows: values.len() as u64,
            absent: 0,
            declared: declared
                .iter()
                .map(|&null| (null, blank_out(values.to_mut(), null)))
                .collect(),
            candidates: [0; CANDIDATES.len()],
            zeros: 0,
            continuous: values.iter().any(|value| value.fract().abs() > 0.0),
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        };
        values.chunks(2048).for_each(|block| tally.count(block));
        tally.absent -= tally.declared.iter().map(|null| null.1).sum::<u64>();
        tally
    }

    fn count(&mut self, block: &[f64]) {
        let (absent, zeros, mut min, mut max) = overview(block);
        self.absent += absent;
        self.zeros += zeros;
        // Only the few candidates within the block's range need looking for.
        let mut others = Cow::Borrowed(block);
        for (&candidate, count) in CANDIDATES.iter().zip(&mut self.candidates) {
            let single = candidate as f32;
            if (min as f32..=max as f32).contains(&single)
                && block.iter().fold(false, |found, &value| found | (value as f32 == single))
            {
                *count += blank_out(others.to_mut(), candidate);
            }
        }
        if min == f64::NEG_INFINITY || max == f64::INFINITY {
            others.to_mut().retain(|value| value.is_finite());
        }
        if let Cow::Owned(others) = others {
            (_, _, min, max) = overview(&others);
        }
        (self.min, self.max) = (self.min.min(min), self.max.max(max));
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.absent += other.absent;
        self.declared.iter_mut().zip(&other.declared).for_each(|(ours, theirs)| ours.1 += theirs.1);
        self.candidates.iter_mut().zip(other.candidates).for_each(|(ours, theirs)| *ours += theirs);
        self.zeros += other.zeros;
        self.continuous |= other.continuous;
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
    }

    /// Applies the rule to the whole column's counts.
    pub(crate) fn judge(&self, column: &str, detect: bool) -> Verdict {
        let frequent = |count: u64| detect && count >= 10 && 100 * count > self.rows;
        let mut verdict = Verdict {
            sentinels: Vec::new(),
            missing: self.absent,
            min: self.min,
            max: self.max,
            notices: Vec::new(),
        };
        for &(value, rows) in self.declared.iter().filter(|null| null.1 > 0) {
            verdict.missing += rows;
            verdict.notices.push(Notice::DeclaredNull { column: column.to_owned(), value, rows });
        }
        for (value, rows) in
            CANDIDATES.into_iter().zip(self.candidates).filter(|candidate| candidate.1 > 0)
        {
            // With no other values the extremes are still infinite, and both tests pass.
            if detect && if value > 0.0 { self.max < value / 2.0 } else { self.min > value / 2.0 } {
                verdict.sentinels.push(value);
                verdict.missing += rows;
                verdict.notices.push(Notice::Sentinel { column: column.to_owned(), value, rows });
                continue;
            }
            (verdict.min, verdict.max) = (verdict.min.min(value), verdict.max.max(value));
            if frequent(rows) {
                verdict.notices.push(Notice::KeptCandidate {
                    column: column.to_owned(),
                    value,
                    rows,
                });
            }
        }
        if self.continuous && frequent(self.zeros) {
            verdict.notices.push(Notice::ZeroSpike { column: column.to_owned(), rows: self.zeros });
        }
        verdict
    }
}

/// What a column's counts mean.
pub(crate) struct Verdict {
    pub sentinels: Vec<f64>,
    /// Rows that are missing for any reason.
    pub missing: u64,
    /// The extremes of the finite values that are left.
    pub min: f64,
    pub max: f64,
    pub notices: Vec<Notice>,
}
