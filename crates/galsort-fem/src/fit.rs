use galsort_kmeans::{KMeans, KMeansModel, KMeansStart, MOST_CLASSES};
use galsort_math::{
    Error as MathError, FisherStep, Moments, Monitor, OnlyCancel, RowSource, independent_features,
    map_starts,
};
use serde::{Deserialize, Serialize};

use crate::climb::Climb;
use crate::maximise::Problem;
use crate::passes::partition_sums;
use crate::{Error, FemModel, FemRecord, Guard, Variant};

/// The settings of a Fisher-EM fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FisherEm {
    /// The number of classes. One class has no subspace, and so is an isotropic Gaussian.
    pub k: usize,
    /// The constraints on the covariances.
    pub variant: Variant,
    /// The most starts. Each is a different k-means solution, so there may be fewer.
    pub starts: usize,
    /// How the subspace is found.
    pub step: FisherStep,
    /// The most dimensions of the subspace. It never has more than min(k - 1, p - 1).
    pub dimension: Option<usize>,
    /// When the likelihood is kept from falling.
    pub guard: Guard,
    /// The most F, M, E cycles of one start.
    pub max_iterations: usize,
    /// A start ends when L has changed by less than this per row, twice running.
    pub tolerance: f64,
    /// The least standard deviation of a class in any direction, such as the photometric error. A
    /// far smaller floor, relative to the data's spread, always applies.
    pub floor: f64,
    /// The seed of the starts.
    pub seed: u64,
}

/// A fitted model, and how the fit went.
#[derive(Clone, Debug, PartialEq)]
pub struct FemFit {
    /// The best solution.
    pub model: FemModel,
    /// Its figures, over all rows.
    pub record: FemRecord,
    /// How each start ended, on the source's sample.
    pub starts: Vec<FemStart>,
}

/// How one start ended.
#[derive(Clone, Debug, PartialEq)]
pub enum FemStart {
    /// With a model.
    Fitted(FemRecord),
    /// Without one, for this reason.
    Collapsed(String),
}

impl FemFit {
    /// The same fit, with class `order[i]` as class `i`. The starts keep their own numbers.
    pub fn reordered(mut self, order: &[usize]) -> Result<Self, Error> {
        self.record.sizes = order.iter().map(|&class| self.record.sizes[class]).collect();
        Ok(Self { model: FemModel::new(self.model.parameters().reordered(order))?, ..self })
    }
}

impl FisherEm {
    /// Ten starts, guarded when they need it.
    pub fn new(k: usize, variant: Variant) -> Self {
        Self {
            k,
            variant,
            starts: 10,
            step: FisherStep::Orthogonal,
            dimension: None,
            guard: Guard::Auto,
            max_iterations: 3000,
            tolerance: 1e-6,
            floor: 0.0,
            seed: 0,
        }
    }

    /// Fits from [`partitions`](Self::partitions). The monitor advances by `starts` in all.
    pub fn fit(&self, source: &impl RowSource, monitor: &dyn Monitor) -> Result<FemFit, Error> {
        let partitions = self.partitions(source, monitor)?;
        monitor.advance((self.starts - partitions.len()) as u64);
        self.fit_from(source, &partitions, monitor)
    }

