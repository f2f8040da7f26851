//! The tests that k-means and Fisher-EM classes face alike.

use galsort_math::{Error as MathError, RowSource};
use galsort_select::{Bootstrap, Flow, Partition, Recovery, Separation, explained_variance};

use super::context::Context;
use crate::recipe::features_without;
use crate::summary::{ClassEvidence, Evidence, Importance};
use crate::{Error, Labelling, Method, Model, Result};

/// The density-gap test looks at every pair of classes, so it is not run on more than this.
const MOST_TESTED_CLASSES: usize = 200;
/// Two classes overlap if they share this much of their area.
const OVERLAP: f64 = 0.05;

/// The fit that labels the rows, and how to repeat it.
pub(super) struct Chosen<'a> {
    pub(super) model: &'a Model,
    pub(super) sizes: &'a [u64],
    /// The sample's classes at each number of classes, this fit's among them.
    pub(super) levels: &'a [Partition],
    pub(super) resample: &'a dyn Fn(Bootstrap) -> Result<Recovery>,
    /// Fits the sample again with only these features.
    pub(super) refit: &'a dyn Fn(&[usize]) -> Result<Method>,
    /// How far a refit advances the monitor.
    pub(super) refit_steps: usize,
}

impl Chosen<'_> {
    /// Gathers the evidence, and adds the fit's labellings and comparisons to the context.
    pub(super) fn examine(&self, context: &mut Context<'_>) -> Result<Evidence> {
        let (recipe, rows) = (context.recipe, context.training.rows.sample());
        let (method, k) = (self.model.method.name(), self.sizes.len());
        let anchor = self.levels.partition_point(|level| level.classes() < k);
        let labellings = labellings(method, self.model, self.levels[anchor].clone())?;
        let (own, classes) = (&labellings[0], &labellings[0].partition);
        for level in self.levels.iter().filter(|level| level.classes() != k) {
            let other =
                Labelling::numbered(format!("{method} k={}", level.classes()), level.clone());
            context.compare(own, &other, true)?;
        }
        for names in &recipe.evidence.without {
            self.refit_without(names, own, context)?;
        }

        let resamples = recipe.evidence.bootstrap;
        let bootstrap = (resamples > 0).then(|| {
            context.observer.begin("bootstrap", resamples as u64);
            (self.resample)(Bootstrap { resamples, seed: recipe.seed })
        });
        let bootstrap = bootstrap.transpose()?;
        let separation = if k <= MOST_TESTED_CLASSES {
            Separation::of(rows, classes)?
        } else {
            Separation::default()
        };
        let class = |(class, &rows): (usize, &u64)| {
            let mut pairs: Vec<_> =
                separation.pairs_of(class).filter(|(_, pair)| pair.overlap >= OVERLAP).collect();
            pairs.sort_by(|a, b| b.1.overlap.total_cmp(&a.1.overlap));
            ClassEvidence {
                class,
                group: self.model.groups.of(class).map(str::to_owned),
                rows,
                jaccard: bootstrap.as_ref().map(|found| found.jaccard[class]),
                overlaps: pairs.into_iter().map(|(other, _)| other).collect(),
                silhouette: None,
                secure: None,
            }
        };
        let importance = context.summary.features.iter().zip(explained_variance(rows, classes)?);
        let importance = importance.map(|(feature, explained)| Importance {
            feature: feature.clone(),
            explained,
            subspace: None,
        });
        let evidence = Evidence {
            findings: Vec::new(),
            classes: self.sizes.iter().enumerate().map(class).collect(),
            importance: importance.collect(),
            flow: Flow::of(&self.levels.iter().collect::<Vec<_>>(), anchor)?,
            deepest_valley: separation.deepest_valley(),
            separation,
            bootstrap,
        };
        context.sample.labellings.extend(labellings);
        Ok(evidence)
    }

    fn refit_without(
        &self,
        names: &[String],
        own: &Labelling,
        context: &mut Context<'_>,
    ) -> Result<()> {
        let name = format!("{} without {}", self.model.method.name(), names.join(", "));
        let features = features_without(&context.recipe.features, names)?;
        context.observer.begin(&name, self.refit_steps as u64);
        let method = match (self.refit)(&features) {
            Ok(method) => method,
            Err(_) if context.observer.is_cancelled() => {
                return Err(Error::Math(MathError::Cancelled));
            }
            Err(error) => {
                context.notice(format!("{name} failed: {error}"));
                return Ok(());
            }
        };
        let found =
            method.partition(context.training.rows.sample().select_features(&features)?.rows())?;
        let order = context.class_order(found.classes(), found.labels().iter().copied());
        let numbered = found.mapped(order.len(), |class| order.iter().position(|&c| c == class))?;
        context.compare(own, &Labelling::numbered(name, numbered), false)
    }
}

/// A model's classes as `PREFIX_class`, then its groups, if it names any, as `PREFIX_group`.
pub(super) fn labellings(
    prefix: &str,
    model: &Model,
    classes: Partition,
) -> Result<Vec<Labelling>> {
    let names = model.groups.names();
    let group = |class: usize| names.iter().position(|&name| Some(name) == model.groups.of(class));
    let targets: Vec<Option<usize>> = (0..classes.classes()).map(group).collect();
    let groups = Labelling {
        name: format!("{prefix}_group"),
        classes: names.iter().map(|&name| name.to_owned()).collect(),
        partition: classes.mapped(names.len(), |class| targets[class])?,
    };
    let classes = Labelling::numbered(format!("{prefix}_class"), classes);
    Ok([classes].into_iter().chain((!names.is_empty()).then_some(groups)).collect())
}
