//! Running a paper's recipes on the real or the simulated survey.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use galsort::astro::RestFrameStep;
use galsort::figures::{FigureSpec, Record, RunFigure};
use galsort::math::Silent;
use galsort::{Input, Outcome, Recipe};
use serde::Deserialize;

use super::Paper;
use crate::places;

pub(super) enum Survey {
    /// The folder of the manifest's files.
    Real(PathBuf),
    /// One table, with every column that a recipe uses.
    Simulated(PathBuf),
}

/// A `restframe.toml`, which derives the table that some recipes read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Derivation {
    output: PathBuf,
    input: Input,
    restframe: RestFrameStep,
}

/// The outcome of each recipe, with its name.
pub(super) struct Runs(Vec<(&'static str, Outcome)>);

impl Runs {
    /// Runs all of a paper's recipes, or those that draw one figure. Their files go under `work`.
    pub(super) fn of(
        paper: &Paper,
        figure: Option<usize>,
        survey: &Survey,
        work: &Path,
    ) -> Result<Self> {
        let folder = places::root().join("datasets").join(paper.name);
        // The recipes point at the default folders, so that they also run alone.
        let locate = |path: &mut PathBuf| match (
            path.strip_prefix("../files"),
            path.strip_prefix("../runs"),
            survey,
        ) {
            (Ok(rest), _, Survey::Real(files)) => *path = files.join(rest),
            (_, Ok(rest), _) => *path = work.join(rest),
            _ => *path = folder.join(&*path),
        };
        let locate_input = |input: &mut Input| {
            input
                .tables
                .iter_mut()
                .chain(input.joins.iter_mut().map(|join| &mut join.table))
                .for_each(locate);
        };
        fs::create_dir_all(work)?;
        let derivation = folder.join("restframe.toml");
        if matches!(survey, Survey::Real(_)) && derivation.exists() {
            let Derivation { mut output, mut input, restframe } =
                toml::from_str(&fs::read_to_string(derivation)?)?;
            locate(&mut output);
            locate_input(&mut input);
            restframe.run(&input, &output)?;
        }

        let mut runs = Vec::new();
        for &name in paper.recipes {
            let mut recipe = read(paper, name)?;
            let is_wanted = |spec: &FigureSpec| {
                figure.is_none_or(|n| spec.name.starts_with(&format!("fig{n:02}-")))
            };
            recipe.figure.retain(is_wanted);
            if figure.is_some() && recipe.figure.is_empty() {
                continue;
            }
            locate(&mut recipe.output.dir);
            locate_input(&mut recipe.input);
            recipe.templates_mut().flatten().for_each(locate);
            if let Survey::Simulated(table) = survey {
                // The recipes bin real spectra at redshifts that the simulated ones do not have.
                recipe
                    .stack
                    .iter_mut()
                    .flat_map(|stack| &mut stack.by)
                    .for_each(|by| by.edges = vec![0.4, 0.6, 0.8, 1.0]);
                recipe.input = Input { tables: vec![table.clone()], ..Input::default() };
                recipe.templates_mut().for_each(Vec::clear);
                recipe.figures.stamp =
                    "SIMULATED galaxies, which say nothing about the paper".to_owned();
                recipe.figures.watermark = "SIMULATED".to_owned();
            }
            eprintln!("running {}/{name}.toml", paper.name);
            runs.push((
                name,
                recipe.run(&Silent).with_context(|| format!("in {}/{name}.toml", paper.name))?,
            ));
        }
        ensure!(!runs.is_empty(), "{} has no figure of that number", paper.name);
        Ok(Self(runs))
    }

    pub(super) fn get(&self, recipe: &str) -> Result<&Outcome> {
        self.0
            .iter()
            .find(|(name, _)| *name == recipe)
            .map(|(_, outcome)| outcome)
            .context("a recipe did not run")
    }

    /// The figures in order. Those of one name, from several recipes, become one.
    pub(super) fn figures(&self) -> Vec<RunFigure> {
        let mut figures = BTreeMap::<&str, RunFigure>::new();
        for part in self.0.iter().flat_map(|(_, outcome)| &outcome.figures) {
            let Some(whole) = figures.get_mut(&part.name[..]) else {
                figures.insert(&part.name, part.clone());
                continue;
            };
            whole.figure.panels.extend(part.figure.panels.clone());
            whole.figure.columns = whole.figure.panels.len();
            whole.table.extend(part.table.clone());
            whole.caption = format!("{} {}", whole.caption, part.caption).trim().to_owned();
            if whole.figure.stamp != part.figure.stamp {
                whole.figure.stamp = format!("{}; {}", whole.figure.stamp, part.figure.stamp);
            }
        }
        figures.into_values().collect()
    }

    /// The lines of the table of the figure whose name begins so.
    pub(super) fn table(&self, figure: &str) -> Vec<&Record> {
        let figures = self.0.iter().flat_map(|(_, outcome)| &outcome.figures);
        figures
            .filter(|drawn| drawn.name.starts_with(figure))
            .flat_map(|drawn| &drawn.table)
            .collect()
    }

    /// A number from the first line of a figure's table that has these texts.
    pub(super) fn number(
        &self,
        figure: &str,
        having: &[(&str, &str)],
        column: &str,
    ) -> Result<f64> {
        let has = |line: &&Record| {
            having.iter().all(|(key, text)| line.get(*key).is_some_and(|value| value == text))
        };
        let line = self.table(figure).into_iter().find(has);
        let value = line
            .and_then(|line| line.get(column))
            .with_context(|| format!("{figure} has no {column} for {having:?}"))?;
        Ok(value.as_f64().unwrap_or(f64::NAN))
    }
}

fn read(paper: &Paper, name: &str) -> Result<Recipe> {
    let path = places::root().join(format!("datasets/{}/{name}.toml", paper.name));
    Ok(Recipe::parse(&fs::read_to_string(&path)?, &path)?)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::reproduce::{PAPERS, simulated};

    #[test]
    fn the_recipes_are_valid_and_have_every_figure_of_both_papers() {
        for (paper, figures) in PAPERS.iter().zip([14, 17]) {
            let recipes: Vec<_> =
                paper.recipes.iter().map(|name| read(paper, name).unwrap()).collect();
            recipes.iter().for_each(|recipe| recipe.check().unwrap());
            let names: BTreeSet<_> =
                recipes.iter().flat_map(|recipe| &recipe.figure).map(|spec| &spec.name).collect();
            assert!(
                names.iter().map(|name| name[3..5].parse::<usize>().unwrap()).eq(1..=figures),
                "{names:?}"
            );
        }
    }

    #[test]
    fn a_figure_of_simulated_galaxies_says_so() {
        let work = tempfile::tempdir().unwrap();
        let survey = Survey::Simulated(simulated::write(work.path()).unwrap());
        for (paper, figure, panels) in [(&PAPERS[0], 13, 3), (&PAPERS[1], 16, 3)] {
            let figures = Runs::of(paper, Some(figure), &survey, work.path()).unwrap().figures();
            assert_eq!((figures.len(), figures[0].figure.panels.len()), (1, panels));
            assert!(figures[0].figure.svg().contains(">SIMULATED<"));
        }
    }
}
