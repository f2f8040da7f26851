use galsort_kmeans::{KMeans, KMeansFit};
use galsort_math::{Monitor, RowSource, Rows, map_starts};
use serde::Serialize;

use super::{ascending, best_by};
use crate::error::attempt;
use crate::{
    Error, Gap, Partition, SILHOUETTE_ROWS, Silhouette, Stability, elbow, gap_statistic,
    silhouettes,
};

/// A silhouette this high means classes that lie clearly apart (Kaufman & Rousseeuw 1990).
const CLEAR_SILHOUETTE: f64 = 0.5;
/// A mean stability this high means that nearly every start finds the same classes.
const STABLE: f64 = 0.95;

/// k-means for several numbers of classes, with the measures that choose among them.
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansSweep {
    /// By rising number of classes.
    pub trials: Vec<KMeansTrial>,
    /// What each measure would choose.
    pub choices: KMeansChoices,
}

/// One fit of a [`KMeansSweep`].
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansTrial {
    /// The number of classes.
    pub k: usize,
    /// The fit, or why there is none.
    pub fit: Result<KMeansFit, String>,
    /// Its measures, on the source's sample.
    pub scores: KMeansScores,
}

/// The measures of one fit, as far as they are defined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KMeansScores {
    /// On the rows of the fit.
    pub silhouette: Option<Silhouette>,
    /// On the rows that were held out.
    pub holdout_silhouette: Option<Silhouette>,
    /// The agreement of the starts.
    pub stability: Option<Stability>,
    /// The gap statistic, which is only worked out if there is a choice to make.
    pub gap: Option<Gap>,
}

/// The number of classes that each measure prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct KMeansChoices {
    /// That of the best silhouette if it reaches 0.5, and otherwise the largest that is stable.
    pub default: usize,
    /// Which rule gave the default.
    pub rule: KMeansRule,
    /// That of the best silhouette.
    pub silhouette: Option<usize>,
    /// The largest whose mean stability reaches 0.95.
    pub stability: Option<usize>,
    /// See [`elbow`].
    pub elbow: Option<usize>,
    /// The smallest whose gap is within an error of the largest (Dudoit & Fridlyand 2002); comparing
    /// each only with the next stops too soon among many clumps. It can be 1, if the sweep starts at 2.
    pub gap: Option<usize>,
}

/// Why a number of classes is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum KMeansRule {
    /// No other was fitted.
    OnlyFit,
    /// It has the best silhouette, which reaches 0.5.
    ClearSilhouette,
    /// No silhouette reaches 0.5, and it is the largest that is stable.
    LargestStable,
    /// None is clear or stable, and it has the best silhouette.
    BestSilhouette,
    /// Neither measure could be had, and it is the smallest.
    Smallest,
}

impl KMeansSweep {
    /// Fits each of `counts` classes, and otherwise as `settings` say. Each fit equals the one that
    /// [`KMeans::fit`] gives, and advances the monitor by `starts`.
    pub fn run(
        settings: &KMeans,
        counts: &[usize],
        source: &impl RowSource,
        holdout: Option<Rows<'_>>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (counts, rows, seed) = (ascending(counts)?, source.sample(), settings.seed);
        let trial = |index: usize| {
            let k = counts[index];
            let fit = attempt(KMeans { k, ..settings.clone() }.fit(source, monitor))?;
            let stability =
                fit.as_ref().map_or(Ok(None), |fit| Stability::of(&fit.starts, rows, seed))?;
            Ok(KMeansTrial {
                k,
                fit,
                scores: KMeansScores { stability, ..KMeansScores::default() },
            })
        };
        let trials = map_starts(counts.len(), source.row_count(), trial).into_iter();
        let mut trials = trials.collect::<Result<Vec<_>, Error>>()?;

        let mut fitted: Vec<(&KMeansFit, &mut KMeansScores)> =
            trials.iter_mut().filter_map(|t| Some((t.fit.as_ref().ok()?, &mut t.scores))).collect();
        let measure = |rows: Rows<'_>| {
            let partitions = fitted.iter().map(|(fit, _)| Partition::of_kmeans(&fit.model, rows));
            let partitions = partitions.collect::<Result<Vec<_>, _>>()?;
            silhouettes(
                rows,
                &partitions.iter().collect::<Vec<_>>(),
                SILHOUETTE_ROWS,
                seed,
                monitor,
            )
        };
        let (own, held) = (measure(rows)?, holdout.map(measure).transpose()?);
        let mut gap_counts: Vec<usize> =
            fitted.iter().map(|(fit, _)| fit.model.classes()).collect();
        match gap_counts[..] {
            [_] => gap_counts.clear(),
            [2, ..] => gap_counts.insert(0, 1),
            _ => {}
        }
        let gaps = gap_statistic(rows, &gap_counts, seed, monitor)?;
        let gaps: Vec<(usize, Gap)> =
            gap_counts.into_iter().zip(gaps).filter_map(|(k, gap)| Some((k, gap?))).collect();
        for (i, (fit, scores)) in fitted.iter_mut().enumerate() {
            scores.silhouette = own[i].clone();
            scores.holdout_silhouette = held.as_ref().and_then(|held| held[i].clone());
            scores.gap = gaps.iter().find(|(k, _)| *k == fit.model.classes()).map(|(_, gap)| *gap);
        }
        Ok(Self { choices: KMeansChoices::among(&trials, &gaps)?, trials })
    }

    /// The fit with `k` classes, or its failure as an error.
    pub fn fit(&self, k: usize) -> Result<&KMeansFit, Error> {
        let trial = self.trials.iter().find(|trial| trial.k == k).ok_or(Error::NotSwept(k))?;
        trial.fit.as_ref().map_err(|reason| Error::NoFit(reason.clone()))
    }
}

impl KMeansChoices {
    fn among(trials: &[KMeansTrial], gaps: &[(usize, Gap)]) -> Result<Self, Error> {
        let curve: Vec<(usize, f64)> = trials
            .iter()
            .filter_map(|t| Some((t.k, t.fit.as_ref().ok()?.record.inertia)))
            .collect();
        let scored = trials.iter().filter_map(|t| Some((t.k, t.scores.silhouette.as_ref()?.mean)));
        let silhouette = best_by(scored, |&(_, mean)| mean);
        let is_stable =
            |t: &&KMeansTrial| t.scores.stability.as_ref().is_some_and(|s| s.mean >= STABLE);
        let stability = trials.iter().rfind(is_stable).map(|trial| trial.k);
        let (default, rule) = match (&curve[..], silhouette, stability) {
            ([], ..) => {
                let reason = trials.iter().find_map(|trial| trial.fit.clone().err());
                return Err(Error::NoFit(reason.unwrap_or_default()));
            }
            ([(k, _)], ..) => (*k, KMeansRule::OnlyFit),
            (_, Some((k, mean)), _) if mean >= CLEAR_SILHOUETTE => (k, KMeansRule::ClearSilhouette),
            (_, _, Some(k)) => (k, KMeansRule::LargestStable),
            (_, Some((k, _)), None) => (k, KMeansRule::BestSilhouette),
            ([(k, _), ..], None, None) => (*k, KMeansRule::Smallest),
        };
        let peak = best_by(gaps.iter(), |(_, gap)| gap.value);
        let near_peak = peak.and_then(|(_, peak)| {
            gaps.iter().find(|(_, gap)| gap.value >= peak.value - peak.error)
        });
        Ok(Self {
            default,
            rule,
            silhouette: silhouette.map(|(k, _)| k),
            stability,
            elbow: elbow(&curve),
            gap: near_peak.map(|(k, _)| *k),
        })
    }
}
