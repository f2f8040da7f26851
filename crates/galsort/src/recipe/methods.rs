//! The sections of a recipe that each fit one kind of model.

use galsort_fem::{FisherEm, FisherStep, Guard, Variant};
use galsort_kmeans::KMeans;
use galsort_select::{Criterion, Dbscan};
use galsort_som::{Grid, Lattice, Rule, Som, Start};
use serde::{Deserialize, Serialize};

use super::{ClassCounts, MapSize, Variants, require};
use crate::{Groups, Result, Secure};

/// The `[kmeans]` section. See [`KMeans`] for the settings that it shares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KMeansStep {
    /// The numbers of classes to fit.
    pub k: ClassCounts,
    /// The one to label the rows with, in place of galsort's choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<usize>,
    /// The starts for each k.
    pub starts: usize,
    /// The most iterations of a start.
    pub max_iterations: usize,
    /// 0 runs each start until no row changes class.
    pub tolerance: f64,
    /// The settings of the cross-check.
    pub dbscan: Dbscan,
    /// Names for sets of the selected fit's classes.
    #[serde(skip_serializing_if = "Groups::is_empty")]
    pub groups: Groups,
}

impl Default for KMeansStep {
    fn default() -> Self {
        let KMeans { starts, max_iterations, tolerance, .. } = KMeans::new(2);
        Self {
            k: ClassCounts::between(2, 10),
            select: None,
            starts,
            max_iterations,
            tolerance,
            dbscan: Dbscan::default(),
            groups: Groups::default(),
        }
    }
}

impl KMeansStep {
    /// The settings of the fit with `k` classes.
    pub fn settings(&self, k: usize, seed: u64) -> KMeans {
        let Self { starts, max_iterations, tolerance, .. } = *self;
        KMeans { k, starts, max_iterations, tolerance, seed }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_selection(self.select, &self.k, &self.groups)?;
        self.dbscan.check()?;
        self.k.list().iter().try_for_each(|&k| Ok(self.settings(k, 0).check()?))
    }
}

/// The `[som]` section. See [`Som`] for the settings that it shares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SomStep {
    /// The width and height, in cells.
    pub size: MapSize,
    /// How cells are packed.
    pub grid: Lattice,
    /// Whether opposite edges meet.
    pub torus: bool,
    /// The number of full passes over the rows.
    pub epochs: usize,
    /// How cells learn.
    pub rule: Rule,
    /// Where they begin.
    pub start: Start,
    /// The neighbourhood's first and last width; by default a quarter of the longer side, and 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma: Option<[f64; 2]>,
    /// The online rule's first and last learning rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<[f64; 2]>,
}

impl Default for SomStep {
    fn default() -> Self {
        Self {
            size: MapSize(30, 30),
            grid: Lattice::default(),
            torus: false,
            epochs: Som::DEFAULT_EPOCHS,
            rule: Rule::default(),
            start: Start::default(),
            sigma: None,
            rate: None,
        }
    }
}

impl SomStep {
    /// The settings of the map.
    pub fn settings(&self, seed: u64) -> Result<Som> {
        let Self { size: MapSize(width, height), epochs, rule, start, sigma, rate, .. } = *self;
        let usual = Som::new(Grid::new(width, height, self.grid, self.torus)?);
        Ok(Som {
            epochs,
            rule,
            start,
            sigma: sigma.unwrap_or(usual.sigma),
            rate: rate.unwrap_or(usual.rate),
            seed,
            ..usual
        })
    }

    /// The same step, with its defaults spelled out.
    pub(crate) fn resolved(&self) -> Result<Self> {
        let Som { sigma, rate, .. } = self.settings(0)?;
        Ok(Self {
            sigma: Some(sigma),
            rate: (self.rule == Rule::Online).then_some(rate),
            ..self.clone()
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        require(
            self.rate.is_none() || self.rule == Rule::Online,
            "only the online rule has a learning rate",
        )?;
        Ok(self.settings(0)?.check()?)
    }
}

/// The `[fem]` section. See [`FisherEm`] for the settings that it shares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FemStep {
    /// The numbers of classes to fit.
    pub k: ClassCounts,
    /// The models to fit.
    pub model: Variants,
    /// The number of classes to label the rows with, in place of galsort's choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<usize>,
    /// What the fit is chosen by.
    pub criterion: Criterion,
    /// The most starts of each fit.
    pub starts: usize,
    /// How the subspace is found.
    pub f_step: FisherStep,
    /// The most dimensions of the subspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<usize>,
    /// When the likelihood is kept from falling.
    pub guard: Guard,
    /// The most cycles of a start.
    pub max_iterations: usize,
    /// The change in log-likelihood per row under which a start ends.
    pub tolerance: f64,
    /// The least standard deviation of a class in any direction, in scaled units.
    pub floor: f64,
    /// What makes a row a secure member of its class.
    pub secure: Secure,
    /// Names for sets of the selected fit's classes.
    #[serde(skip_serializing_if = "Groups::is_empty")]
    pub groups: Groups,
}

impl Default for FemStep {
    fn default() -> Self {
        let FisherEm { starts, step, dimension, guard, max_iterations, tolerance, floor, .. } =
            FisherEm::new(2, Variant::DBK);
        Self {
            k: ClassCounts::between(2, 13),
            model: Variants::default(),
            select: None,
            starts,
            f_step: step,
            dimension,
            guard,
            max_iterations,
            tolerance,
            floor,
            secure: Secure::default(),
            criterion: Criterion::default(),
            groups: Groups::default(),
        }
    }
}

impl FemStep {
    /// The settings of one fit.
    pub fn settings(&self, k: usize, variant: Variant, seed: u64) -> FisherEm {
        let Self {
            starts, f_step: step, dimension, guard, max_iterations, tolerance, floor, ..
        } = *self;
        FisherEm {
            k,
            variant,
            starts,
            step,
            dimension,
            guard,
            max_iterations,
            tolerance,
            floor,
            seed,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_selection(self.select, &self.k, &self.groups)?;
        self.secure.check()?;
        self.k.list().iter().try_for_each(|&k| Ok(self.settings(k, Variant::DBK, 0).check()?))
    }
}

fn check_selection(select: Option<usize>, k: &ClassCounts, groups: &Groups) -> Result<()> {
    require(
        select.is_none_or(|select| k.list().contains(&select)),
        "the selected number of classes must be one of those in k",
    )?;
    groups.check(select.or(Some(k.list()[0]).filter(|_| k.list().len() == 1)))
}
