use galsort_math::{Error as MathError, Monitor, RowSource, Spread, map_starts, stream};
use serde::{Deserialize, Serialize};

use crate::lloyd::Lloyd;
use crate::model::check_classes;
use crate::step::Memo;
use crate::{Error, KMeansModel, KMeansRecord, KMeansStart, seeding};

/// The settings of a k-means fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KMeans {
    /// The number of classes.
    pub k: usize,
    /// The number of k-means++ starts; the one of least inertia wins.
    pub starts: usize,
    /// The most iterations of one start.
    pub max_iterations: usize,
    /// A start ends when its centres' squared moves add up to at most this share of the mean
    /// variance of a feature. At 0 it ends when no row changes class.
    pub tolerance: f64,
    /// The seed of the starts.
    pub seed: u64,
}

/// A fitted model, and how the fit went.
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansFit {
    /// The best solution.
    pub model: KMeansModel,
    /// Its figures, over all rows.
    pub record: KMeansRecord,
    /// Where each start ended, on the source's sample.
    pub starts: Vec<KMeansStart>,
}

impl KMeansFit {
    /// The same fit, with class `order[i]` as class `i`. The starts keep their own numbers.
    pub fn reordered(mut self, order: &[usize]) -> Result<Self, Error> {
        self.record.sizes = order.iter().map(|&class| self.record.sizes[class]).collect();
        Ok(Self { model: KMeansModel::new(self.model.centres().select_rows(order))?, ..self })
    }
}

impl KMeans {
    /// 100 starts, each run to full convergence.
    pub fn new(k: usize) -> Self {
        Self { k, starts: 100, max_iterations: 10_000, tolerance: 0.0, seed: 0 }
    }

    /// Runs the starts on the source's sample, and if there are more rows, carries on from the best
    /// with all of them. The monitor advances once per start.
    pub fn fit(&self, source: &impl RowSource, monitor: &dyn Monitor) -> Result<KMeansFit, Error> {
        let lloyd = self.lloyd(source, monitor)?;
        let sample = source.sample();
        let memos = Memo::for_chunks(sample);
        let run = |start: usize| {
            monitor.check()?;
            let mut stream = stream(self.seed, start as u64);
            let centres = seeding::plus_plus(sample, self.k, &lloyd.mean, &mut stream)?;
            let ended = lloyd.run(&sample, centres, memos.clone());
            monitor.advance(1);
            ended
        };
        let starts: Vec<KMeansStart> =
            map_starts(self.starts, sample.len(), run).into_iter().collect::<Result<_, _>>()?;
        let best = starts.iter().min_by(|a, b| a.record.inertia.total_cmp(&b.record.inertia));
        let mut best = best.ok_or(MathError::Empty("starts"))?.clone();
        if !source.sample_is_whole() {
            best = lloyd.run(source, best.model.centres().clone(), Vec::new())?;
        }
        Ok(KMeansFit { model: best.model, record: best.record, starts })
    }

    /// Runs one start, from the given centres.
    pub fn fit_from(
        &self,
        source: &impl RowSource,
        start: &KMeansModel,
        monitor: &dyn Monitor,
    ) -> Result<KMeansFit, Error> {
        MathError::check_shape("starting centres", self.k, start.classes())?;
        MathError::check_shape("features", start.centres().columns(), source.sample().features())?;
        let ended =
            self.lloyd(source, monitor)?.run(source, start.centres().clone(), Vec::new())?;
        Ok(KMeansFit {
            model: ended.model.clone(),
            record: ended.record.clone(),
            starts: vec![ended],
        })
    }

    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        check_classes(self.k)?;
        let (starts, tolerance) = (self.starts, self.tolerance);
        MathError::check_setting(
            "starts",
            starts as f64,
            "from 1 to 100000",
            (1..=100_000).contains(&starts),
        )?;
        MathError::check_setting("tolerance", tolerance, "0 or more", tolerance >= 0.0)?;
        Ok(())
    }

    fn lloyd<'a>(
        &self,
        source: &impl RowSource,
        monitor: &'a dyn Monitor,
    ) -> Result<Lloyd<'a>, Error> {
        self.check()?;
        let (sample, max_iterations) = (source.sample(), self.max_iterations);
        if sample.is_empty() {
            return Err(MathError::Empty("rows").into());
        }
        // The means only fill gaps, and the variance only scales a tolerance.
        if self.tolerance == 0.0 && sample.precision().is_none() {
            return Ok(Lloyd { mean: Vec::new(), least_shift: 0.0, max_iterations, monitor });
        }
        let spread = Spread::of(&sample)?;
        let mean_variance = spread.variance().iter().sum::<f64>() / spread.mean().len() as f64;
        Ok(Lloyd {
            mean: spread.mean().to_vec(),
            least_shift: self.tolerance * mean_variance,
            max_iterations,
            monitor,
        })
    }
}
