//! The rows that the page lists by id, and plots.

use serde::Serialize;

use super::classes::Classes;
use super::{Heading, Packed, Run};
use crate::Quantity;

const BYTES: usize = 2_400_000;

/// The sample's rows, or as many as fit, at even steps. Each list has an entry for each.
#[derive(Serialize)]
pub(super) struct Members<'a> {
    ids: Vec<&'a str>,
    /// An `f32` place for each tabulated quantity.
    values: Vec<Packed>,
    /// A `u16` class for each view.
    classes: Vec<Packed>,
    /// A `u32`; empty without a map.
    cells: Packed,
    /// An `f32`; empty without Fisher-EM.
    probabilities: Packed,
}

impl<'a> Members<'a> {
    pub(super) fn of(
        run: &Run<'a>,
        views: &[Classes<'_>],
        quantities: &[&Quantity],
        headings: &[Heading<'_>],
    ) -> Self {
        let (all, sample) = (run.ids.len(), run.sample);
        let escaped = |byte: u8| if byte < b' ' || b"<\"\\".contains(&byte) { 6 } else { 1 };
        let ids: usize = run.ids.iter().flat_map(|id| id.bytes()).map(escaped).sum();
        let numbers = Packed::cost(4 * quantities.len() + 2 * views.len() + 8);
        let listed = all.min(BYTES / (ids.div_ceil(all.max(1)) + 3 + numbers));
        let rows = || (0..listed).map(|i| (i as u64 * all as u64 / listed as u64) as usize);
        let values = |(q, heading): (&&Quantity, &Heading<'_>)| {
            Packed::of(rows().map(|i| heading.place(q.values[i]).to_le_bytes()))
        };
        let classes = |view: &Classes<'_>| {
            Packed::of(rows().map(|i| view.partition.labels()[i].to_le_bytes()))
        };
        let cells = rows().filter_map(|i| Some(sample.map.as_ref()?.cells[i]));
        let probabilities = rows().filter_map(|i| Some(sample.memberships.get(i)?.probability));
        Self {
            ids: rows().map(|i| run.ids[i].as_str()).collect(),
            values: quantities.iter().zip(headings).map(values).collect(),
            classes: views.iter().map(classes).collect(),
            cells: Packed::of(cells.map(u32::to_le_bytes)),
            probabilities: Packed::of(probabilities.map(|p| (p as f32).to_le_bytes())),
        }
    }
}
