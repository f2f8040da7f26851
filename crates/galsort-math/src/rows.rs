use std::ops::Range;

use rayon::prelude::*;

use crate::{Error, Matrix};

/// The largest magnitude that [`Rows`] accepts: weighted sums of squares must not overflow.
pub const LARGEST_VALUE: f64 = 1e75;

/// A borrowed table of finite numbers, with optional weights per row and precisions per entry.
///
/// A precision is an inverse variance. It turns squared distance into chi-square, and a precision
/// of 0 marks an entry as missing: its value is then ignored.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f64],
    features: usize,
    weights: Option<&'a [f64]>,
    precision: Option<&'a [f64]>,
}

/// One of the [`Rows`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// One value per feature.
    pub values: &'a [f64],
    /// How many rows this one counts as.
    pub weight: f64,
    /// One inverse variance per feature, if the rows have them.
    pub precision: Option<&'a [f64]>,
}

impl Row<'_> {
    /// The precision of a feature; 1 if the rows have none.
    #[inline]
    pub fn precision_of(&self, feature: usize) -> f64 {
        self.precision.map_or(1.0, |precision| precision[feature])
    }

    /// Adds the row, `weight` times, to the running totals of a weighted mean. `weights` has an entry
    /// per feature if the row has precisions, and otherwise one.
    #[inline(always)]
    pub fn add_to(&self, weight: f64, sums: &mut [f64], weights: &mut [f64]) {
        let terms = sums.iter_mut().zip(self.values);
        if let Some(precision) = self.precision {
            for (((sum, value), total), precision) in terms.zip(weights).zip(precision) {
                *sum += weight * precision * value;
                *total += weight * precision;
            }
        } else {
            terms.for_each(|(sum, value)| *sum += weight * value);
            weights[0] += weight;
        }
    }

    /// Copies the row, taking `fallback`'s value where it has a gap. Centres start this way.
    pub fn copy_filled(&self, fallback: &[f64], copy: &mut [f64]) {
        for (j, slot) in copy.iter_mut().enumerate() {
            *slot = if self.has(j) { self.values[j] } else { fallback[j] };
        }
    }

    /// Whether a feature was measured.
    #[inline]
    pub fn has(&self, feature: usize) -> bool {
        self.precision_of(feature) > 0.0
    }
}

impl<'a> Rows<'a> {
    /// Views `values` as rows of `features` numbers, none larger than [`LARGEST_VALUE`].
    pub fn new(values: &'a [f64], features: usize) -> Result<Self, Error> {
        if features == 0 {
            return Err(Error::Empty("features"));
        }
        Error::check_shape("values", values.len().next_multiple_of(features), values.len())?;
        check_range("value", values, features, -LARGEST_VALUE)?;
        Ok(Self { values, features, weights: None, precision: None })
    }

    /// Views a matrix that has already passed [`Rows::new`].
    pub(crate) fn trusted(matrix: &'a Matrix) -> Self {
        Self { values: matrix.values(), features: matrix.columns(), weights: None, precision: None }
    }

    /// Gives each row a weight of 0 or more. A weight of 2 acts as the row written twice.
    pub fn with_weights(self, weights: &'a [f64]) -> Result<Self, Error> {
        Error::check_shape("weights", self.len(), weights.len())?;
        check_range("weight", weights, 1, 0.0)?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Gives each entry an inverse variance of 0 or more.
    pub fn with_precision(self, precision: &'a [f64]) -> Result<Self, Error> {
        Error::check_shape("precisions", self.values.len(), precision.len())?;
        check_range("precision", precision, self.features, 0.0)?;
        Ok(Self { precision: Some(precision), ..self })
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len() / self.features
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in a row.
    #[inline]
    pub fn features(&self) -> usize {
        self.features
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    /// The weights, if any.
    pub fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    /// The precisions, if any, laid out like the values.
    pub fn precision(&self) -> Option<&'a [f64]> {
        self.precision
    }

    /// The sum of the weights.
    pub fn total_weight(&self) -> f64 {
        self.weights.map_or(self.len() as f64, |weights| weights.iter().sum())
    }

    /// Row `i`. Panics if there is none, as a slice does.
    #[inline(always)]
    pub fn row(&self, i: usize) -> Row<'a> {
        let entries = i * self.features..(i + 1) * self.features;
        Row {
            values: &self.values[entries.clone()],
            weight: self.weights.map_or(1.0, |weights| weights[i]),
            precision: self.precision.map(|precision| &precision[entries]),
        }
    }

    /// Starts to bring a row into the cache. It pays a dozen rows ahead of work on scattered ones.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        const PER_LINE: usize = 8;
        // The processor fetches the rest of a long row by itself.
        let (start, last) =
            (row.wrapping_mul(self.features), (self.features - 1).min(2 * PER_LINE));
        for offset in [0, last / 2, last] {
            crate::simd::prefetch(self.values.as_ptr().wrapping_add(start).wrapping_add(offset));
        }
    }

