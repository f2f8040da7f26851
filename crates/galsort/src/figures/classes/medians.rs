//! The medians of the classes in two quantities.

use galsort_plot::{Axis, Key, Panel};

use super::cuts::draw_cuts;
use super::{groups, keeping, spreads};
use crate::figures::colours::keys;
use crate::figures::{Medians, Sheet, Source};
use crate::{Labelling, Result};

pub(in crate::figures) fn medians(
    spec: &Medians,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let (x, y) = (source.quantity(&spec.x)?, source.quantity(&spec.y)?);
    for name in spec.members.at(spec.k.as_ref()) {
        let all = source.members(&name, &spec.members)?;
        let heading = spec.k.as_ref().map(|_| source.classes_label(&name));
        for (bin, labelling) in binned(all, spec, source)? {
            let axis = |quantity, range| Axis { range, ..Axis::new(source.label(quantity)) };
            let title = heading.iter().chain(&bin).cloned().collect::<Vec<_>>().join(", ");
            let mut panel = Panel::new(axis(x, spec.x_range), axis(y, spec.y_range)).titled(title);
            let bin = bin.unwrap_or_default();
            let (across, up) = (
                spreads(&labelling, x, &bin, source, sheet)?,
                spreads(&labelling, y, &bin, source, sheet)?,
            );
            draw_cuts(&spec.cuts, [x, y], &labelling.partition, source, &mut panel)?;
            panel.layers.extend(groups(&labelling, &across, &up));

            let placed =
                keeping(&labelling.partition, |row| (x.values[row] + y.values[row]).is_finite())?;
            let sizes = placed.sizes().into_iter().zip(source.sample.shares(&placed));
            for (key, (rows, share)) in keys(&labelling).into_iter().zip(sizes) {
                if rows > 0 && spec.shares {
                    let label = format!("{}: {rows} ({:.0}%)", key.label, 100.0 * share);
                    panel.legend.push(Key { label, ..key });
                } else if rows > 0 && spec.k.is_none() {
                    sheet.key(key);
                }
            }
            sheet.panels.push(panel);
        }
    }
    Ok(())
}

/// The classes within each bin, with its name.
fn binned(
    all: Labelling,
    spec: &Medians,
    source: &Source<'_>,
) -> Result<Vec<(Option<String>, Labelling)>> {
    let Some(bins) = &spec.bins else { return Ok(vec![(None, all)]) };
    let quantity = source.quantity(&bins.value)?;
    let within = |edges: &[f64]| {
        // In single precision, so that a file's 0.7 falls in the bin that starts at 0.7.
        let bin = edges[0] as f32..edges[1] as f32;
        let partition =
            keeping(&all.partition, |row| bin.contains(&(quantity.values[row] as f32)))?;
        let name = format!("{} ≤ {} < {}", edges[0], source.label(quantity), edges[1]);
        Ok((Some(name), Labelling { partition, ..all.clone() }))
    };
    bins.edges.windows(2).map(within).collect()
}
