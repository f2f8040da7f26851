//! Several tables, one after another.

use std::collections::HashMap;
use std::sync::Arc;

use crate::column::{Column, Columns};
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Kind, Notice, Result};

/// Has the columns that all its parts have, matched by name.
pub(crate) struct Concatenated {
    parts: Vec<Arc<dyn Table>>,
    columns: Columns,
    /// For each column, its index in each part.
    indices: Vec<Vec<usize>>,
}

/// A kind that holds the values of both.
fn common_kind(a: Option<Kind>, b: Option<Kind>) -> Option<Kind> {
    match (a?, b?) {
        (a, b) if a == b => Some(a),
        (Kind::Text, _) | (_, Kind::Text) => Some(Kind::Text),
        (Kind::Float32 | Kind::Float64, Kind::Float32 | Kind::Float64) => Some(Kind::Float64),
        (Kind::Boolean, other) | (other, Kind::Boolean) => Some(other),
        // No type is sure to hold both, since a float would round a 64-bit id: let the values decide.
        _ => None,
    }
}

impl Concatenated {
    /// `parts` must not be empty.
    pub(crate) fn new(parts: Vec<Arc<dyn Table>>) -> Self {
        let first = parts[0].columns();
        let mut columns = Columns::new(&first.table);
        let mut merged: Vec<Result<(Column, Vec<usize>), String>> = first
            .list
            .iter()
            .enumerate()
            .map(|(i, column)| Ok((column.clone(), vec![i])))
            .collect();
        let mut extra = std::collections::BTreeSet::new();
        for part in parts[1..].iter().map(|part| part.columns()) {
            let by_name: HashMap<&str, usize> =
                part.list.iter().enumerate().map(|(i, column)| (&*column.name, i)).collect();
            let mut matched = vec![false; part.list.len()];
            for (slot, ours) in merged.iter_mut().zip(&first.list) {
                let exact =
                    by_name.get(&*ours.name).copied().filter(|_| by_name.len() == part.list.len());
                // A column that differs only by case is ours unless the first table has it too.
                let is_ours = |&i: &usize| {
                    part.list[i].name == ours.name
                        || first.list.iter().all(|other| other.name != part.list[i].name)
                };
                let Some(index) = exact.or_else(|| part.find(&ours.name).ok().filter(is_ours))
                else {
                    *slot = Err(format!("not found in {}", part.table.display()));
                    continue;
                };
                matched[index] = true;
                let (theirs, Ok((column, indices))) = (&part.list[index], &mut *slot) else {
                    continue;
                };
                if let (Some(unit), Some(other)) = (&column.unit, &theirs.unit)
                    && unit != other
                {
                    *slot = Err(format!(
                        "the unit is {unit:?}, but {other:?} in {}",
                        part.table.display()
                    ));
                    continue;
                }
                column.kind = common_kind(column.kind, theirs.kind);
                column.unit = column.unit.take().or_else(|| theirs.unit.clone());
                indices.push(index);
            }
            extra.extend(
                part.list
                    .iter()
                    .zip(matched)
                    .filter(|(_, matched)| !matched)
                    .map(|(column, _)| &column.name),
            );
        }
        let mut indices = Vec::new();
        for (slot, column) in merged.into_iter().zip(&first.list) {
            match slot {
                Ok((column, found)) => {
                    columns.list.push(column);
                    indices.push(found);
                }
                Err(reason) => columns.skip(&column.name, reason),
            }
        }
        for name in extra {
            columns.skip(name, format!("not found in {}", first.table.display()));
        }
        columns.skipped.extend(first.skipped.iter().cloned());
        Self { parts, columns, indices }
    }

    fn scan_part(&self, part: usize, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let table = &self.parts[part];
        let chunks = table
            .scan(picks.iter().map(|pick| pick.of(self.indices[pick.column()][part])).collect())?;
        Ok(Box::new(chunks.map(move |chunk| {
            let Chunk { rows, mut arrays } = chunk?;
            for (array, &pick) in
                arrays.iter_mut().zip(&picks).filter(|(_, pick)| matches!(pick, Pick::Stored(_)))
            {
                let column = &self.columns.list[pick.column()];
                *array = pick
                    .shape(array, column.kind)
                    .map_err(|bad| bad.after(&table.columns().table, 0, &column.name))?;
            }
            Ok(Chunk { rows, arrays })
        })))
    }
}

impl Table for Concatenated {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn rows(&self) -> Option<u64> {
        self.parts.iter().map(|part| part.rows()).sum()
    }

    fn scans_quickly(&self) -> bool {
        self.parts.iter().all(|part| part.scans_quickly())
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let scan = move |part| {
            self.scan_part(part, picks.clone())
                .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        };
        Ok(Box::new((0..self.parts.len()).flat_map(scan)))
    }

    fn notices(&self) -> Vec<Notice> {
        // What the first part skips is among our own skipped columns.
        let first = self.parts[0]
            .notices()
            .into_iter()
            .filter(|notice| !matches!(notice, Notice::SkippedColumns { .. }));
        first
            .chain(self.parts[1..].iter().flat_map(|part| part.notices()))
            .chain(self.columns.notices())
            .collect()
    }
}
