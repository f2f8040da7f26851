//! The iteration of one start: F, M and E steps, the guard and the stop rule.

use galsort_math::{Error as MathError, Matrix, Monitor, PowerSums, RowSource};
use serde::{Deserialize, Serialize};

use crate::maximise::Problem;
use crate::passes::{CountMembers, Expect, Expected};
use crate::{Error, FemModel};

/// When the subspace may only change if that does not lower the expected complete log-likelihood.
///
/// The F step maximises Fisher's ratio, not the likelihood, so textbook cycles can swing for ever.
/// Under the guard they are a generalised EM, and the likelihood cannot fall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    /// From the best iterate so far, once the textbook cycles swing without decay, lose a class or reach 300.
    #[default]
    Auto,
    /// From the first cycle. This mostly freezes the subspace of the start.
    Always,
    /// Never: the published algorithm.
    Never,
}

/// How one start went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FemRecord {
    /// The weighted log-likelihood, L.
    pub log_likelihood: f64,
    /// The weighted entropy of the posteriors, -sum t ln t.
    pub entropy: f64,
    /// The number of free parameters.
    pub parameters: usize,
    /// The sum of the weights: the n of BIC.
    pub weight: f64,
    /// The rows for which each class is the most probable, not counting those of weight 0.
    pub sizes: Vec<u64>,
    /// The F, M, E cycles that were run.
    pub iterations: usize,
    /// Whether the stop rule was met.
    pub converged: bool,
    /// The number of textbook cycles before the guard took over, if it did.
    pub guarded_from: Option<usize>,
    /// Whether a variance rests on the floor.
    pub floored: bool,
    /// Whether that is the numerical floor, and not one that the settings gave.
    #[serde(skip)]
    pub shrunk: bool,
    /// L after each cycle.
    pub trace: Vec<f64>,
}

/// The criteria are as Siudek et al. 2018, Appendix A, define them: larger is better.
impl FemRecord {
    /// L - parameters.
    pub fn aic(&self) -> f64 {
        self.log_likelihood - self.parameters as f64
    }

    /// L - parameters / 2 ln n.
    pub fn bic(&self) -> f64 {
        self.log_likelihood - self.parameters as f64 / 2.0 * self.weight.ln()
    }

    /// BIC less the entropy.
    pub fn icl(&self) -> f64 {
        self.bic() - self.entropy
    }

    /// What ranks fits before any criterion; greater is better. One that leaves a class without
    /// members, shrinks one to nothing in some direction or fails to converge has no meaningful likelihood.
    pub fn soundness(&self) -> impl Ord + use<> {
        (!self.sizes.contains(&0), !self.shrunk, self.converged)
    }
}

pub(crate) struct Climb<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) guard: Guard,
    pub(crate) max_iterations: usize,
    pub(crate) tolerance: f64,
    pub(crate) monitor: &'a dyn Monitor,
}

/// A model, and what the rows say under it.
#[derive(Clone)]
struct Iterate {
    model: FemModel,
    expected: Expected,
    floored: bool,
}

impl Iterate {
    fn log_likelihood(&self) -> f64 {
        self.expected.totals.log_likelihood
    }
}

impl Climb<'_> {
    /// Runs from the sums of a first partition, which are of offsets from `origin`.
    pub(crate) fn run(
        &self,
        source: &impl RowSource,
        sums: &PowerSums,
        origin: &[f64],
    ) -> Result<(FemModel, FemRecord), Error> {
        let mut current = self.cycle(source, sums, origin, None, 0)?;
        let weight: f64 =
            (0..sums.classes()).map(|class| current.expected.sums.moments(class).weight).sum();
        let (mut best, mut trace) = (current.clone(), vec![current.log_likelihood()]);
        let (mut guarded_from, mut calm) = ((self.guard == Guard::Always).then_some(1), 0);
        while calm < 2 && trace.len() < self.max_iterations {
            let Iterate { model, expected, .. } = &current;
            let held = guarded_from.map(|_| &model.parameters().axes);
            let may_guard = self.guard == Guard::Auto && guarded_from.is_none();
            let stuck = match self.cycle(
                source,
                &expected.sums,
                &model.density.origin,
                held,
                trace.len(),
            ) {
                Err(error) if may_guard && error.is_collapse() => true,
                Err(error) => return Err(error),
                Ok(next) => {
                    let change = (next.log_likelihood() - current.log_likelihood()).abs();
                    calm = if change < self.tolerance * weight { calm + 1 } else { 0 };
                    trace.push(next.log_likelihood());
                    current = next;
                    calm < 2 && may_guard && (trace.len() >= 300 || keeps_swinging(&trace))
                }
            };
            if may_guard && current.log_likelihood() > best.log_likelihood() {
                best = current.clone();
            }
            if stuck {
                (current, guarded_from, calm) = (best.clone(), Some(trace.len()), 0);
            }
        }
        let Problem { variant, kept, dimension, .. } = self.problem;
        let record = FemRecord {
            log_likelihood: current.log_likelihood(),
            entropy: current.expected.totals.entropy.max(0.0),
            parameters: variant.parameters(sums.classes(), kept.len(), *dimension),
            weight,
            sizes: source.statistics(&CountMembers(current.model.clone()), &mut Vec::new())?,
            iterations: trace.len(),
            converged: calm >= 2,
            guarded_from,
            floored: current.floored,
            shrunk: current.floored && self.problem.floor_is_numerical,
            trace,
        };
        Ok((current.model, record))
    }

    /// Runs from the posteriors of a model.
    pub(crate) fn resume(
        &self,
        source: &impl RowSource,
        model: &FemModel,
    ) -> Result<(FemModel, FemRecord), Error> {
        self.run(source, &expect(model, source)?.sums, &model.density.origin)
    }

    /// One F, M and E step. If `held` axes are given, they stay unless the new ones are as good.
    fn cycle(
        &self,
        source: &impl RowSource,
        sums: &PowerSums,
        origin: &[f64],
        held: Option<&Matrix>,
        iterations: usize,
    ) -> Result<Iterate, Error> {
        self.monitor.check()?;
        let classes = self.problem.classes(sums, origin, iterations)?;
        let mut chosen = self.problem.maximise(&classes, self.problem.subspace(&classes)?)?;
        if let Some(axes) = held {
            let unchanged = self.problem.maximise(&classes, axes.clone())?;
            if unchanged.merit > chosen.merit {
                chosen = unchanged;
            }
        }
        let model = FemModel::new(chosen.parameters)?;
        let expected = expect(&model, source)?;
        Ok(Iterate { model, expected, floored: chosen.floored })
    }
}

fn expect(model: &FemModel, source: &impl RowSource) -> Result<Expected, MathError> {
    let expected = source.statistics(&Expect(model.clone()), &mut Vec::new())?;
    if expected.totals.log_likelihood.is_finite() {
        Ok(expected)
    } else {
        Err(MathError::Singular("the likelihood"))
    }
}

/// Whether, from the 30th cycle, the last 20 steps turned at least 4 times, and the largest fall
/// among the last 10 is at least 0.9 of that among the 10 before.
fn keeps_swinging(trace: &[f64]) -> bool {
    if trace.len() < 30 {
        return false;
    }
    let steps: Vec<f64> =
        trace[trace.len() - 21..].windows(2).map(|pair| pair[1] - pair[0]).collect();
    let turns = steps.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
    let largest_fall = |steps: &[f64]| steps.iter().fold(0.0f64, |fall, step| fall.max(-step));
    turns >= 4 && largest_fall(&steps[10..]) >= 0.9 * largest_fall(&steps[..10])
}
