//! Panels of classes among the quantities.

mod cube;
mod cuts;
mod medians;
mod profile;
mod scatter;

use galsort_plot::{Layer, Spread};
use galsort_select::Partition;
use serde_json::json;

pub(super) use self::cube::cube;
pub(super) use self::medians::medians;
pub(super) use self::profile::profile;
pub(super) use self::scatter::scatter;
use super::colours::keys;
use super::tables::described;
use super::{Sheet, Source};
use crate::{Labelling, Quantity, Result};

/// The partition without the rows that are not kept.
fn keeping(partition: &Partition, keep: impl Fn(usize) -> bool) -> Result<Partition> {
    let labels = partition
        .labels()
        .iter()
        .enumerate()
        .map(|(row, &label)| if keep(row) { label } else { Partition::NONE });
    Ok(Partition::new(labels.collect(), partition.classes())?)
}

/// Where each class lies in a quantity. The numbers also go in the figure's table.
fn spreads(
    labelling: &Labelling,
    quantity: &Quantity,
    bin: &str,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<Vec<Spread>> {
    let found = source.sample.by_class(&labelling.partition, &quantity.values)?;
    let classes = if labelling.classes.len() > 1 { &labelling.name } else { "all" };
    for (class, found) in labelling.classes.iter().zip(&found).filter(|(_, found)| found.rows > 0) {
        let line = described(
            json!({"classes": classes, "class": class, "bin": bin, "quantity": quantity.name}),
            found,
        );
        if !sheet.table.contains(&line) {
            sheet.table.push(line);
        }
    }
    Ok(found
        .iter()
        .map(|d| Spread {
            quartiles: [d.lower_quartile, d.median, d.upper_quartile],
            radius: d.nmad,
        })
        .collect())
}

/// A marker for each class that has a place, with its name if that is short.
fn groups(
    labelling: &Labelling,
    across: &[Spread],
    up: &[Spread],
) -> impl Iterator<Item = Layer> + use<> {
    let placed = keys(labelling).into_iter().zip(across.to_vec()).zip(up.to_vec());
    placed.filter(|((_, x), y)| (x.quartiles[1] + y.quartiles[1]).is_finite()).map(
        |((key, x), y)| Layer::Group {
            x,
            y,
            colour: key.colour,
            label: if key.label.len() <= 2 { key.label } else { String::new() },
        },
    )
}
