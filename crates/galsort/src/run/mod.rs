//! The one path through the program: read, fit, label, write.

mod canvas;
mod columns;
mod context;
mod describe;
mod evidence;
mod fem;
mod figures;
mod findings;
mod kmeans;
mod report;
mod som;
mod stack;
mod tables;
mod training;

use std::fs;
use std::path::PathBuf;

use galsort_io::{Catalogue, OutputDir, Selection};
use galsort_math::{RowSource, Silent, Spread};

use self::context::Context;
use self::stack::Stacker;
use self::training::Training;
use crate::astro::Stacks;
use crate::labels::Labeller;
use crate::store::{Room, SAMPLE_ROWS};
use crate::{
    Features, Input, Method, Model, Observer, Preprocessing, Recipe, Result, Sample, Summary,
};

/// What a run found. Its files are in the recipe's output folder.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The contents of `summary.json`.
    pub summary: Summary,
    /// The models that labelled the rows.
    pub models: Vec<Model>,
    /// The rows behind the evidence, with their values and every labelling.
    pub sample: Sample,
    /// The stacked spectra, if the recipe asked for them.
    pub stacks: Option<Stacks>,
    /// The figures, unless the report was turned off.
    pub figures: Vec<crate::figures::RunFigure>,
    /// The labels table.
    pub labels: PathBuf,
    /// `report.html`, unless it was turned off.
    pub report: Option<PathBuf>,
}

impl Recipe {
    /// Runs the recipe. Its files appear together at the end; if it fails, the folder stays as it was.
    pub fn run(&self, observer: &dyn Observer) -> Result<Outcome> {
        self.check()?;
        let catalogue = self.input.open()?;
        let query = self.features.query(&self.input, &catalogue)?;
        let format = self.output.format.unwrap_or(catalogue.format());
        let second = self.coverage.as_ref().map(Input::open).transpose()?;
        let stacker =
            self.stack.as_ref().map(|step| Stacker::open(step, &self.input)).transpose()?;
        let spectra = stacker.as_ref().map(|stacker| stacker.table.inputs_at(&self.output.dir));
        let spectra = spectra.transpose()?.unwrap_or_default();
        let tables = second.iter().chain([&catalogue]).flat_map(Catalogue::files);
        let inputs: Vec<&PathBuf> =
            tables.chain(&self.file).chain(&self.evidence.compare_models).chain(&spectra).collect();
        let mut output = OutputDir::begin(&self.output.dir, &inputs)?;
        // Names that are someone else's are refused before the fit, not after it.
        let labels = format!("labels.{}", format.extension());
        let staged_labels = output.stage(&labels)?;
        output.stage("summary.json")?;
        self.output.report.then(|| output.stage(report::FILE)).transpose()?;

        let selection = catalogue.select(&query)?;
        let mut notices: Vec<String> =
            selection.notices().iter().map(ToString::to_string).collect();
        notices.extend(self.resolved(&catalogue, &selection)?.stage(&mut output)?);
        notices.iter().for_each(|notice| observer.notice(notice));
        let scratch = output.scratch().to_owned();
        let room = Room { bytes: self.output.memory.0, scratch: &scratch };
        let training = Training::read(self, &selection, room, observer)?;
        let preprocessing = self.preprocessing(&selection, &training);
        let (fitted, sampled) = (training.rows.row_count(), training.rows.sample().len());
        let summary = Summary { notices, ..Summary::new(self, &training.counts, fitted, sampled) };
        let mut context = Context {
            recipe: self,
            training: &training,
            preprocessing: &preprocessing,
            room,
            observer,
            output: &mut output,
            summary,
            sample: Sample::default(),
        };
        tell_about_rows(&mut context)?;
        // Whatever may be misspelled is read before the fit, too.
        let others = columns::read(&catalogue, &selection, &mut context)?;
        let second = self.coverage.as_ref().zip(second.as_ref());
        let second = second
            .map(|(input, tables)| preprocessing.select(input, tables, &Silent))
            .transpose()?;

        let models = self.fit(&mut context)?;
        describe::run(others, &mut context)?;
        for model in &models {
            if let Method::Som { map, hits } = &model.method {
                canvas::run(map, hits, second.as_ref(), &mut context)?;
            }
        }
        let stacks =
            stacker.map(|stacker| stacker.run(&models, &selection, &mut context)).transpose()?;

        let labeller = Labeller {
            features: &self.features,
            scaling: &training.scaling,
            models: &models,
            numbered: self.input.id.is_none(),
            held_out: &training.held_out,
        };
        let mut ids = Vec::new();
        labeller.write(&selection, &staged_labels, format, observer, |batch| {
            if self.output.report {
                ids.extend(report::ids(batch, training.sampled_in(batch), !labeller.numbered));
            }
        })?;
        let figures = figures::run(&models, stacks.as_ref(), &mut context)?;
        let report = report::run(&figures, stacks.as_ref(), &ids, &inputs, &labels, &mut context)?;
        let Context { summary, sample, .. } = context;
        tables::write(&summary, &sample, &models, &mut output)?;
        output.write("summary.json", format!("{:#}\n", serde_json::json!(summary)))?;
        observer.check()?;
        output.commit()?;
        Ok(Outcome {
            summary,
            models,
            sample,
            stacks,
            figures,
            labels: self.output.dir.join(labels),
            report,
        })
    }

    /// Fits and saves each kind of model.
    fn fit(&self, context: &mut Context<'_>) -> Result<Vec<Model>> {
        let mut models = Vec::new();
        models.extend(self.kmeans.as_ref().map(|step| kmeans::run(step, context)).transpose()?);
        models.extend(self.som.as_ref().map(|step| som::run(step, context)).transpose()?);
        models.extend(self.fem.as_ref().map(|step| fem::run(step, context)).transpose()?);
        for model in &models {
            context.save(&format!("{}.model", model.method.name()), model)?;
        }
        Ok(models)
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
        self.rebase_inputs("".as_ref(), output.dir());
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
    // A feature that varies in the sample varies in the whole, which then needs no pass.
    let mut spread = Spread::of(&rows.sample())?;
    if spread.variance().contains(&0.0) {
        spread = Spread::of(rows)?;
    }
    for ((feature, variance), &weight) in
        recipe.features.values.iter().zip(spread.variance()).zip(spread.weight())
    {
        if weight == 0.0 {
            return Err(crate::Error::NeverMeasured { feature: feature.to_string() });
        } else if variance == 0.0 && recipe.fem.is_none() {
            context.notice(format!("{feature} is constant, and has no effect"));
        }
    }
    if recipe.features.order_by.is_some() && recipe.kmeans.is_none() && recipe.fem.is_none() {
        context.notice("a map has no classes to number, so the order of classes has no effect");
    }
    if !rows.sample_is_whole() {
        context.notice(format!("starts, medians, the evidence and the tables come from a seeded sample of {SAMPLE_ROWS} rows; the fit itself uses all {}", rows.row_count()));
    }
    if rows.in_memory().is_none() {
        context.notice(format!(
            "the features take more than {} of memory, so each pass reads them from a scratch file",
            recipe.output.memory
        ));
    }
    Ok(())
}
