use std::fmt;

use galsort_fem::{FemFit, FemRecord, FisherEm, Variant};
use galsort_math::{Error as MathError, Monitor, RowSource, map_starts};
use serde::{Deserialize, Serialize};

use super::{ascending, best_by};
use crate::error::attempt;
use crate::reality::rests_on_rounding;
use crate::{Error, NullModel, rounding_steps};

/// Fisher-EM for every model and number of classes, and the null model.
#[derive(Clone, Debug, PartialEq)]
pub struct FemSweep {
    /// By rising number of classes, and then in the order of the models.
    pub trials: Vec<FemTrial>,
    /// One Gaussian.
    pub null_model: NullModel,
}

/// One fit of a [`FemSweep`].
#[derive(Clone, Debug, PartialEq)]
pub struct FemTrial {
    /// Its settings, with its model and number of classes.
    pub settings: FisherEm,
    /// The fit, or why there is none.
    pub fit: Result<FemFit, String>,
    /// What a reader of its criteria should know.
    pub marks: FemMarks,
}

/// What a fit's criteria do not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FemMarks {
    /// The dimensions of the subspace, d.
    pub dimension: usize,
    /// Whether d can grow no further. Until then, the criteria rise with K partly because d does.
    pub saturated: bool,
    /// Whether a class is, in some direction, hardly wider than the rounding of the values.
    pub on_rounding: bool,
}

/// What a mixture is chosen by. Larger is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// Akaike's, which charges least for parameters.
    Aic,
    /// Schwarz's.
    #[default]
    Bic,
    /// BIC less the entropy of the memberships, which favours classes that lie apart.
    Icl,
}

impl Criterion {
    /// Its value for a fit.
    pub fn of(self, record: &FemRecord) -> f64 {
        match self {
            Self::Aic => record.aic(),
            Self::Bic => record.bic(),
            Self::Icl => record.icl(),
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Aic => "AIC",
            Self::Bic => "BIC",
            Self::Icl => "ICL",
        })
    }
}

impl FemSweep {
    /// Fits each of `variants` with each of `counts` classes, and otherwise as `settings` say. Each
    /// fit equals the one that [`FisherEm::fit`] gives, and advances the monitor by `starts`.
    pub fn run(
        settings: &FisherEm,
        counts: &[usize],
        variants: &[Variant],
        source: &impl RowSource,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (counts, rows) = (ascending(counts)?, source.row_count());
        variants.first().ok_or(MathError::Empty("models"))?;
        let steps = rounding_steps(source.sample());
        let of_count = |index: usize| -> Result<Vec<FemTrial>, Error> {
            let settings = FisherEm { k: counts[index], ..settings.clone() };
            let partitions = attempt(settings.partitions(source, monitor))?;
            let unused = settings.starts - partitions.as_ref().map_or(0, Vec::len);
            monitor.advance((unused * variants.len()) as u64);
            let trial = |index: usize| {
                let settings = FisherEm { variant: variants[index], ..settings.clone() };
                let fit = match &partitions {
                    Ok(partitions) => attempt(settings.fit_from(source, partitions, monitor))?,
                    Err(reason) => Err(reason.clone()),
                };
                let marks = fit.as_ref().ok().map(|fit| FemMarks::of(fit, &settings, &steps));
                Ok(FemTrial { marks: marks.transpose()?.unwrap_or_default(), settings, fit })
            };
            map_starts(variants.len(), rows, trial).into_iter().collect()
        };
        let by_count = map_starts(counts.len(), rows, of_count).into_iter();
        let trials = by_count.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Self { trials, null_model: NullModel::fit(source, settings.floor)? })
    }

    /// The index of the best of the [soundest](FemRecord::soundness) trials, among those with `k`
    /// classes if that is given.
    pub fn best(&self, criterion: Criterion, k: Option<usize>) -> Result<usize, Error> {
        let eligible = self
            .trials
            .iter()
            .enumerate()
            .filter(|(_, trial)| k.is_none_or(|k| trial.settings.k == k));
        let rank = |(_, trial): &(usize, &FemTrial)| {
            trial.fit.as_ref().ok().map(|fit| (fit.record.soundness(), criterion.of(&fit.record)))
        };
        let (index, best) =
            best_by(eligible, rank).ok_or(Error::NotSwept(k.unwrap_or_default()))?;
        best.fitted().map(|_| index)
    }

    /// How far the best mixture's BIC lies above the null model's, by [`NullModel::margin_of`]. The
    /// null model is preferred unless this is positive.
    pub fn margin_over_null(&self) -> Result<f64, Error> {
        Ok(self.null_model.margin_of(self.trials[self.best(Criterion::Bic, None)?].fitted()?))
    }
}

impl FemTrial {
    /// The fit, or its failure as an error.
    pub fn fitted(&self) -> Result<&FemFit, Error> {
        self.fit.as_ref().map_err(|reason| Error::NoFit(reason.clone()))
    }
}

impl FemMarks {
    fn of(fit: &FemFit, settings: &FisherEm, steps: &[f64]) -> Result<Self, Error> {
        let mixture = fit.model.parameters();
        let dimension = mixture.axes.rows();
        Ok(Self {
            dimension,
            saturated: dimension + 1 == mixture.kept.len() || settings.dimension == Some(dimension),
            on_rounding: rests_on_rounding(mixture, steps)?,
        })
    }
}
