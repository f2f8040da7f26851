use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run failed. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot use a scratch file in {}: {cause}", folder.display())]
    Scratch { folder: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {problem}", path.display())]
    MalformedRecipe { path: PathBuf, line: usize, problem: String },
    #[error("{} is not a galsort model file", path.display())]
    NotAModel { path: PathBuf },
    #[error("{} is damaged: {problem}; copy it again, or run its recipe again", path.display())]
    DamagedModel { path: PathBuf, problem: String },
    #[error("{} has format version {version}, from a newer galsort; upgrade to read it", path.display())]
    Newer { path: PathBuf, version: u32 },
    #[error("expected {expected}, not {text:?}")]
    Unreadable { text: String, expected: &'static str },
    #[error("figure {name:?}: {problem}")]
    Figure { name: String, problem: String },
    #[error(transparent)]
    Plot(#[from] galsort_plot::Error),
    #[error("{0}")]
    Settings(&'static str),
    #[error(
        "{feature} has no error, but other features have; give one for a column that it uses (a constant will do)"
    )]
    ExactFeature { feature: String },
    #[error("{feature} is missing in every row; leave it out")]
    NeverMeasured { feature: String },
    #[error("no feature is {name} or uses a column of that name, so a refit cannot leave it out")]
    NoSuchFeature { name: String },
    #[error(
        "{name} has {values} distinct values, and a classification to compare with needs from 1 to {most}; give it edges, or describe it instead"
    )]
    NotClasses { name: String, values: usize, most: usize },
    #[error("none of the {read} rows can be used{}", commonest.as_ref().map_or(String::new(), |reason| format!("; the commonest reason: {reason}")))]
    NoUsableRow { read: u64, commonest: Option<String> },
    #[error("cannot write the recipe: {0}")]
    UnwritableRecipe(#[from] toml::ser::Error),
    #[error("cannot write the model: {0}")]
    UnwritableModel(#[from] bincode::error::EncodeError),
    #[error(transparent)]
    Math(#[from] galsort_math::Error),
    #[error(transparent)]
    KMeans(#[from] galsort_kmeans::Error),
    #[error(transparent)]
    Som(#[from] galsort_som::Error),
    #[error(transparent)]
    Select(galsort_select::Error),
    #[error(transparent)]
    Fem(#[from] galsort_fem::Error),
    /// A table could not be read, queried or written.
    #[error(transparent)]
    Table(#[from] galsort_io::Error),
    /// A spectrum or an astronomical setting cannot be used.
    #[error(transparent)]
    Astro(#[from] galsort_astro::Error),
    /// An astronomy step cannot run.
    #[error(transparent)]
    AstroStep(#[from] crate::astro::StepError),
}

impl From<galsort_select::Error> for Error {
    fn from(error: galsort_select::Error) -> Self {
        match error {
            galsort_select::Error::Math(error) => Self::Math(error),
            other => Self::Select(other),
        }
    }
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
