//! Published selections of galaxies, as data that can both classify and be drawn.

mod diagram;
mod published;

pub use diagram::{Condition, Curve, Diagram, Region};

use crate::{Cosmology, Error};

/// A named, cited division of a plane into classes.
#[derive(Debug, Clone, Copy)]
pub struct Cut {
    /// The name that selects it, such as `uvj-williams09`.
    pub name: &'static str,
    /// The horizontal quantity. `None` if the cut needs only `y`.
    pub x: Option<&'static str>,
    /// The vertical quantity.
    pub y: &'static str,
    /// Where it was published.
    pub source: &'static str,
    /// The redshifts that it holds for, ends included, if its source gives them.
    pub redshifts: Option<[f64; 2]>,
    /// Whether its boundaries move with redshift.
    pub evolves: bool,
    /// What else limits its use.
    pub note: Option<&'static str>,
    /// Which of its numbers we could not check against a second source.
    pub unverified: Option<&'static str>,
    draw: fn(f64, &Cosmology) -> Diagram,
}

impl Cut {
    /// Every built-in cut.
    pub fn all() -> &'static [Self] {
        &published::CUTS
    }

    /// The built-in cut of this name.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        Self::all().iter().find(|cut| cut.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::UnknownCut {
                name: name.into(),
                known: Self::all().iter().map(|cut| cut.name).collect(),
            }
        })
    }

    /// Whether its boundaries depend on the cosmology.
    pub fn uses_cosmology(&self) -> bool {
        let at = |h0| (self.draw)(1.0, &Cosmology { h0, ..Cosmology::default() });
        at(50.0) != at(100.0)
    }

    /// The boundaries at a redshift. `None` outside the cut's range, and if the cut evolves but no redshift is given.
    pub fn diagram(&self, redshift: Option<f64>, cosmology: &Cosmology) -> Option<Diagram> {
        let holds = match (redshift, self.redshifts) {
            (Some(z), Some([low, high])) => (low..=high).contains(&z),
            _ => !self.evolves,
        };
        holds.then(|| (self.draw)(redshift.unwrap_or(0.0), cosmology))
    }
}
