//! Cuts on the probability of membership (Siudek et al. 2018, Appendix B).

use galsort_fem::Membership;
use galsort_math::Error as MathError;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The probabilities that make a row a secure member of its class.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Secure {
    /// The best class's probability must be over this.
    pub first: f64,
    /// The runner-up's must be under this.
    pub second: f64,
}

impl Default for Secure {
    fn default() -> Self {
        Self { first: 0.5, second: 0.45 }
    }
}

impl Secure {
    /// Whether a row meets both.
    pub fn holds(&self, membership: &Membership) -> bool {
        membership.probability > self.first && membership.second_probability < self.second
    }

    /// The share of the rows that meet both; NaN if there are none.
    pub fn share<'a>(&self, members: impl IntoIterator<Item = &'a Membership>) -> f64 {
        let count = |(kept, all), member| (kept + f64::from(self.holds(member)), all + 1.0);
        let (kept, all) = members.into_iter().fold((0.0, 0.0), count);
        kept / all
    }

    /// Checks that both are probabilities.
    pub fn check(&self) -> Result<(), Error> {
        [self.first, self.second].into_iter().try_for_each(|cut| {
            let name = "the probabilities of a secure member";
            Ok(MathError::check_setting(name, cut, "from 0 to 1", (0.0..=1.0).contains(&cut))?)
        })
    }
}

/// The share of the rows whose best class has a probability over `cut`; NaN if there are none.
pub fn share_over<'a>(cut: f64, members: impl IntoIterator<Item = &'a Membership>) -> f64 {
    Secure { first: cut, second: 1.0 }.share(members)
}
