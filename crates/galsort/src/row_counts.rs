//! What became of a catalogue's rows.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Error, Result, Status};

/// What became of a catalogue's rows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct RowCounts {
    /// All rows.
    pub read: u64,
    /// Those that gave a result.
    pub used: u64,
    /// The others, by reason. An astronomy step tells only the first ten reasons apart.
    pub left_out: BTreeMap<String, u64>,
}

impl RowCounts {
    /// Counts rows that have the same status.
    pub(crate) fn add(&mut self, status: &str, rows: u64) {
        self.read += rows;
        if status == Status::OK_WORD {
            self.used += rows;
        } else if let Some(earlier) = self.left_out.get_mut(status) {
            *earlier += rows;
        } else if rows > 0 {
            self.left_out.insert(status.to_owned(), rows);
        }
    }

    /// Counts a batch, given the words for each status.
    pub(crate) fn count(&mut self, statuses: &[Status], words: &[String]) {
        let mut counts = vec![0; words.len()];
        statuses.iter().for_each(|status| counts[usize::from(status.0)] += 1);
        words.iter().zip(counts).for_each(|(status, rows)| self.add(status, rows));
    }

    /// A line for each reason for leaving rows out.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let others = self.read - self.used - self.left_out.values().sum::<u64>();
        let others = (others > 0).then_some(("other reasons, given in the output", others));
        let reasons = self.left_out.iter().map(|(reason, &rows)| (reason.as_str(), rows));
        let line = |(reason, rows)| format!("{rows} of {} rows left out: {reason}", self.read);
        reasons.chain(others).map(line)
    }

    /// A run in which every row is left out has failed.
    pub(crate) fn require_some(&self) -> Result<()> {
        if self.used > 0 {
            return Ok(());
        }
        let commonest = self.left_out.iter().max_by_key(|(_, rows)| **rows);
        let commonest = commonest.map(|(reason, _)| reason.clone());
        Err(Error::NoUsableRow { read: self.read, commonest })
    }
}