    /// The rows in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Row<'a>> + Clone {
        (0..self.len()).map(move |i| self.row(i))
    }

    /// The rows in `range`, as far as they exist.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        let entries = start * self.features..end * self.features;
        Self {
            values: &self.values[entries.clone()],
            features: self.features,
            weights: self.weights.map(|weights| &weights[start..end]),
            precision: self.precision.map(|precision| &precision[entries]),
        }
    }

    /// Consecutive runs of `size` rows; the last may be shorter.
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Self> {
        let size = size.max(1);
        (0..self.len()).step_by(size).map(move |start| self.slice(start..start + size))
    }

    /// Copies the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Dataset {
        self.gather(rows.iter().copied(), &(0..self.features).collect::<Vec<_>>())
    }

    /// Copies the given features of every row.
    pub fn select_features(&self, features: &[usize]) -> Result<Dataset, Error> {
        match features.iter().max() {
            None => Err(Error::Empty("features")),
            Some(&last) if last >= self.features => {
                Err(Error::Shape { what: "features", expected: last + 1, found: self.features })
            }
            Some(_) => Ok(self.gather(0..self.len(), features)),
        }
    }

    fn gather(
        &self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        features: &[usize],
    ) -> Dataset {
        let entries = |table: &[f64]| {
            let mut copy = Vec::with_capacity(rows.len() * features.len());
            for i in rows.clone() {
                copy.extend(features.iter().map(|j| table[i * self.features + j]));
            }
            copy
        };
        Dataset {
            values: entries(self.values),
            features: features.len(),
            weights: self.weights.map(|weights| rows.clone().map(|i| weights[i]).collect()),
            precision: self.precision.map(entries),
        }
    }
}

/// The owned form of [`Rows`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    values: Vec<f64>,
    features: usize,
    weights: Option<Vec<f64>>,
    precision: Option<Vec<f64>>,
}

impl Dataset {
    /// Takes the parts of [`Rows`], on the same terms.
    pub fn new(
        values: Vec<f64>,
        features: usize,
        weights: Option<Vec<f64>>,
        precision: Option<Vec<f64>>,
    ) -> Result<Self, Error> {
        let rows = Rows::new(&values, features)?;
        weights.as_deref().map(|weights| rows.with_weights(weights)).transpose()?;
        precision.as_deref().map(|precision| rows.with_precision(precision)).transpose()?;
        Ok(Self { values, features, weights, precision })
    }

    /// Takes values in which NaN means missing.
    pub fn with_gaps(mut values: Vec<f64>, features: usize) -> Result<Self, Error> {
        let precision = values.iter().map(|value| f64::from(!value.is_nan())).collect();
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        Self::new(values, features, None, Some(precision))
    }

    /// A view of all rows.
    pub fn rows(&self) -> Rows<'_> {
        Rows {
            values: &self.values,
            features: self.features,
            weights: self.weights.as_deref(),
            precision: self.precision.as_deref(),
        }
    }

    /// The values, weights and precisions, for reuse without a copy.
    pub fn into_parts(self) -> (Vec<f64>, Option<Vec<f64>>, Option<Vec<f64>>) {
        (self.values, self.weights, self.precision)
    }
}

fn check_range(what: &'static str, numbers: &[f64], width: usize, least: f64) -> Result<(), Error> {
    let valid = |number: &f64| (*number >= least) & (*number <= LARGEST_VALUE);
    // Without an early exit the usual case, that all is well, vectorises.
    let all_valid = |numbers: &[f64]| numbers.iter().fold(true, |all, number| all & valid(number));
    const TASK: usize = 1 << 14;
    // From outside the pool, waking it takes as long as a good many tasks.
    let large = numbers.len() > if rayon::current_thread_index().is_some() { 2 } else { 32 } * TASK;
    let passes = if large { numbers.par_chunks(TASK).all(all_valid) } else { all_valid(numbers) };
    if passes {
        return Ok(());
    }
    let at = numbers.iter().take_while(|number| valid(number)).count();
    Err(Error::BadValue { what, row: at / width, value: numbers[at] })
}
