//! A table with the columns of another, matched on a key.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt64Array, new_empty_array};

use crate::cells::{self, number};
use crate::column::{Column, Columns, vector_name};
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Error, JoinCounts, Kind, Notice, Result};

/// A key, the same however its file stores it: 401007640 matches `4.0100764e8`, but 7 does not match `007`.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Whole(i64),
    Text(Box<str>),
}

impl Key {
    fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        let padded = text.len() > 1 && text.starts_with('0') && !text.contains('.');
        let exact = |value: &f64| value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64;
        let whole = text
            .parse()
            .ok()
            .or_else(|| number(text.as_bytes()).filter(exact).map(|value| value as i64));
        match whole {
            Some(whole) if !padded => Some(Self::Whole(whole)),
            _ => (!cells::is_missing(text.as_bytes())).then(|| Self::Text(text.into())),
        }
    }
}

fn keys(array: &ArrayRef, table: &dyn Table) -> Result<Vec<Option<Key>>> {
    if let Some(whole) = array.as_primitive_opt::<arrow_array::types::Int64Type>() {
        return Ok(whole.iter().map(|key| key.map(Key::Whole)).collect());
    }
    let texts = cells::convert(array, Kind::Text)
        .map_err(|bad| bad.after(&table.columns().table, 0, "key"))?;
    Ok(texts.as_string::<i32>().iter().map(|key| Key::new(key?)).collect())
}

/// Every row of `left`, in order. The keys of `right`, and its columns in use, are held in memory.
pub(crate) struct Joined {
    left: Arc<dyn Table>,
    right: Arc<dyn Table>,
    left_key: usize,
    /// The first row of `right` with each key.
    index: HashMap<Key, u64>,
    columns: Columns,
    /// The index in `right` of each column that it adds.
    added: Vec<usize>,
    rows: u64,
    notices: Vec<Notice>,
}

impl Joined {
    /// A column of `right` whose name is taken gets the suffix `_{number}`.
    pub(crate) fn new(
        left: Arc<dyn Table>,
        right: Arc<dyn Table>,
        key: &str,
        right_key: &str,
        number: usize,
    ) -> Result<Self> {
        let (left_key, right_key) = (left.columns().find(key)?, right.columns().find(right_key)?);
        let table = right.columns().table.clone();

        let (mut index, mut counts, mut right_rows) = (HashMap::new(), JoinCounts::default(), 0);
        for chunk in right.scan(vec![Pick::Stored(right_key)])? {
            for key in keys(&chunk?.arrays[0], &*right)? {
                if let Some(key) = key {
                    counts.duplicates +=
                        u64::from(*index.entry(key).or_insert(right_rows) != right_rows);
                }
                right_rows += 1;
            }
        }
        let mut used = vec![false; right_rows as usize];
        for chunk in left.scan(vec![Pick::Stored(left_key)])? {
            for key in keys(&chunk?.arrays[0], &*left)? {
                match key.and_then(|key| index.get(&key)) {
                    Some(&row) => {
                        counts.matched += 1;
                        counts.shared +=
                            u64::from(std::mem::replace(&mut used[row as usize], true));
                    }
                    None => counts.unmatched += 1,
                }
            }
        }
        if counts.matched == 0 && counts.unmatched > 0 {
            return Err(Error::NothingJoined { table, key: key.to_owned() });
        }
        counts.unused = right_rows - counts.duplicates - (counts.matched - counts.shared);
        let mut notices =
            vec![Notice::Joined { table: table.clone(), key: key.to_owned(), counts }];

        let mut columns = left.columns().clone();
        let names = |columns: &Columns| -> HashSet<String> {
            columns.list.iter().map(|column| vector_name(&column.name).to_owned()).collect()
        };
        let (taken, own) = (names(&columns), names(right.columns()));
        let added: Vec<usize> =
            (0..right.columns().list.len()).filter(|&i| i != right_key).collect();
        let mut renamed = Vec::new();
        for column in added.iter().map(|&i| &right.columns().list[i]) {
            let (stem, element) = column.name.split_at(vector_name(&column.name).len());
            let mut name = stem.to_owned();
            while taken.contains(&name) || name != stem && own.contains(&name) {
                name += &format!("_{number}");
            }
            renamed.extend((name != stem).then(|| name.clone()));
            columns.list.push(Column { name: name + element, ..column.clone() });
        }
        columns.skipped.extend(right.columns().skipped.iter().cloned());
        renamed.dedup();
        notices.extend((!renamed.is_empty()).then_some(Notice::Renamed { table, names: renamed }));
        Ok(Self {
            left,
            right,
            left_key,
            index,
            columns,
            added,
            rows: counts.matched + counts.unmatched,
            notices,
        })
    }

    fn load_right(&self, picks: Vec<Pick>) -> Result<Vec<ArrayRef>> {
        let chunks: Vec<Chunk> = self.right.scan(picks.clone())?.collect::<Result<_>>()?;
        let whole = |i: usize| {
            let parts: Vec<&dyn Array> =
                chunks.iter().map(|chunk: &Chunk| &*chunk.arrays[i]).collect();
            match parts.is_empty() {
                true => Ok(new_empty_array(&Kind::Float64.data_type())),
                false => arrow_select::concat::concat(&parts)
                    .map_err(|error| Error::malformed(&self.right.columns().table, error)),
            }
        };
        (0..picks.len()).map(whole).collect()
    }
}

impl Table for Joined {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        Some(self.rows)
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let split = self.left.columns().list.len();
        let (mut left_picks, right_picks): (Vec<Pick>, Vec<Pick>) =
            picks.iter().partition(|pick| pick.column() < split);
        if right_picks.is_empty() {
            return self.left.scan(picks);
        }
        let right = self.load_right(
            right_picks.iter().map(|pick| pick.of(self.added[pick.column() - split])).collect(),
        )?;
        left_picks.push(Pick::Stored(self.left_key));
        let path = &self.right.columns().table;
        Ok(Box::new(self.left.scan(left_picks)?.map(move |chunk| {
            let Chunk { rows, arrays: left } = chunk?;
            let keys = keys(&left[left.len() - 1], &*self.left)?;
            let partners: UInt64Array =
                keys.into_iter().map(|key| self.index.get(&key?).copied()).collect();
            let options = arrow_select::take::TakeOptions { check_bounds: true };
            let (mut from_left, mut from_right) = (0, 0);
            let mut arrays = Vec::new();
            for pick in &picks {
                if pick.column() < split {
                    arrays.push(left[from_left].clone());
                    from_left += 1;
                    continue;
                }
                let taken =
                    arrow_select::take::take(&right[from_right], &partners, Some(options.clone()));
                let taken = taken.map_err(|error| Error::malformed(path, error))?;
                from_right += 1;
                arrays.push(pick.restore(taken));
            }
            Ok(Chunk { rows, arrays })
        })))
    }

    fn notices(&self) -> Vec<Notice> {
        [self.left.notices(), self.right.notices(), self.notices.clone()].concat()
    }
}
