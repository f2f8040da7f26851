//! Classifying a catalogue with a saved model.

use std::path::{Path, PathBuf};

use galsort_io::{AtomicFile, Format};

use crate::labels::Labeller;
use crate::{Input, Model, Observer, Result, RowCounts};

/// Labels every row of some tables with a model file, in bounded memory.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assign {
    /// The model file.
    pub model: PathBuf,
    /// The tables. Their id is by default the one of the fit, and their nulls add to the model's.
    pub input: Input,
    /// Whether to classify rows that lack some features, even if the fit left such rows out.
    pub gaps: bool,
}

impl Assign {
    /// Writes the labels to `output`, in the format that its extension names.
    pub fn run(&self, output: &Path, observer: &dyn Observer) -> Result<RowCounts> {
        let format = Format::of_path(output)?;
        let mut model = Model::open(&self.model)?;
        model.preprocessing.features.gaps |= self.gaps;
        let fitted = &model.preprocessing;
        let catalogue = self.input.open()?;
        let file = AtomicFile::new(
            output,
            &[catalogue.files(), std::slice::from_ref(&self.model)].concat(),
        )?;

        let mut input = self.input.clone();
        input.id = input.id.or(fitted.id.clone().filter(|id| catalogue.column(id).is_ok()));
        if let (Some(filter), None) = (&fitted.filter, &input.filter) {
            observer.notice(&format!(
                "the model was fitted to rows with {filter}; that condition is not applied here"
            ));
        }
        let selection = fitted.select(&input, &catalogue, observer)?;

        let labeller = Labeller {
            features: &fitted.features,
            scaling: &fitted.scaling,
            models: std::slice::from_ref(&model),
            numbered: input.id.is_none(),
            held_out: &[],
        };
        let counts = labeller.write(&selection, file.path(), format, observer, |_| ())?;
        file.commit()?;
        counts.lines().for_each(|line| observer.notice(&line));
        Ok(counts)
    }
}
