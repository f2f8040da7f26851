use std::fmt::Display;

use crate::{RowCounts, Status};

pub(super) const OK: &str = Status::OK_WORD;
/// Reasons that name a file are all different, so only this many are told apart.
const MOST_REASONS: usize = 10;

/// What became of a step's rows, and what the user should be told.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// The rows that were read, used and left out.
    pub rows: RowCounts,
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
        let reasons = &self.rows.left_out;
        if status == OK || reasons.len() < MOST_REASONS || reasons.contains_key(status) {
            self.rows.add(status, 1);
        } else {
            self.rows.read += 1;
        }
    }

    /// The notices, then a line for each reason for leaving rows out.
    pub fn lines(&self) -> Vec<String> {
        self.notices.iter().cloned().chain(self.rows.lines()).collect()
    }
}

/// Why the condition leaves a row out, if it does.
pub(super) fn filtered(passes: Option<bool>) -> Option<&'static str> {
    let status = Status::of_condition(passes);
    (status != Status::OK).then(|| Status::GENERAL_WORDS[usize::from(status.0)])
}