    /// The starts: distinct k-means partitions of the source's sample, the tightest first. They do
    /// not depend on the variant, so a sweep can share them.
    pub fn partitions(
        &self,
        source: &impl RowSource,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<u16>>, Error> {
        self.check_input(source)?;
        let kmeans = KMeans { starts: 3 * self.starts, seed: self.seed, ..KMeans::new(self.k) };
        let fit = kmeans.fit(&source.sample(), &OnlyCancel(monitor))?;
        let mut distinct: Vec<(&KMeansModel, f64)> = vec![(&fit.model, fit.record.inertia)];
        for KMeansStart { model, record } in &fit.starts {
            // Solutions this close differ by a few rows on a boundary, and would end alike.
            if distinct.iter().all(|(_, inertia)| (record.inertia - inertia).abs() > 1e-4 * inertia)
            {
                distinct.push((model, record.inertia));
            }
        }
        distinct
            .iter()
            .take(self.starts)
            .map(|(model, _)| Ok(model.predict(source.sample())?))
            .collect()
    }

    /// Runs one start from each partition of the source's sample (a label from 0 per row), and if
    /// there are more rows, carries on from the best with all of them. The monitor advances once per start.
    ///
    /// The likeliest of the [soundest](FemRecord::soundness) starts wins.
    pub fn fit_from(
        &self,
        source: &impl RowSource,
        partitions: &[Vec<u16>],
        monitor: &dyn Monitor,
    ) -> Result<FemFit, Error> {
        self.check_input(source)?;
        let (problem, origin) = self.problem(source)?;
        let climb = self.climb(&problem, monitor);
        let sample = source.sample();
        let outcomes = map_starts(partitions.len(), sample.len(), |start| {
            let labels = &partitions[start];
            MathError::check_shape("starting labels", sample.len(), labels.len())?;
            let highest = labels.iter().copied().max().unwrap_or_default();
            MathError::check_setting(
                "a starting label",
                highest.into(),
                "below k",
                usize::from(highest) < self.k,
            )?;
            let outcome = climb.run(
                &sample,
                &partition_sums(sample, labels, self.k, &problem.kept, &origin),
                &origin,
            );
            monitor.advance(1);
            outcome
        });

        let (mut starts, mut fitted, mut failure) =
            (Vec::new(), Vec::new(), MathError::Empty("starts").into());
        for outcome in outcomes {
            match outcome {
                Ok((model, record)) => {
                    starts.push(FemStart::Fitted(record.clone()));
                    fitted.push((model, record));
                }
                Err(error) if error.is_collapse() => {
                    starts.push(FemStart::Collapsed(error.to_string()));
                    failure = error;
                }
                Err(error) => return Err(error),
            }
        }
        // Starts that reach the same optimum differ by rounding, which must not pick among them.
        let best = fitted.into_iter().reduce(|best, next| {
            let bar = (best.1.soundness(), best.1.log_likelihood + 1e-9 * best.1.weight);
            if (next.1.soundness(), next.1.log_likelihood) > bar { next } else { best }
        });
        let (mut model, mut record) = best.ok_or(failure)?;
        if !source.sample_is_whole() {
            (model, record) = climb.resume(source, &model)?;
        }
        Ok(FemFit { model, record, starts })
    }

    /// Runs one start on all rows, from the posteriors of a model that keeps the same features.
    pub fn resume(
        &self,
        source: &impl RowSource,
        start: &FemModel,
        monitor: &dyn Monitor,
    ) -> Result<FemFit, Error> {
        self.check_input(source)?;
        let ((problem, _), parameters) = (self.problem(source)?, start.parameters());
        MathError::check_shape("starting classes", self.k, start.classes())?;
        if (problem.features, &problem.kept) != (parameters.features, &parameters.kept) {
            return Err(Error::InvalidParameters("the starting model has other features"));
        }
        let (model, record) = self.climb(&problem, monitor).resume(source, start)?;
        Ok(FemFit { model, starts: vec![FemStart::Fitted(record.clone())], record })
    }

    fn climb<'a>(&self, problem: &'a Problem, monitor: &'a dyn Monitor) -> Climb<'a> {
        let Self { guard, max_iterations, tolerance, .. } = *self;
        Climb { problem, guard, max_iterations, tolerance, monitor }
    }

    /// What stays fixed through the fit, and the mean of the kept features.
    fn problem(&self, source: &impl RowSource) -> Result<(Problem, Vec<f64>), Error> {
        let Moments { weight, mean, covariance } = Moments::of(source)?;
        let kept = independent_features(&covariance);
        if kept.len() < 2 {
            return Err(Error::TooFewFeatures(kept.len()));
        }
        let variances = || kept.iter().map(|&j| covariance[(j, j)]);
        // Below either share, a variance is lost in the rounding of the sums.
        let least = (1e-10 * variances().fold(f64::INFINITY, f64::min))
            .max(1e-14 * variances().sum::<f64>());
        let origin = kept.iter().map(|&j| mean[j]).collect();
        let problem = Problem {
            variant: self.variant,
            step: self.step,
            features: mean.len(),
            dimension: (self.k - 1).min(kept.len() - 1).min(self.dimension.unwrap_or(usize::MAX)),
            kept,
            floor: least.max(self.floor.powi(2)),
            floor_is_numerical: least > self.floor.powi(2),
            least_weight: 1e-3 * weight / source.row_count() as f64,
        };
        Ok((problem, origin))
    }

    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        let Self { k, starts, max_iterations, tolerance, floor, .. } = *self;
        MathError::check_setting("k", k as f64, "from 1 to 1000", (1..=MOST_CLASSES).contains(&k))?;
        MathError::check_setting(
            "starts",
            starts as f64,
            "from 1 to 10000",
            (1..=10_000).contains(&starts),
        )?;
        MathError::check_setting(
            "the most iterations",
            max_iterations as f64,
            "at least 1",
            max_iterations > 0,
        )?;
        MathError::check_setting("the dimension", 0.0, "at least 1", self.dimension != Some(0))?;
        MathError::check_setting("tolerance", tolerance, "0 or more", tolerance >= 0.0)?;
        MathError::check_setting(
            "the floor",
            floor,
            "from 0 to 1e30",
            (0.0..=1e30).contains(&floor),
        )?;
        Ok(())
    }

    fn check_input(&self, source: &impl RowSource) -> Result<(), Error> {
        self.check()?;
        if source.sample().precision().is_some() { Err(Error::IncompleteRows) } else { Ok(()) }
    }
}
