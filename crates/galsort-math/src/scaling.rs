use serde::{Deserialize, Serialize};

use crate::{Error, NMAD_FACTOR, RowSource, Rows, Spread, weighted_median};

/// How features are put on a common footing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Subtract the mean, and divide by the standard deviation.
    #[default]
    Zscore,
    /// Subtract the median, and divide by the NMAD (the standard deviation where that is 0).
    Robust,
    /// Leave the values as they are.
    None,
}

/// A fitted scaling: `(value - offset) / unit` for each feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scaling {
    /// What is subtracted.
    pub offset: Vec<f64>,
    /// What is divided by: 1 for a constant feature.
    pub unit: Vec<f64>,
}

impl Scaling {
    /// The scaling that changes nothing.
    pub fn identity(features: usize) -> Self {
        Self { offset: vec![0.0; features], unit: vec![1.0; features] }
    }

    /// Whether it changes nothing.
    pub fn is_identity(&self) -> bool {
        *self == Self::identity(self.unit.len())
    }

    /// Fits the scaling to the measured entries, with the rows' weights.
    pub fn fit(scale: Scale, source: &impl RowSource) -> Result<Self, Error> {
        let features = source.sample().features();
        if scale == Scale::None {
            return Ok(Self::identity(features));
        }
        let spread = Spread::of(source)?;
        let unit =
            spread.variance().iter().map(|&v| if v > 0.0 { v.sqrt() } else { 1.0 }).collect();
        let mut scaling = Self { offset: spread.mean().to_vec(), unit };
        if scale == Scale::Robust {
            (0..features).for_each(|feature| scaling.make_robust(source.sample(), feature));
        }
        Ok(scaling)
    }

    fn make_robust(&mut self, rows: Rows<'_>, feature: usize) {
        let measured = rows.iter().filter(|row| row.has(feature));
        let mut pairs = measured.map(|row| (row.values[feature], row.weight)).collect();
        let middle = weighted_median(&mut pairs);
        pairs.iter_mut().for_each(|pair| pair.0 = (pair.0 - middle).abs());
        let nmad = NMAD_FACTOR * weighted_median(&mut pairs);
        if middle.is_finite() {
            self.offset[feature] = middle;
        }
        if nmad > 0.0 {
            self.unit[feature] = nmad;
        }
    }

    /// Scales whole rows of values in place.
    pub fn apply(&self, values: &mut [f64]) {
        for row in values.chunks_exact_mut(self.unit.len().max(1)) {
            for ((value, offset), unit) in row.iter_mut().zip(&self.offset).zip(&self.unit) {
                *value = (*value - offset) / unit;
            }
        }
    }

    /// Scales whole rows of inverse variances in place, so that chi-square stays as it is.
    pub fn apply_to_precision(&self, precision: &mut [f64]) {
        for row in precision.chunks_exact_mut(self.unit.len().max(1)) {
            row.iter_mut().zip(&self.unit).for_each(|(precision, unit)| *precision *= unit * unit);
        }
    }

    /// Takes one scaled row back to the original units.
    pub fn invert(&self, scaled: &[f64]) -> Vec<f64> {
        let terms = scaled.iter().zip(&self.offset).zip(&self.unit);
        terms.map(|((value, offset), unit)| value * unit + offset).collect()
    }
}
