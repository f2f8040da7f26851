//! The options of the commands that make classes.

use galsort::{ClassCounts, EvidenceStep, Groups};

use crate::failure::{Failure, Result};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Evidence")]
pub(crate) struct ClassArgs {
    /// Name a set of classes, as in red=1..3; it becomes a column of the labels (repeatable)
    #[arg(long, value_name = "NAME=CLASSES", value_parser = group)]
    group: Vec<(String, ClassCounts)>,
    /// The resamples that test each class's stability; 0 for none
    #[arg(long, value_name = "N", default_value_t = EvidenceStep::default().bootstrap)]
    bootstrap: usize,
    /// Refit without these features, or those that use these columns, and compare (repeatable, one refit each)
    #[arg(long, value_name = "NAME,...", allow_hyphen_values = true)]
    without: Vec<String>,
}

impl ClassArgs {
    pub(crate) fn groups(&self) -> Result<Groups> {
        let groups = Groups(self.group.iter().cloned().collect());
        if groups.0.len() < self.group.len() {
            return Err(Failure::Usage("a group is named twice".to_owned()));
        }
        Ok(groups)
    }

    pub(crate) fn add_tests(&self, evidence: &mut EvidenceStep) {
        let names = |list: &String| list.split(',').map(|name| name.trim().to_owned()).collect();
        evidence.without = self.without.iter().map(names).collect();
        evidence.bootstrap = self.bootstrap;
    }
}

fn group(text: &str) -> std::result::Result<(String, ClassCounts), String> {
    let (name, classes) = text.rsplit_once('=').ok_or("expected NAME=CLASSES, such as red=1..3")?;
    Ok((
        name.trim().to_owned(),
        classes.parse().map_err(|error: galsort::Error| error.to_string())?,
    ))
}
