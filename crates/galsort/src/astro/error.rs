/// Why an astronomy step cannot run, or cannot use a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum StepError {
    #[error("give either the name of a cut or your own green valley")]
    CutOrValley,
    #[error("the cut {cut} needs {what}")]
    CutNeeds { cut: &'static str, what: String },
    #[error("the cut {cut} does not use {what}; leave it out")]
    CutIgnores { cut: &'static str, what: &'static str },
    #[error("{name} must be {expected}")]
    Setting { name: &'static str, expected: &'static str },
    #[error("the file states no redshift; give one")]
    NoRedshift,
}
