//! The first pass, which learns what only whole columns show: sentinels, and the types in plain text.

use arrow_array::cast::AsArray;

use crate::cells::{self, KindGuess};
use crate::sentinels::Tally;
use crate::table::{Chunk, Pick, Table, map_in_parallel};
use crate::{Query, Result};

pub(super) struct Survey {
    pub rows: u64,
    /// One for each pick, in order; each is blank for a pick that it does not apply to.
    pub findings: Vec<(Tally, KindGuess)>,
    /// All the picks of the whole table, if they fit the budget.
    pub cache: Option<Vec<Chunk>>,
}

/// `declared` has the listed nulls of each column of the table.
pub(super) fn survey(
    table: &dyn Table,
    picks: &[Pick],
    declared: &[Vec<f64>],
    query: &Query,
) -> Result<Survey> {
    let untyped = |column: usize| table.columns().list[column].kind.is_none();
    let may_fit = table
        .rows()
        .is_none_or(|rows| rows.saturating_mul(8 * picks.len() as u64) <= query.cache_bytes as u64);
    let wanted = |&i: &usize| match picks[i] {
        Pick::Number(column) => may_fit || query.nulls.detect || !declared[column].is_empty(),
        Pick::Stored(column) => may_fit || untyped(column),
    };
    let read: Vec<usize> = (0..picks.len()).filter(wanted).collect();
    let blank = |pick: &Pick| (Tally::of(&[], &declared[pick.column()]), KindGuess::default());
    let mut survey = Survey {
        rows: 0,
        findings: picks.iter().map(blank).collect(),
        cache: may_fit.then(Vec::new),
    };
    if let Some(rows) = table.rows().filter(|_| read.is_empty()) {
        return Ok(Survey { rows, cache: None, ..survey });
    }

    let examine = |chunk: Chunk| {
        let finding = |(array, &i)| match picks[i] {
            Pick::Number(column) => {
                (Tally::of(cells::numbers(array), &declared[column]), KindGuess::default())
            }
            Pick::Stored(column) if untyped(column) => {
                (blank(&picks[i]).0, KindGuess::of(AsArray::as_string(array)))
            }
            Pick::Stored(_) => blank(&picks[i]),
        };
        Ok((chunk.arrays.iter().zip(&read).map(finding).collect::<Vec<_>>(), chunk))
    };
    let mut bytes = 0;
    for examined in
        map_in_parallel(table.scan(read.iter().map(|&i| picks[i]).collect())?, 8, examine)
    {
        let (findings, chunk) = examined?;
        survey.rows += chunk.rows as u64;
        for ((tally, guess), &i) in findings.iter().zip(&read) {
            survey.findings[i].0.merge(tally);
            survey.findings[i].1.merge(*guess);
        }
        bytes += chunk.arrays.iter().map(|array| array.get_array_memory_size()).sum::<usize>();
        match &mut survey.cache {
            Some(cache) if bytes <= query.cache_bytes => cache.push(chunk),
            _ => survey.cache = None,
        }
    }
    Ok(survey)
}
