use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// One of the twelve discriminative latent mixture models.
///
/// A name reads *inside* `B` *outside*. Inside the subspace the covariance is full (`D`), diagonal
/// (`Aj`) or isotropic (`A`). A `k` makes that part differ between classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Variant {
    pub(crate) shape: Shape,
    pub(crate) inside_per_class: bool,
    pub(crate) outside_per_class: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Full,
    Diagonal,
    Isotropic,
}

impl Variant {
    /// The model of Siudek et al. 2018: one full covariance inside, and each class's own noise outside.
    pub const DBK: Self =
        Self { shape: Shape::Full, inside_per_class: false, outside_per_class: true };

    /// All twelve, in the order of the literature.
    pub fn all() -> Vec<Self> {
        use Shape::{Diagonal, Full, Isotropic};
        let insides = [
            (Full, true),
            (Full, false),
            (Diagonal, true),
            (Isotropic, true),
            (Diagonal, false),
            (Isotropic, false),
        ];
        let both = |(shape, inside_per_class)| {
            [true, false].map(|outside_per_class| Self {
                shape,
                inside_per_class,
                outside_per_class,
            })
        };
        insides.into_iter().flat_map(both).collect()
    }

    /// The free parameters of `k` classes in `p` features with a subspace of `d` dimensions, as
    /// Bouveyron & Brunet count them: means outside the subspace are not counted.
    pub fn parameters(self, k: usize, p: usize, d: usize) -> usize {
        let triangle = d * (d + 1) / 2;
        let inside = match self.shape {
            Shape::Full => triangle,
            Shape::Diagonal => d,
            Shape::Isotropic => d.min(1),
        };
        let copies = |per_class: bool| if per_class { k } else { 1 };
        let variances = inside * copies(self.inside_per_class) + copies(self.outside_per_class);
        (k + k * d + d * p + variances).saturating_sub(1 + triangle)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let k = |per_class: bool| if per_class { "k" } else { "" };
        let (letter, j) = match self.shape {
            Shape::Full => ("D", ""),
            Shape::Diagonal => ("A", "j"),
            Shape::Isotropic => ("A", ""),
        };
        f.pad(&[letter, k(self.inside_per_class), j, "B", k(self.outside_per_class)].concat())
    }
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named =
            Self::all().into_iter().find(|variant| variant.to_string().eq_ignore_ascii_case(name));
        named.ok_or_else(|| Error::UnknownVariant(name.to_owned()))
    }
}

impl TryFrom<String> for Variant {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<Variant> for String {
    fn from(variant: Variant) -> Self {
        variant.to_string()
    }
}
