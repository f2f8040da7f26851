use std::collections::BTreeMap;
use std::fmt::Display;

use super::StepError;

/// The status of a row that was used.
pub(super) const OK: &str = "ok";
/// Reasons that name a file are all different, so only this many are told apart.
const MOST_REASONS: usize = 10;

/// What became of a step's rows, and what the user should be told.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// The rows that were read.
    pub read: u64,
    /// The rows that gave a result.
    pub used: u64,
    /// The first ten reasons for leaving a row out, each with its number of rows.
    pub left_out: BTreeMap<String, u64>,
    /// Anything else worth knowing.
    pub notices: Vec<String>,
}

impl Report {
    pub(super) fn with_notices(notices: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            notices: notices.into_iter().map(|notice| notice.to_string()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn count(&mut self, status: &str) {
        self.read += 1;
        if status == OK {
            self.used += 1;
        } else if let Some(rows) = self.left_out.get_mut(status) {
            *rows += 1;
        } else if self.left_out.len() < MOST_REASONS {
            self.left_out.insert(status.to_owned(), 1);
        }
    }

    /// A run in which every row is left out has failed.
    pub(super) fn require_some(&self) -> Result<(), StepError> {
        let commonest = || {
            self.left_out.iter().max_by_key(|(_, rows)| **rows).map(|(reason, _)| reason.clone())
        };
        if self.used > 0 { Ok(()) } else { Err(StepError::NothingUsable { reason: commonest() }) }
    }

    /// The notices, then a line for each reason for leaving rows out.
    pub fn lines(&self) -> Vec<String> {
        let others = self.read - self.used - self.left_out.values().sum::<u64>();
        let reasons = self.left_out.iter().map(|(reason, rows)| (reason.as_str(), *rows));
        let left_out = reasons
            .chain([("other reasons, given in the output", others)])
            .filter(|(_, rows)| *rows > 0);
        let line = |(reason, rows)| format!("{rows} of {} rows left out: {reason}", self.read);
        self.notices.iter().cloned().chain(left_out.map(line)).collect()
    }
}

/// Why the filter leaves a row out, if it does.
pub(super) fn filtered(passes: Option<bool>) -> Option<&'static str> {
    match passes {
        Some(true) => None,
        Some(false) => Some("fails the condition"),
        None => Some("a value in the condition is missing"),
    }
}
