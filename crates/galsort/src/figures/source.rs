//! A finished run, looked up by the names that figures use.

use galsort_io::Expression;
use galsort_math::Scaling;
use galsort_plot::verbatim;
use galsort_select::Partition;

use super::check::no_such_classes;
use super::{Members, Mixture, problem};
use crate::astro::{CutStep, PcaOutcome, Stacks};
use crate::{ClassCounts, Labelling, Model, Quantity, Recipe, Result, Sample, Summary};

pub(crate) struct Source<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) summary: &'a Summary,
    pub(crate) sample: &'a Sample,
    pub(crate) models: &'a [Model],
    pub(crate) scaling: &'a Scaling,
    pub(crate) stacks: Option<&'a Stacks>,
    /// With the rows of the sample only.
    pub(crate) pca: Option<&'a PcaOutcome>,
}

/// Whether the class at `index`, from 0, is among the numbers in `only`.
pub(super) fn is_shown(only: Option<&ClassCounts>, index: usize) -> bool {
    only.is_none_or(|only| only.list().contains(&(index + 1)))
}

impl Source<'_> {
    pub(super) fn rows(&self) -> usize {
        self.sample.features.first().map_or(0, |feature| feature.values.len())
    }

    pub(super) fn quantity(&self, value: &Expression) -> Result<&Quantity> {
        let found = self.sample.quantities().find(|quantity| quantity.name == value.text());
        found.ok_or_else(|| problem(format!("{value} was not read; add it to evidence.describe")))
    }

    /// The recipe's label for a name, if it has one.
    fn own_label(&self, name: &str) -> Option<String> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let mut labels = self.recipe.figures.labels.iter();
        labels.find(|(key, _)| squeezed(key) == squeezed(name)).map(|(_, label)| label.clone())
    }

    pub(super) fn label(&self, Quantity { name, unit, .. }: &Quantity) -> String {
        let plain = unit.as_ref().map_or(name.clone(), |unit| format!("{name} [{unit}]"));
        self.own_label(name).unwrap_or_else(|| verbatim(&plain))
    }

    /// The label of a scaled feature, which has lost its unit.
    pub(super) fn scaled_label(&self, quantity: &Quantity) -> String {
        let label = self.label(quantity);
        let bare = label
            .rsplit_once(" [")
            .filter(|_| label.ends_with(']'))
            .map_or(&label[..], |(bare, _)| bare);
        format!("{bare} (scaled)")
    }

    pub(super) fn classes_label(&self, name: &str) -> String {
        self.own_label(name).unwrap_or_else(|| match name.split_once(['_', ' ']) {
            Some(("kmeans", rest)) => format!("k-means {}", verbatim(&rest.replace("k=", "k = "))),
            Some(("fem", rest)) => format!("Fisher-EM {}", verbatim(&rest.replace("k=", "K = "))),
            _ => verbatim(name),
        })
    }

    /// The classes at each number of classes, from the single class that needs no fit.
    pub(super) fn levels(&self, method: Mixture) -> Vec<Partition> {
        let fitted = if method == Mixture::Fem { &self.sample.fem } else { &self.sample.kmeans };
        let whole = Partition::from_labels(vec![0; self.rows()]);
        [whole]
            .into_iter()
            .chain(fitted.iter().filter(|level| level.classes() > 1).cloned())
            .collect()
    }

    pub(super) fn classes(&self, name: &str) -> Result<Labelling> {
        if let Some(cut) = self.recipe.figures.cuts.get(name) {
            return self.cut_classes(name, cut);
        }
        let level = |method: Mixture| {
            let k: usize = name.strip_prefix(method.name())?.strip_prefix(" k=")?.parse().ok()?;
            let level = self.levels(method).into_iter().find(|level| level.classes() == k)?;
            Some(Labelling::numbered(name.to_owned(), level))
        };
        let found = self
            .sample
            .labelling(name)
            .cloned()
            .or_else(|| level(Mixture::KMeans))
            .or_else(|| level(Mixture::Fem));
        found.ok_or_else(|| problem(no_such_classes(name)))
    }

    /// The classes called `name`, without the rows that `members` leaves out.
    pub(super) fn members(&self, name: &str, members: &Members) -> Result<Labelling> {
        let labelling = self.classes(name)?;
        let secure = self.recipe.fem.as_ref().map(|fem| fem.secure).filter(|_| members.secure);
        let keep = |(row, class): (usize, Option<usize>)| {
            let is_secure = secure.is_none_or(|secure| secure.holds(&self.sample.memberships[row]));
            let kept = class.filter(|&class| is_secure && is_shown(members.only.as_ref(), class));
            kept.map_or(Partition::NONE, |class| class as u16)
        };
        let labels = labelling.partition.iter().enumerate().map(keep).collect();
        Ok(Labelling { partition: Partition::new(labels, labelling.classes.len())?, ..labelling })
    }

    fn cut_classes(&self, name: &str, cut: &CutStep) -> Result<Labelling> {
        let read = |value: &Option<Expression>| {
            value.as_ref().map(|value| self.quantity(value)).transpose()
        };
        let (x, redshift) = (read(&cut.x)?, read(&cut.redshift)?);
        let (mut classes, mut labels) = (Vec::new(), Vec::new());
        for (row, &y) in self.quantity(&cut.y)?.values.iter().enumerate() {
            let diagram = cut.diagram(redshift.map(|redshift| redshift.values[row]))?;
            if let (Some(diagram), true) = (&diagram, classes.is_empty()) {
                classes = diagram
                    .regions
                    .iter()
                    .map(|region| region.label)
                    .chain([diagram.otherwise])
                    .collect();
                classes.dedup();
            }
            let label =
                diagram.and_then(|diagram| diagram.classify(x.map_or(0.0, |x| x.values[row]), y));
            labels.push(
                classes
                    .iter()
                    .position(|&class| Some(class) == label)
                    .map_or(Partition::NONE, |i| i as u16),
            );
        }
        if classes.is_empty() {
            return Err(problem(format!("no row is within the redshift range of the cut {name}")));
        }
        let partition = Partition::new(labels, classes.len())?;
        Ok(Labelling {
            name: name.to_owned(),
            classes: classes.into_iter().map(str::to_owned).collect(),
            partition,
        })
    }
}
