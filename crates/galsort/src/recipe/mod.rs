//! A run, written down. Every fitting command builds a [`Recipe`], and every run leaves one behind.

mod evidence;
mod methods;
mod values;

use std::fs;
use std::path::{Path, PathBuf};

use galsort_io::Format;
use serde::{Deserialize, Serialize};

pub(crate) use self::evidence::features_without;
pub use self::evidence::{ClassStacks, EvidenceStep};
pub use self::methods::{FemStep, KMeansStep, SomStep};
pub use self::values::{Bytes, ClassCounts, MapSize, Variants};
use crate::astro::PcaStep;
use crate::figures::{FigureSettings, FigureSpec};
use crate::input::rebased;
use crate::{Error, Features, Input, Result};

/// The version of the recipe format that this release writes.
const VERSION: u32 = 1;

/// Everything that decides a run's results. `docs/recipes.md` lists the keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// The version of the format.
    pub version: u32,
    /// The seed of every random choice.
    pub seed: u64,
    /// The share of the usable rows to keep out of the fit, and test it on.
    pub holdout: f64,
    /// The tables.
    pub input: Input,
    /// What the models see of each row.
    pub features: Features,
    /// Fits k-means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kmeans: Option<KMeansStep>,
    /// Trains a self-organising map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub som: Option<SomStep>,
    /// Fits Fisher-EM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fem: Option<FemStep>,
    /// What the classes are tested by, described by and compared with.
    pub evidence: EvidenceStep,
    /// A second catalogue to lay on the map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Input>,
    /// Stacks the spectra of each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<ClassStacks>,
    /// Finds the eigenspectra, and each spectrum's angles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pca: Option<PcaStep>,
    /// What holds for all figures.
    pub figures: FigureSettings,
    /// Figures of the user's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figure: Vec<FigureSpec>,
    /// Where the results go.
    pub output: Output,
    /// The file that the recipe was read from, which the run will not overwrite.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

/// Where a run's results go, and what it may use on the way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    /// The folder.
    pub dir: PathBuf,
    /// The format of the labels; by default the input's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// Whether to write the report and the figures.
    pub report: bool,
    /// Features that take more memory than this are kept in a scratch file in the folder.
    pub memory: Bytes,
}

impl Default for Output {
    fn default() -> Self {
        Self { dir: "galsort-out".into(), format: None, report: true, memory: Bytes(2 << 30) }
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            version: VERSION,
            seed: 0,
            holdout: 0.0,
            input: Input::default(),
            features: Features::default(),
            kmeans: None,
            som: None,
            fem: None,
            evidence: EvidenceStep::default(),
            coverage: None,
            stack: None,
            pca: None,
            figures: FigureSettings::default(),
            figure: Vec::new(),
            output: Output::default(),
            file: None,
        }
    }
}

impl Recipe {
    /// Reads a recipe. Its paths are relative to its own folder, and come back relative to the working one.
    pub fn open(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(Error::reading(path))?;
        let mut recipe = Self::parse(&text, path)?;
        recipe.rebase(path.parent().unwrap_or(Path::new("")), Path::new(""));
        Ok(Self { file: Some(path.to_owned()), ..recipe })
    }

    /// Parses a recipe, and leaves its paths as they are. Messages call it `name`.
    pub fn parse(text: &str, name: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let malformed = |error: toml::de::Error| {
            let before = text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
            let (line, problem) =
                (before.matches('\n').count() + 1, error.message().replace('\n', "; "));
            Error::MalformedRecipe { path: name.to_owned(), line, problem }
        };
        // A newer recipe would otherwise be blamed for its first new key.
        match toml::from_str::<Versioned>(text).map_err(malformed)?.version {
            Some(version) if version > VERSION => {
                Err(Error::Newer { path: name.to_owned(), version })
            }
            _ => toml::from_str(text).map_err(malformed),
        }
    }

    /// The recipe as TOML, with its paths as they are.
    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(self)?)
    }

    /// Makes paths that are relative to the folder `from` relative to the folder `to`.
    pub fn rebase(&mut self, from: &Path, to: &Path) {
        self.rebase_inputs(from, to);
        // Through a file inside it, so that the folder itself comes out as `.`.
        let inside = rebased(&self.output.dir.join("file"), from, to);
        let folder = inside.parent().filter(|folder| !folder.as_os_str().is_empty());
        self.output.dir = folder.unwrap_or(Path::new(".")).to_owned();
    }

    pub(crate) fn rebase_inputs(&mut self, from: &Path, to: &Path) {
        self.input.rebase(from, to);
        self.templates_mut().flatten().for_each(|path| *path = rebased(path, from, to));
        self.coverage.iter_mut().for_each(|second| second.rebase(from, to));
        self.evidence.compare_models.iter_mut().for_each(|path| *path = rebased(path, from, to));
    }

    /// Checks all that can be checked without reading a table.
    pub fn check(&self) -> Result<()> {
        let fits = self.kmeans.is_some() || self.som.is_some() || self.fem.is_some();
        require(fits, "the recipe fits nothing; add a [kmeans], [som] or [fem] section")?;
        require(
            (0.0..1.0).contains(&self.holdout),
            "the holdout must be at least 0 and less than 1",
        )?;
        require(i64::try_from(self.seed).is_ok(), "the seed must be less than 2^63")?;
        self.features.check()?;
        let weighs_errors = self.kmeans.is_some() || self.som.is_some();
        require(
            weighs_errors || self.features.errors.is_empty(),
            "Fisher-EM does not use errors; leave them out",
        )?;
        self.kmeans.iter().try_for_each(KMeansStep::check)?;
        self.som.iter().try_for_each(SomStep::check)?;
        self.fem.iter().try_for_each(FemStep::check)?;
        if let Some(second) = &self.coverage {
            require(self.som.is_some(), "coverage is measured on a map; add a [som] section")?;
            require(
                second.id.is_none() && second.carry.is_empty(),
                "the second catalogue is only counted, so it has no id or columns to carry",
            )?;
        }
        self.stack.iter().try_for_each(|stack| stack.check(self))?;
        self.check_figures()?;
        self.evidence.check(self)
    }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Settings(otherwise)) }
}
