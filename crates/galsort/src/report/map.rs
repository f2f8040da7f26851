//! What the map can be coloured by. Only the cells that hold rows of the sample are stored.

use galsort_plot::Ramp;
use galsort_select::Partition;
use rayon::prelude::*;
use serde::Serialize;

use super::classes::Classes;
use super::{Budget, Heading, Packed, Run};
use crate::{Quantity, Result};

pub(super) const RAMP: Ramp = Ramp::Sequential;
const BYTES: usize = 3_200_000;
/// The shade of the top of a range. The next one means no value.
const BRIGHTEST: u8 = 254;

#[derive(Serialize)]
pub(super) struct Map<'a> {
    /// The difference between each stored cell's number and the last one's, from 0.
    steps: Vec<usize>,
    /// The sample's rows in each.
    rows: Vec<u32>,
    /// For the first views, as far as they fit: each cell's commonest class, as a `u16`.
    classes: Vec<Packed>,
    /// The described quantities, then the features, as far as they fit.
    paints: Vec<Paint<'a>>,
    /// How many did not.
    unpainted: usize,
    /// The colour of each shade.
    ramp: Vec<String>,
}

#[derive(Serialize)]
struct Paint<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    /// Where each cell's median lies in the range, as a `u8`.
    shades: Packed,
}

impl<'a> Map<'a> {
    pub(super) fn of(run: &Run<'a>, views: &[Classes<'_>]) -> Result<Option<Self>> {
        let sample = run.sample;
        let Some(map) = &sample.map else { return Ok(None) };
        let mut by_cell: Vec<usize> = (0..map.cells.len()).collect();
        by_cell.sort_by_key(|&row| map.cells[row]);
        let members: Vec<&[usize]> =
            by_cell.chunk_by(|&a, &b| map.cells[a] == map.cells[b]).collect();
        let cells: Vec<usize> = members.iter().map(|rows| map.cells[rows[0]] as usize).collect();

        // The selected classes come first, then the quantities, then the other numbers of classes.
        let (mut budget, bytes) = (Budget(BYTES), Packed::cost(cells.len()));
        budget.take(6 * cells.len());
        let mut fitting =
            |most: usize, each: usize| (0..most).filter(|_| budget.take(each)).count();
        let first = fitting(views.len().min(2), 2 * bytes);
        let quantities: Vec<_> = sample.described.iter().chain(&sample.features).collect();
        let painted = fitting(quantities.len(), bytes + 100);
        let classified = first + fitting(views.len() - first, 2 * bytes);

        let paint = |&quantity: &&'a Quantity| {
            let all = sample.by_cell(map, &quantity.values)?;
            let medians: Vec<f64> = cells.iter().map(|&cell| all[cell].median).collect();
            let heading = Heading::of(quantity, &medians);
            let shades = Packed(medians.iter().map(|&m| shade(heading.place(m))).collect());
            Ok(Paint { heading, shades })
        };
        let majorities = |view: &Classes<'_>| {
            let mut labels = Vec::new();
            Packed::of(members.iter().map(|rows| {
                labels.clear();
                labels.extend(rows.iter().map(|&row| view.partition.labels()[row]));
                commonest(&mut labels).to_le_bytes()
            }))
        };
        let colour = |shade: u8| RAMP.at(f64::from(shade) / f64::from(BRIGHTEST)).to_string();
        Ok(Some(Self {
            steps: cells.iter().zip([0].iter().chain(&cells)).map(|(a, b)| a - b).collect(),
            rows: members.iter().map(|rows| rows.len() as u32).collect(),
            classes: views[..classified].par_iter().map(majorities).collect(),
            paints: quantities[..painted].par_iter().map(paint).collect::<Result<_>>()?,
            unpainted: quantities.len() - painted,
            ramp: (0..=BRIGHTEST).map(colour).collect(),
        }))
    }
}

fn shade(place: f32) -> u8 {
    let share = place.clamp(0.0, 1.0);
    if share.is_nan() { BRIGHTEST + 1 } else { (share * f32::from(BRIGHTEST)).round() as u8 }
}

/// A tie goes to the lower class.
fn commonest(labels: &mut [u16]) -> u16 {
    labels.sort_unstable();
    let runs = labels.chunk_by(|a, b| a == b).filter(|run| run[0] != Partition::NONE);
    runs.rev().max_by_key(|run| run.len()).map_or(Partition::NONE, |run| run[0])
}
