//! What the figures ask of a recipe, checked before anything is fitted.

use std::path::PathBuf;

use galsort_io::Expression;

use super::spec::{FigureSpec, Medians, Mixture, PanelSpec, Profile, Scatter};
use crate::{ClassCounts, Error, Recipe, Result};

impl Recipe {
    /// The quantities to read besides the features: those to describe, then those that only figures name.
    pub(crate) fn described(&self) -> Vec<&Expression> {
        let cuts = self
            .figures
            .cuts
            .values()
            .flat_map(|cut| cut.x.iter().chain([&cut.y]).chain(&cut.redshift));
        let panels =
            self.figure.iter().flat_map(|figure| &figure.panels).flat_map(PanelSpec::quantities);
        let drawn = panels.chain(cuts).filter(|_| self.output.report);
        let mut described = Vec::new();
        for value in self.evidence.describe.iter().chain(drawn) {
            if !self.features.values.contains(value) && !described.contains(&value) {
                described.push(value);
            }
        }
        described
    }

    /// The paths of the templates of the figures and of `[pca]`.
    pub fn templates_mut(&mut self) -> impl Iterator<Item = &mut Vec<PathBuf>> {
        let panels = self.figure.iter_mut().flat_map(|figure| &mut figure.panels);
        let matched = panels.filter_map(|panel| match panel {
            PanelSpec::Matches { templates, .. } => Some(templates),
            _ => None,
        });
        matched.chain(self.pca.iter_mut().map(|pca| &mut pca.templates))
    }

    pub(crate) fn check_figures(&self) -> Result<()> {
        self.figures.cuts.values().try_for_each(|cut| cut.check().map(drop))?;
        self.pca.iter().try_for_each(|pca| pca.method.check())?;
        for (i, figure) in self.figure.iter().enumerate() {
            let problem = self.problem_of(figure, &self.figure[..i]);
            problem.map_or(Ok(()), |problem| {
                Err(Error::Figure { name: figure.name.clone(), problem })
            })?;
        }
        Ok(())
    }

    fn problem_of(&self, figure: &FigureSpec, earlier: &[FigureSpec]) -> Option<String> {
        let FigureSpec { name, columns, size, panels, .. } = figure;
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let is_taken =
            ["rows", "cells"].into_iter().chain(earlier.iter().map(|other| other.name.as_str()));
        first_broken([
            (
                !name.is_empty() && name.chars().all(is_plain),
                "give it a name of letters, digits, - and _",
            ),
            (
                !is_taken.into_iter().any(|other| other.eq_ignore_ascii_case(name)),
                "that name is taken; choose another",
            ),
            (
                !panels.is_empty() && *columns != Some(0),
                "give it a [[figure.panel]] and at least one column",
            ),
            (
                size.iter().flatten().all(|side| (50..=2000).contains(side)),
                "a panel's sides are 50 to 2000 pixels",
            ),
        ])
        .or_else(|| panels.iter().find_map(|panel| self.problem_of_panel(panel)))
    }

    fn problem_of_panel(&self, panel: &PanelSpec) -> Option<String> {
        use PanelSpec::*;
        let are_features = |values: Vec<&Expression>| {
            values.iter().all(|value| self.features.values.contains(value))
        };
        let has_secure = |members: &super::Members| !members.secure || self.fem.is_some();
        const NO_SECURE: &str = "only Fisher-EM has secure members; add a [fem] section";
        let need = match panel {
            Scatter(spec) => {
                (!spec.scaled || are_features(panel.quantities()), "only features can be scaled")
            }
            Medians(self::Medians { bins: Some(bins), .. })
                if bins.edges.len() < 2 || bins.check().is_err() =>
            {
                (false, "bins need two or more rising edges")
            }
            Medians(self::Medians { members, .. })
            | Profile(self::Profile { members, .. })
            | Cube { members, .. } => (has_secure(members), NO_SECURE),
            Sweep { measures } => (
                measures.iter().all(|measure| self.counts(measure.method()).is_some()),
                "AIC, BIC and ICL need a [fem] section, and the other measures a [kmeans] section",
            ),
            Flow { method } => {
                (self.counts(*method).is_some(), "the recipe does not fit that method")
            }
            Membership {} => (self.fem.is_some(), NO_SECURE),
            Planes { features, .. } if !are_features(features.iter().collect()) => {
                (false, "planes are of features; paint other quantities")
            }
            Planes { .. } | Paint { .. } | Hits {} | Distances {} | Learning {} | Pies { .. } => {
                (self.som.is_some(), "it shows a map; add a [som] section")
            }
            Stacks { .. } | Matches { .. } => {
                (self.stack.is_some(), "it shows stacks; add a [stack] section")
            }
            Angles { .. } => (self.pca.is_some(), "it shows angles; add a [pca] section"),
        };
        let cuts = match panel {
            Scatter(self::Scatter { cuts, .. }) | Medians(self::Medians { cuts, .. }) => &cuts[..],
            _ => &[],
        };
        let on_scaled = matches!(panel, Scatter(spec) if spec.scaled) && !cuts.is_empty();
        let unknown_cut = cuts.iter().find(|name| !self.figures.cuts.contains_key(*name));
        let unknown = panel.classes().into_iter().find(|name| !self.may_make(name));
        first_broken([need, (!on_scaled, "cuts cannot be drawn on scaled axes")])
            .or(unknown_cut.map(|name| format!("there is no [figures.cuts.{name}] section")))
            .or(unknown.map(|name| no_such_classes(&name)))
    }

    fn counts(&self, method: Mixture) -> Option<&ClassCounts> {
        match method {
            Mixture::KMeans => self.kmeans.as_ref().map(|step| &step.k),
            Mixture::Fem => self.fem.as_ref().map(|step| &step.k),
        }
    }

    /// Whether the run may have classes of this name. Groups and compared models are only known later.
    fn may_make(&self, name: &str) -> bool {
        let fitted = [Mixture::KMeans, Mixture::Fem].into_iter().any(|method| {
            let rest = name.strip_prefix(method.name()).zip(self.counts(method));
            rest.is_some_and(|(rest, counts)| {
                ["_class", "_group", " k=1"].contains(&rest)
                    || counts.list().iter().any(|k| rest == format!(" k={k}"))
            })
        });
        fitted
            || self.figures.cuts.contains_key(name)
            || self
                .evidence
                .compare
                .iter()
                .any(|by| by.value.text() == name.trim_start_matches("input_"))
            || !self.evidence.compare_models.is_empty()
    }
}

pub(super) fn no_such_classes(name: &str) -> String {
    format!(
        "the run has no classes called {name:?}; use a name like kmeans_class, fem_group or \"fem k=9\", \
         a compared column or a cut"
    )
}

fn first_broken<const N: usize>(rules: [(bool, &str); N]) -> Option<String> {
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, problem)| problem.to_owned())
}
