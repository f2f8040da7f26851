//! The one path through the program: read, fit, label, write.

mod context;
mod fem;
mod kmeans;
mod som;
mod training;

use std::fs;
use std::path::PathBuf;

use galsort_io::{Catalogue, OutputDir, Selection};
use galsort_math::RowSource;

use self::context::Context;
use self::training::Training;
use crate::labels::Labeller;
use crate::store::{Room, SAMPLE_ROWS};
use crate::{Features, Model, Observer, Preprocessing, Recipe, Result, Summary};

/// What a run found. Its files are in the recipe's output folder.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The contents of `summary.json`.
    pub summary: Summary,
    /// The models that labelled the rows.
    pub models: Vec<Model>,
    /// The labels table.
    pub labels: PathBuf,
}

impl Recipe {
    /// Runs the recipe. Its files appear together at the end; if it fails, the folder stays as it was.
    pub fn run(&self, observer: &dyn Observer) -> Result<Outcome> {
        self.check()?;
        let catalogue = self.input.open()?;
        let query = self.features.query(&self.input, &catalogue)?;
        let format = self.output.format.unwrap_or(catalogue.format());
        let inputs: Vec<&PathBuf> = catalogue.files().iter().chain(&self.file).collect();
        let mut output = OutputDir::begin(&self.output.dir, &inputs)?;
        // Names that are someone else's are refused before the fit, not after it.
        let labels = format!("labels.{}", format.extension());
        let staged_labels = output.stage(&labels)?;
        output.stage("summary.json")?;

        let selection = catalogue.select(&query)?;
        let mut notices: Vec<String> =
            selection.notices().iter().map(ToString::to_string).collect();
        notices.extend(self.resolved(&catalogue, &selection)?.stage(&mut output)?);
        notices.iter().for_each(|notice| observer.notice(notice));
        let scratch = output.scratch().to_owned();
        let room = Room { bytes: self.output.memory.0, scratch: &scratch };
        let training = Training::read(self, &selection, room, observer)?;
        let preprocessing = self.preprocessing(&selection, &training);
        let summary =
            Summary { notices, ..Summary::new(self, &training.counts, training.rows.row_count()) };
        let mut context = Context {
            recipe: self,
            training: &training,
            preprocessing: &preprocessing,
            room,
            observer,
            output: &mut output,
            summary,
        };
        tell_about_rows(&mut context)?;

        let mut methods = Vec::new();
        methods
            .extend(self.kmeans.as_ref().map(|step| kmeans::run(step, &mut context)).transpose()?);
        methods.extend(self.som.as_ref().map(|step| som::run(step, &mut context)).transpose()?);
        methods.extend(self.fem.as_ref().map(|step| fem::run(step, &mut context)).transpose()?);
        let save =
            |method: &crate::Method| context.save(&format!("{}.model", method.name()), method);
        let models = methods.iter().map(save).collect::<Result<_>>()?;

        let labeller = Labeller {
            features: &self.features,
            scaling: &training.scaling,
            methods: methods.iter().collect(),
            numbered: self.input.id.is_none(),
            held_out: &training.held_out,
        };
        labeller.write(&selection, &staged_labels, format, observer)?;
        let summary = context.summary;
        output.write("summary.json", format!("{:#}\n", serde_json::json!(summary)))?;
        observer.check()?;
        output.commit()?;
        Ok(Outcome { summary, models, labels: self.output.dir.join(labels) })
    }

    /// The recipe with all that the run worked out spelled out.
    fn resolved(&self, catalogue: &Catalogue, selection: &Selection) -> Result<Self> {
        let mut resolved = self.clone();
        resolved.input.nulls = selection.nulls().clone();
        resolved.output.format.get_or_insert(catalogue.format());
        resolved.som = self.som.as_ref().map(crate::SomStep::resolved).transpose()?;
        Ok(resolved)
    }

    /// Stages the recipe as `recipe.toml`, or beside it if that is the user's own file. Returns a notice then.
    fn stage(mut self, output: &mut OutputDir) -> Result<Option<String>> {
        let usual = output.dir().join("recipe.toml");
        self.input.rebase("".as_ref(), output.dir());
        // So a copy of the folder writes to itself, and not back to the original.
        self.output.dir = ".".into();
        let text = self.to_toml()?;
        let is_input = self
            .file
            .is_some_and(|file| fs::canonicalize(file).ok() == fs::canonicalize(&usual).ok());
        if is_input && fs::read(&usual).is_ok_and(|given| given != text.as_bytes()) {
            output.write("recipe-resolved.toml", text)?;
            return Ok(Some("recipe.toml is this run's input, so every setting is written to recipe-resolved.toml".to_owned()));
        }
        output.write("recipe.toml", text)?;
        Ok(None)
    }

    fn preprocessing(&self, selection: &Selection, training: &Training) -> Preprocessing {
        Preprocessing {
            features: Features {
                weight: None,
                weight_counts: false,
                order_by: None,
                ..self.features.clone()
            },
            scaling: training.scaling.clone(),
            nulls: selection.nulls().clone(),
            id: self.input.id.clone(),
            filter: self.input.filter.clone(),
        }
    }
}

fn tell_about_rows(context: &mut Context<'_>) -> Result<()> {
    let (Training { rows, counts, .. }, recipe) = (context.training, context.recipe);
    counts.lines().for_each(|line| context.notice(line));
    let spread = galsort_math::Spread::of(rows)?;
    for ((feature, variance), &weight) in
        recipe.features.values.iter().zip(spread.variance()).zip(spread.weight())
    {
        if weight == 0.0 {
            return Err(crate::Error::NeverMeasured { feature: feature.to_string() });
        } else if variance == 0.0 && recipe.fem.is_none() {
            context.notice(format!("{feature} is constant, and has no effect"));
        }
    }
    if !rows.sample_is_whole() {
        context.notice(format!("starts and medians come from a seeded sample of {SAMPLE_ROWS} rows; the fit then uses all {}", rows.row_count()));
    }
    if rows.in_memory().is_none() {
        context.notice(format!(
            "the features take more than {} of memory, so each pass reads them from a scratch file",
            recipe.output.memory
        ));
    }
    Ok(())
}
