use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::recipe::require;
use crate::{ClassCounts, Result};

/// Names for sets of classes, such as `red = "1..3"`. The numbers are those of the labels, from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Groups(pub BTreeMap<String, ClassCounts>);

impl Groups {
    /// Whether no group is named.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names, in the order of their lowest classes.
    pub fn names(&self) -> Vec<&str> {
        let mut groups: Vec<_> = self.0.iter().collect();
        groups.sort_by_key(|(_, classes)| classes.list().first());
        groups.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The group of a class that counts from 0, if it is in one.
    pub fn of(&self, class: usize) -> Option<&str> {
        let group = self.0.iter().find(|(_, classes)| classes.list().contains(&(class + 1)));
        group.map(|(name, _)| name.as_str())
    }

    /// Checks them against the number of classes, if that is known.
    pub(crate) fn check(&self, classes: Option<usize>) -> Result<()> {
        let mut named: Vec<usize> = self.0.values().flat_map(ClassCounts::list).copied().collect();
        named.sort_unstable();
        require(
            self.is_empty() || classes.is_some(),
            "groups name the classes of one fit; give a single k, or select one",
        )?;
        require(
            named.last().copied() <= classes,
            "a group names a class that the fit does not have",
        )?;
        require(named.is_sorted_by(|a, b| a < b), "a class is in two groups")?;
        require(self.0.keys().all(|name| !name.trim().is_empty()), "a group has no name")
    }
}
